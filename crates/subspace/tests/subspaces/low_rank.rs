//! SRRS, LRCS and CLRS against their specifications, written out with no short cut.

use lowrank_core::{RhoSchedule, Stopping, unobserved};
use lowrank_prox::{Nuclear, Prox};
use subspace::{Clrs, Lrcs, Pca, Srrs};
use testkit::plain::{
    Matrix, averaging, identity, inverse, polar, shrink_columns, soft, stacked, svd, svt,
    sylvester, unit_columns,
};
use testkit::{assert_close, assert_orthonormal, gaussian, with_singular_values};

/// Features and samples. Fewer and more features than samples take different paths. In the last
/// shape, thresholding works in a subspace.
const SHAPES: [(usize, usize); 3] = [(8, 18), (25, 18), (36, 72)];

/// Two views of equal length, side by side.
pub fn samples((features, count): (usize, usize)) -> (Matrix, Vec<usize>) {
    let labels: Vec<usize> = (0..count).map(|at| at % 4).collect();
    let centres = gaussian::<f64>(features, 4, 1).select_columns(&labels).add_scalar(0.5);
    (unit_columns(centres + gaussian::<f64>(features, count, 2) * 0.5), labels)
}

pub fn views(x: &Matrix) -> [Matrix; 2] {
    [0, 1].map(|view| x.columns(view * x.ncols() / 2, x.ncols() / 2).into_owned())
}

/// `S`.
fn block_diagonal(x: &Matrix) -> Matrix {
    let in_view =
        |view| x.map_with_location(|_, at, entry| entry * f64::from(2 * at / x.ncols() == view));
    stacked(&in_view(0), &in_view(1))
}

fn rounds(max_rounds: usize) -> Stopping {
    Stopping { tolerance: 1e-14, max_rounds }
}

fn centring(n: usize) -> Matrix {
    identity(n) - averaging(&vec![0; n])
}

/// No sign or rotation of the directions changes this.
fn projector(basis: &Matrix) -> Matrix {
    basis * basis.transpose()
}

fn varying_directions(cleaned: &Matrix) -> Matrix {
    let (left, values, _) = svd(&(cleaned * centring(cleaned.ncols())));
    left.columns(0, values.iter().filter(|&&value| value > 1e-9).count()).into_owned()
}

#[test]
fn srrs_follows_its_specification() {
    for &(d, n) in &SHAPES[..2] {
        let (x, labels) = samples((d, n));
        let (hc, mut z, mut e) = (averaging(&labels), identity(n), &x * 0.0);
        let (mut y1, mut y2, mut mu, mut w) = (e.clone(), &z * 0.0, 0.6, 0.1);
        for _ in 0..6 {
            let seen = varying_directions(&(&x * &z)).transpose() * &x;
            let j = svt(&(&z + &y2 / mu), 1.0 / mu);
            w /= mu;
            z = sylvester(
                &(x.transpose() * &x + identity(n)),
                &(seen.transpose() * seen + identity(n) * 1e-4),
                &((identity(n) * 2.5 - &hc) * w),
                &(x.transpose() * (&x - &e + &y1 / mu) + &j - &y2 / mu),
            );
            e = shrink_columns(&(&x - &x * &z + &y1 / mu), 0.9 / mu);
            y1 += (&x - &x * &z - &e) * mu;
            y2 += (&z - j) * mu;
            mu *= 1.3;
        }
        let b = varying_directions(&(&x * &z));
        let y = b.transpose() * &x * &z;
        let middle = centring(n) * 5.0 - (hc - averaging(&vec![0; n])) + identity(n) * 1.5;
        let p = b * svd(&(&y * middle * y.transpose())).0.columns(0, 3);

        let settings = Srrs { dims: 3, supervision: 0.1, stopping: rounds(6), ..Srrs::default() };
        let model = settings.run(&x, &labels, unobserved).unwrap().partial();
        assert_close(&model.cleaned, &(&x * z), 1e-8);
        assert_close(&projector(&model.projection.basis), &projector(&p), 1e-7);
    }
}

/// Here each round refines its singular vectors from the last, and `J` is not exact.
#[test]
fn srrs_on_many_samples_ends_where_exact_thresholding_does() {
    let values = Vec::from_iter((1..=120).map(|at| f64::from(at).powf(-1.2)));
    let (x, nuclear) =
        (unit_columns(with_singular_values(120, 150, &values, 3)), Nuclear::new(1.0));
    let regression = inverse(x.transpose() * &x + identity(150));
    let (mut z, mut e) = (identity(150), &x * 0.0);
    let (mut y1, mut y2, mut mu) = (e.clone(), &z * 0.0, 0.6);
    let settings = Srrs { supervision: 0.0, ..Srrs::default() };
    let run = settings.run(&x, &[0; 150], unobserved).unwrap();
    for _ in 0..run.report().rounds {
        let j = nuclear.as_ref().unwrap().prox(&z + &y2 / mu, 1.0 / mu).unwrap();
        z = &regression * (x.transpose() * (&x - &e + &y1 / mu) + &j - &y2 / mu);
        e = shrink_columns(&(&x - &x * &z + &y1 / mu), 0.9 / mu);
        y1 += (&x - &x * &z - &e) * mu;
        y2 += (&z - j) * mu;
        mu *= 1.3;
    }
    assert_close(&run.converged().unwrap().cleaned, &(x * z), 1e-4);
}

/// The first round keeps the start. Features that are always zero must not disturb it.
#[test]
fn lrcs_starts_at_the_principal_directions_of_the_blocks() {
    for (d, n) in [(70, 100), (50, 300)] {
        let x = samples((d, n)).0.insert_rows(0, 20, 0.0);
        let start = Pca { dims: 5 }.fit(block_diagonal(&x)).unwrap().basis;
        let settings = Lrcs { dims: 5, stopping: rounds(1), ..Lrcs::default() };
        let found = settings.run(&views(&x), unobserved).unwrap().partial().basis;
        let expected = start.rows(0, d + 20) + start.rows(d + 20, d + 20);
        assert_close(&projector(&found), &projector(&expected), 1e-9);
    }
}

#[test]
fn lrcs_follows_its_specification() {
    for (d, n) in SHAPES {
        let x = samples((d, n)).0;
        let s = block_diagonal(&x);
        let (a, mut ps) = (stacked(&x, &x) / 2.0, Pca { dims: 3 }.fit(&s).unwrap().basis);
        let (mut pt, mut es, mut z, mut e) =
            (ps.clone(), &ps * 0.0, identity(n) * 0.0, Matrix::zeros(3, n));
        let (mut y1, mut y2, mut y3, mut y4, mut mu) =
            (e.clone(), es.clone(), z.clone(), es.clone(), 0.5);
        for round in 0..8 {
            let j = svt(&(&z + &y3 / mu), 1.0 / mu);
            let b = pt.transpose() * &a;
            let right_side = b.transpose() * (ps.transpose() * &s - &e + &y1 / mu) + &j - &y3 / mu;
            z = inverse(b.transpose() * &b + identity(n)) * right_side;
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
        let found = settings.run(&views(&x), unobserved).unwrap().partial();
        assert_close(&projector(&found.basis), &projector(&(pt.rows(0, d) + pt.rows(d, d))), 1e-8);
    }
}

#[test]
fn clrs_follows_its_specification() {
    for (d, n) in SHAPES {
        let (x, labels) = samples((d, n));
        let (hc, mut p) = (averaging(&labels), Pca { dims: 3 }.fit(&x).unwrap().basis);
        let m = identity(n) * 2.001 - hc * 2.0 + averaging(&vec![0; n]);
        let part = |all: &Matrix, view: usize| views(all)[view].clone();
        let joined = |[a, b]: [Matrix; 2]| stacked(&a.transpose(), &b.transpose()).transpose();
        let (mut own, mut s, mut y) =
            ([p.clone(), p.clone()], [&p * 0.0, &p * 0.0], [&p * 0.0, &p * 0.0]);
        let (mut z, mut e, mut mu) = (identity(n) * 0.0, Matrix::zeros(3, n), 5.0);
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
            z = sylvester(&(&btb + identity(n)), &btb, &(&m * 20.0 / mu), &k);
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
        let run = settings.run(&views(&x), &labels, unobserved).unwrap();
        assert_close(&run.converged().unwrap().basis, &p, 1e-8);
    }
}

#[test]
fn each_ends_on_its_constraints() {
    let (x, labels) = samples((25, 18));
    let srrs = Srrs { dims: 3, ..Srrs::default() }.run(&x, &labels, unobserved).unwrap();
    let lrcs = Lrcs { dims: 3, ..Lrcs::default() }.run(&views(&x), unobserved).unwrap();
    let clrs = Clrs { dims: 3, rounds: 120, ..Clrs::default() }
        .run(&views(&x), &labels, unobserved)
        .unwrap();
    let reports = [srrs.report(), lrcs.report(), clrs.report()];
    assert!(
        reports[0].residual < 1e-8 && reports[1].residual < 1e-6 && reports[2].residual < 1e-3,
        "{reports:?}"
    );
    assert_orthonormal(&srrs.converged().unwrap().projection.basis, 1e-10);
    assert_orthonormal(&clrs.converged().unwrap().basis, 1e-10);
}

/// A square of these features would take 29 GB.
#[test]
fn long_samples_need_no_square_of_their_features() {
    let (x, labels) = samples((60_000, 18));
    let lrcs = Lrcs { dims: 3, stopping: rounds(3), ..Lrcs::default() }.run(&views(&x), unobserved);
    let clrs = Clrs { dims: 3, rounds: 3, ..Clrs::default() }.run(&views(&x), &labels, unobserved);
    let srrs = Srrs { dims: 3, ..Srrs::default() }.run(&x, &labels, unobserved);
    for projection in
        [lrcs.unwrap().partial(), clrs.unwrap().partial(), srrs.unwrap().partial().projection]
    {
        assert_eq!(projection.basis.shape(), (60_000, 3));
    }
}
