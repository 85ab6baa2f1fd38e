//! SRRS, LRCS and CLRS against their specifications, written out with no short cut.

use lowrank_core::{RhoSchedule, Stopping, unobserved};
use subspace::{Clrs, Lrcs, Pca, Srrs};
use testkit::plain::{
    Matrix, averaging, identity, inverse, polar, shrink_columns, soft, stacked, svd, svt,
    sylvester, unit_columns,
};
use testkit::{assert_close, assert_orthonormal, gaussian};

const COUNT: usize = 18;
/// Fewer and more features than samples take different paths.
const FEATURES: [usize; 2] = [8, 25];

/// Two views of nine samples, side by side.
fn samples(features: usize) -> (Matrix, Vec<usize>) {
    let labels: Vec<usize> = (0..COUNT).map(|at| at % 4).collect();
    let centres = gaussian::<f64>(features, 4, 1).select_columns(&labels).add_scalar(0.5);
    (unit_columns(centres + gaussian::<f64>(features, COUNT, 2) * 0.5), labels)
}

fn rounds(max_rounds: usize) -> Stopping {
    Stopping { tolerance: 1e-14, max_rounds }
}

fn centring() -> Matrix {
    identity(COUNT) - averaging(&[0; COUNT])
}

/// No sign or rotation of the directions changes this.
fn projector(basis: &Matrix) -> Matrix {
    basis * basis.transpose()
}

fn varying_directions(cleaned: &Matrix) -> Matrix {
    let (left, values, _) = svd(&(cleaned * centring()));
    left.columns(0, values.iter().filter(|&&value| value > 1e-9).count()).into_owned()
}

#[test]
fn srrs_follows_its_specification() {
    for features in FEATURES {
        let (x, labels) = samples(features);
        let (hc, mut z, mut e) = (averaging(&labels), identity(COUNT), &x * 0.0);
        let (mut y1, mut y2, mut mu, mut w) = (e.clone(), &z * 0.0, 0.6, 0.1);
        for _ in 0..6 {
            let seen = varying_directions(&(&x * &z)).transpose() * &x;
            let j = svt(&(&z + &y2 / mu), 1.0 / mu);
            w /= mu;
            z = sylvester(
                &(x.transpose() * &x + identity(COUNT)),
                &(seen.transpose() * seen + identity(COUNT) * 1e-4),
                &((identity(COUNT) * 2.5 - &hc) * w),
                &(x.transpose() * (&x - &e + &y1 / mu) + &j - &y2 / mu),
            );
            e = shrink_columns(&(&x - &x * &z + &y1 / mu), 0.9 / mu);
            y1 += (&x - &x * &z - &e) * mu;
            y2 += (&z - j) * mu;
            mu *= 1.3;
        }
        let b = varying_directions(&(&x * &z));
        let y = b.transpose() * &x * &z;
        let middle = centring() * 5.0 - (hc - averaging(&[0; COUNT])) + identity(COUNT) * 1.5;
        let p = b * svd(&(&y * middle * y.transpose())).0.columns(0, 3);

        let settings = Srrs { dims: 3, supervision: 0.1, stopping: rounds(6), ..Srrs::default() };
        let model = settings.run(&x, &labels, unobserved).unwrap().partial();
        assert_close(&model.cleaned, &(&x * z), 1e-8);
        assert_close(&projector(&model.projection.basis), &projector(&p), 1e-7);
    }
}

#[test]
fn lrcs_follows_its_specification() {
    for d in FEATURES {
        let (x, mut s) = (samples(d).0, Matrix::zeros(2 * d, COUNT));
        (0..2).for_each(|v| s.view_mut((v * d, v * 9), (d, 9)).copy_from(&x.columns(v * 9, 9)));
        let (a, mut ps) = (stacked(&x, &x) / 2.0, Pca { dims: 3 }.fit(&s).unwrap().basis);
        let (mut pt, mut es, mut z, mut e) =
            (ps.clone(), &ps * 0.0, identity(COUNT) * 0.0, Matrix::zeros(3, COUNT));
        let (mut y1, mut y2, mut y3, mut y4, mut mu) =
            (e.clone(), es.clone(), z.clone(), es.clone(), 0.5);
        for round in 0..8 {
            let j = svt(&(&z + &y3 / mu), 1.0 / mu);
            let b = pt.transpose() * &a;
            let right_side = b.transpose() * (ps.transpose() * &s - &e + &y1 / mu) + &j - &y3 / mu;
            z = inverse(b.transpose() * &b + identity(COUNT)) * right_side;
            let (q, c) = (svt(&(&pt + &y4 / mu), 1.0 / mu), &a * &z);
            if round > 0 {
                let right_side =
                    &s * (pt.transpose() * &c + &e - &y1 / mu).transpose() + &pt + &es - &y2 / mu;
                ps = inverse(projector(&s) + identity(2 * d)) * right_side;
                let right_side = &c * (ps.transpose() * &s - &e + &y1 / mu).transpose() + &ps - &es
                    + &q
                    + (&y2 - &y4) / mu;
                pt = polar(&(inverse(projector(&c) + identity(2 * d) * 2.0) * right_side))
                    * 2f64.sqrt();
                es = soft(&(&ps - &pt + &y2 / mu), 0.01 / mu);
            }
            let misfit = ps.transpose() * &s - pt.transpose() * &c;
            e = shrink_columns(&(&misfit + &y1 / mu), 0.1 / mu);
            y1 += (misfit - &e) * mu;
            y2 += (&ps - &pt - &es) * mu;
            y3 += (&z - j) * mu;
            y4 += (&pt - q) * mu;
            mu *= 1.2;
        }
        let rho = RhoSchedule { first: 0.5, ..Lrcs::default().rho };
        let settings = Lrcs { dims: 3, rho, stopping: rounds(8), ..Lrcs::default() };
        let found = settings.run([x.columns(0, 9), x.columns(9, 9)], unobserved).unwrap().partial();
        assert_close(&found.basis, &(pt.rows(0, d) + pt.rows(d, d)), 1e-8);
    }
}

#[test]
fn clrs_follows_its_specification() {
    for d in FEATURES {
        let (x, labels) = samples(d);
        let (hc, mut p) = (averaging(&labels), Pca { dims: 3 }.fit(&x).unwrap().basis);
        let m = identity(COUNT) * 2.001 - hc * 2.0 + averaging(&[0; COUNT]);
        let part = |all: &Matrix, view: usize| all.columns(9 * view, 9).into_owned();
        let joined = |[a, b]: [Matrix; 2]| stacked(&a.transpose(), &b.transpose()).transpose();
        let (mut own, mut s, mut y) =
            ([p.clone(), p.clone()], [&p * 0.0, &p * 0.0], [&p * 0.0, &p * 0.0]);
        let (mut z, mut e, mut mu) = (identity(COUNT) * 0.0, Matrix::zeros(3, COUNT), 5.0);
        let (mut f, mut q) = (z.clone(), e.clone());
        let features = |own: &[Matrix; 2]| joined([0, 1].map(|v| own[v].transpose() * part(&x, v)));
        for round in 0..6 {
            if round > 0 {
                let c = &x * &z;
                let n1 =
                    identity(d) * 2.0 * mu + &c * &m * c.transpose() * 20.0 + projector(&c) * mu;
                let of_views: Matrix = (0..2).map(|v| &y[v] + (&own[v] - &s[v]) * mu).sum();
                p = polar(
                    &(inverse(n1) * (of_views + c * (&q + (features(&own) - &e) * mu).transpose())),
                );
            }
            let b = p.transpose() * &x;
            let j = joined([0, 1].map(|v| svt(&part(&(&z + &f / mu), v), 1.0 / mu)));
            let k = b.transpose() * (features(&own) - &e + &q / mu) + &j - &f / mu;
            let btb = b.transpose() * &b;
            z = sylvester(&(&btb + identity(COUNT)), &btb, &(&m * 20.0 / mu), &k);
            e = shrink_columns(&(features(&own) - &b * &z + &q / mu), 1e-3 / mu);
            for v in 0..2 {
                s[v] = soft(&(&own[v] - &p + &y[v] / mu), 1e-3 / mu);
                let right_side =
                    part(&x, v) * part(&(&b * &z + &e - &q / mu), v).transpose() + &p + &s[v]
                        - &y[v] / mu;
                own[v] = inverse(projector(&part(&x, v)) + identity(d)) * right_side;
                y[v] += (&own[v] - &p - &s[v]) * mu;
            }
            f += (&z - j) * mu;
            q += (features(&own) - &b * &z - &e) * mu;
            mu *= 1.1;
        }
        let rho = RhoSchedule { first: 5.0, ..Clrs::default().rho };
        let settings = Clrs { dims: 3, rho, rounds: 6, ..Clrs::default() };
        let run = settings.run([x.columns(0, 9), x.columns(9, 9)], &labels, unobserved).unwrap();
        assert_close(&run.converged().unwrap().basis, &p, 1e-8);
    }
}

#[test]
fn each_ends_on_its_constraints_and_its_snapshot() {
    let (x, labels) = samples(25);
    let views = [x.columns(0, 9), x.columns(9, 9)];
    let srrs = Srrs { dims: 3, ..Srrs::default() }.run(&x, &labels, unobserved).unwrap();
    let lrcs = Lrcs { dims: 3, ..Lrcs::default() }.run(views, unobserved).unwrap();
    let clrs =
        Clrs { dims: 3, rounds: 120, ..Clrs::default() }.run(views, &labels, unobserved).unwrap();
    let reports = [srrs.report(), lrcs.report(), clrs.report()];
    assert!(
        reports[0].residual < 1e-8 && reports[1].residual < 1e-6 && reports[2].residual < 1e-3,
        "{reports:?}"
    );
    let lines = reports.map(|report| format!("{}, objective {:.2}", report.stop, report.objective));
    insta::assert_snapshot!("srrs_lrcs_clrs", lines.join("\n"));
    assert_orthonormal(&srrs.converged().unwrap().projection.basis, 1e-10);
    assert_orthonormal(&clrs.converged().unwrap().basis, 1e-10);
}

/// A square of these features would take 29 GB.
#[test]
fn long_samples_need_no_square_of_their_features() {
    let (x, labels) = samples(60_000);
    let views = [x.columns(0, 9), x.columns(9, 9)];
    let lrcs = Lrcs { dims: 3, stopping: rounds(3), ..Lrcs::default() }.run(views, unobserved);
    let clrs = Clrs { dims: 3, rounds: 3, ..Clrs::default() }.run(views, &labels, unobserved);
    let srrs = Srrs { dims: 3, ..Srrs::default() }.run(&x, &labels, unobserved);
    for projection in
        [lrcs.unwrap().partial(), clrs.unwrap().partial(), srrs.unwrap().partial().projection]
    {
        assert_eq!(projection.basis.shape(), (60_000, 3));
    }
}
