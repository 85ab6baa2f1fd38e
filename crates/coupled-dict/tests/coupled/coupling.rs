//! Against the specifications written out, and on planted couplings.

use coupled_dict::{Coupling, Embedding, Error, Gcdl, Paired, Rivals, Stopping, unobserved};
use testkit::plain::{Matrix, identity, inverse, lasso, stacked, svd, unit_columns};
use testkit::{assert_close, gaussian};

pub const ATOMS: usize = 4;
const CLASSES: usize = 5;

/// Two unrelated dictionaries over the same codes, which cluster by class.
pub fn planted(count: usize, seed: u64) -> ([Matrix; 2], Vec<usize>) {
    let labels: Vec<usize> = (0..count).map(|at| at % CLASSES).collect();
    let codes = gaussian::<f64>(ATOMS, CLASSES, 1).select_columns(&labels)
        + gaussian::<f64>(ATOMS, count, seed) * 0.15;
    let view = |features: usize| {
        let noise = gaussian::<f64>(features, count, seed + features as u64) * 0.02;
        unit_columns(gaussian(features, ATOMS, features as u64)) * &codes / 2.0 + noise
    };
    ([view(9), view(12)], labels)
}

fn start(x: &[Matrix; 2]) -> ([Matrix; 2], Matrix) {
    let d = x.each_ref().map(|view| {
        unit_columns(view.columns(0, ATOMS) + gaussian::<f64>(view.nrows(), ATOMS, 5) * 0.3)
    });
    let a = lasso(&stacked(&x[0], &x[1]), &stacked(&d[0], &d[1]), 0.01, 0.001);
    (d, a)
}

fn coupled_codes(x: &Matrix, d: &Matrix, target: &Matrix, map: &Matrix, mu: f64) -> Matrix {
    lasso(&stacked(x, &(target * mu.sqrt())), &stacked(d, &(map * mu.sqrt())), 0.01, 0.001)
}

fn sweep(x: &Matrix, d: &mut Matrix, a: &Matrix) {
    for j in 0..ATOMS {
        let u = (x - &*d * a + d.column(j) * a.row(j)) * a.row(j).transpose();
        d.set_column(j, &(&u / (u.norm() + 2.2e-16)));
    }
}

#[test]
fn scdl_and_cdl_follow_their_specifications() {
    let (x, _) = planted(20, 2);
    for settings in [Paired::scdl(), Paired::cdl()] {
        let (first_d, first_a) = start(&x);
        let (mut d, mut a) = (first_d.clone(), [first_a.clone(), first_a.clone()]);
        let mut w = [identity(ATOMS), identity(ATOMS)];
        let mut u = w.clone();
        let moved = |old: &Matrix, to: &Matrix, from: &Matrix| {
            old * 0.95
                + to * from.transpose()
                    * inverse(from * from.transpose() + identity(ATOMS) * 0.1)
                    * 0.05
        };
        for _ in 0..3 {
            a[1] = coupled_codes(&x[1], &d[1], &a[0], &w[1], 0.01);
            a[0] = coupled_codes(&x[0], &d[0], &a[1], &w[0], 0.01);
            (0..2).for_each(|i| sweep(&x[i], &mut d[i], &a[i]));
            if settings.coupling == Coupling::Direct {
                w = [0, 1].map(|i| moved(&w[i], &a[1 - i], &a[i]));
            } else {
                u = [0, 1].map(|i| moved(&u[i], &a[i], &(inverse(u[1 - i].clone()) * &a[1 - i])));
                w = [0, 1].map(|i| &u[1 - i] * inverse(u[i].clone()));
            }
        }
        let maps = if settings.coupling == Coupling::Direct {
            [identity(ATOMS), w[1].clone()]
        } else {
            u.map(inverse)
        };
        let settings =
            Paired { stopping: Stopping { tolerance: 1e-12, max_rounds: 3 }, ..settings };
        let run = settings.run_from(x.each_ref(), first_d, &first_a, unobserved).unwrap();
        for (i, found) in run.partial().iter().enumerate() {
            assert_close(&found.dictionary, &d[i], 1e-7);
            assert_close(&found.map, &maps[i], 1e-7);
        }
    }
}

/// Steps 1 and 2, for four samples of each class. The symmetric root whitens as well as Cholesky's.
fn cluster_maps(a: &[Matrix; 2], labels: &[usize], rivals: Rivals) -> [Matrix; 2] {
    let member = Matrix::from_fn(labels.len(), CLASSES, |at, class| f64::from(labels[at] == class));
    let (sums, pairs) = (a.each_ref().map(|codes| codes * &member), 16.0 * CLASSES as f64);
    let own = sums
        .each_ref()
        .map(|sums| if rivals == Rivals::Classes { sums / 4.0 } else { sums.clone() });
    let rival = [0, 1].map(|i| {
        let pool = if rivals == Rivals::Classes { &own[i] } else { &a[i] };
        let cosines = unit_columns(pool.clone()).transpose() * &sums[i];
        let nearest = |class| {
            let others = (0..pool.ncols()).filter(|at| at % CLASSES != class);
            others.max_by(|&p, &q| cosines[(p, class)].total_cmp(&cosines[(q, class)]))
        };
        pool.select_columns(&(0..CLASSES).filter_map(nearest).collect::<Vec<_>>())
    });
    let n = &own[1] * rival[0].transpose() + &rival[1] * own[0].transpose();
    let white = a.each_ref().map(|codes| {
        let (vectors, values, _) =
            svd(&(codes * codes.transpose() * 4.0 / pairs + identity(ATOMS)));
        &vectors
            * Matrix::from_diagonal(&values.map(|value| value.powf(-0.5)))
            * vectors.transpose()
    });
    let (left, _, right) =
        svd(&(&white[1] * (&sums[1] * sums[0].transpose() - n * 0.1) / pairs * &white[0]));
    [right.transpose() * &white[0], left.transpose() * &white[1]]
}

#[test]
fn gcdl_follows_its_specification() {
    let (x, labels) = planted(20, 2);
    let k = Matrix::from_fn(CLASSES, 20, |class, at| if labels[at] == class { 0.8 } else { -0.5 });
    for rivals in [Rivals::Classes, Rivals::Samples] {
        let (first_d, first_a) = start(&x);
        let first_a = [first_a.clone(), first_a];
        let (mut d, mut a, mut t) = (first_d.clone(), first_a.clone(), first_a.clone());
        for _ in 0..3 {
            t = cluster_maps(&a, &labels, rivals);
            let b = [0, 1].map(|i| {
                Matrix::from_fn(ATOMS, CLASSES, |atom, class| {
                    let mut own = [0, 5, 10, 15].map(|at| {
                        a[i][(atom, at + class)] / (&t[i] * a[i].column(at + class)).norm()
                    });
                    own.sort_by(f64::total_cmp);
                    (own[1] + own[2]) / 2.0
                })
            });
            for i in 0..2 {
                a[i] = coupled_codes(
                    &x[i],
                    &d[i],
                    &k,
                    &((&t[1 - i] * &b[1 - i]).transpose() * &t[i]),
                    0.04,
                );
                sweep(&x[i], &mut d[i], &a[i]);
            }
        }
        let settings = Gcdl { rounds: 3, ..Gcdl::new(rivals) };
        let run = settings
            .run_from(x.each_ref(), [&labels, &labels], first_d, first_a, unobserved)
            .unwrap();
        let found = run.converged().unwrap();
        (0..2).for_each(|i| assert_close(&found[i].dictionary, &d[i], 1e-7));
        assert_close(
            &(found[0].map.transpose() * &found[1].map),
            &(t[0].transpose() * &t[1]),
            1e-7,
        );
    }
}

#[test]
fn new_samples_find_their_class_across_the_views() {
    let ((x, labels), (new, _)) = (planted(60, 2), planted(30, 7));
    let paired =
        |settings: Paired| Paired { atoms: ATOMS, ..settings }.run(x.each_ref(), unobserved);
    // The second view is shorter, and lacks a partner for some samples of the first.
    let uneven = [&x[0], &x[1].columns(0, 47).into_owned()];
    let gcdl = |rivals| {
        Gcdl { atoms: ATOMS, ..Gcdl::new(rivals) }.run(uneven, [&labels, &labels[..47]], unobserved)
    };
    for run in [
        paired(Paired::scdl()),
        paired(Paired::cdl()),
        gcdl(Rivals::Classes),
        gcdl(Rivals::Samples),
    ] {
        let [first, second]: [Embedding; 2] = run.unwrap().converged().unwrap();
        let (gallery, probes) =
            (first.transform(&new[0]).unwrap(), second.transform(&new[1]).unwrap());
        let distance = |at: usize, probe: usize| (gallery.column(at) - probes.column(probe)).norm();
        let nearest = |probe| {
            (0..30).min_by(|&a, &b| distance(a, probe).total_cmp(&distance(b, probe))).unwrap()
        };
        assert!((0..30).filter(|&probe| nearest(probe) % CLASSES == probe % CLASSES).count() >= 28);
    }
}

#[test]
fn views_that_cannot_be_coupled_are_refused() {
    let ([x, y], labels) = planted(20, 2);
    assert!(Paired::scdl().run([&x, &y.columns(0, 19).into_owned()], unobserved).is_err());
    assert!(Gcdl::new(Rivals::Classes).run([&x, &y], [&labels, &[9; 20]], unobserved).is_err());
    // Against these samples the lasso's weight leaves no code, and so no atom.
    assert_eq!(Paired::scdl().fit([x * 1e-6, y * 1e-6]), Err(Error::Uncorrelated));
}
