//! The solvers on designs with an offset or uneven columns, and in any units.

use lowrank_prox::*;
use nalgebra::DMatrix;
use testkit::plain::{self, Matrix};
use testkit::{assert_close, gaussian, sparse};

/// The minimiser of `|A x - b|^2 / 2 + weight |x|_1`, or with no weight the one with `x >= 0`, that
/// has the signs of `found`. It panics unless that meets the optimality conditions.
fn optimum(design: &Matrix, targets: &Matrix, weight: f64, found: &Matrix) -> Matrix {
    let support = Vec::from_iter((0..found.len()).filter(|&at| found[at] != 0.0));
    let (left, values, right) = plain::svd(&design.select_columns(&support));
    let signs = found.select_rows(&support).map(f64::signum);
    let inverse = &right * Matrix::from_diagonal(&values.map(f64::recip));
    let solved = &inverse * (left.transpose() * targets - inverse.transpose() * &signs * weight);
    assert_eq!(solved.map(f64::signum), signs);
    let mut best = found * 0.0;
    support.iter().zip(&solved).for_each(|(&at, &entry)| best[at] = entry);
    let correlations = design.transpose() * (targets - design * &best);
    for at in (0..found.len()).filter(|at| !support.contains(at)) {
        let size = if weight > 0.0 { correlations[at].abs() } else { correlations[at] };
        assert!(size <= weight, "column {at} should be in use");
    }
    best
}

fn by_both<T: Real>(
    design: &DMatrix<T>,
    targets: &DMatrix<T>,
    penalty: &dyn Prox<T>,
) -> [Solution<T>; 2] {
    let loss = LeastSquares::new(design, targets).unwrap();
    let by_fista = Fista::default().solve(&loss, penalty, loss.origin()).unwrap();
    [by_fista, Admm::default().solve(&loss, penalty, loss.origin()).unwrap()]
}

#[test]
fn non_negative_least_squares_is_optimal_under_a_common_offset() {
    for seed in 0..4 {
        let design = gaussian::<f64>(100, 20, seed).add_scalar(1000.0);
        let targets = &design * sparse(20, 1, 0.5, 1.0, seed).abs() + gaussian(100, 1, !seed);
        for found in by_both(&design, &targets, &Bounds::non_negative()) {
            assert_close(&found.point, &optimum(&design, &targets, 0.0, &found.point), 1e-6);
            assert!(found.report.gap.unwrap() < 1e-8 && found.report.rounds < 1000);
        }
    }
}

#[test]
fn the_lasso_in_f32_is_optimal_with_one_huge_column() {
    for (seed, coefficient) in (0..).zip([1.0, 0.0, 1e-4, -1.0]) {
        let (mut design, mut planted) =
            (gaussian::<f32>(100, 20, seed), sparse(20, 1, 0.5, 1.0, seed));
        design.column_mut(3).scale_mut(1e4);
        planted[3] = coefficient;
        let targets = &design * planted.cast() + gaussian(100, 1, !seed) * 0.1;
        for found in by_both(&design, &targets, &L1Norm::new(2.0).unwrap()) {
            let point = found.point.cast();
            let best = optimum(&design.clone().cast(), &targets.clone().cast(), 2.0, &point);
            assert_close(&point, &best, 1e-3);
            assert!(found.report.gap.unwrap() < 1e-3);
        }
    }
}

#[test]
fn admm_in_f32_fits_a_tall_design_with_an_offset() {
    let design = gaussian::<f32>(10_000, 20, 0).add_scalar(100.0);
    let targets = &design * gaussian::<f32>(20, 1, 1) + gaussian(10_000, 1, 2);
    let loss = LeastSquares::new(&design, &targets).unwrap();
    let found = Admm::default().solve(&loss, &L1Norm::new(50.0).unwrap(), loss.origin()).unwrap();
    let point = found.point.cast();
    assert_close(&point, &optimum(&design.cast(), &targets.cast(), 50.0, &point), 1e-5);
}

#[test]
fn a_huge_target_does_not_hide_the_others() {
    let (design, mut targets) = (gaussian::<f64>(15, 30, 0), gaussian::<f64>(15, 2, 1));
    let small = targets.columns(1, 1).into_owned();
    targets.column_mut(0).scale_mut(1e6);
    let penalty = ElasticNet::new(0.5, 0.1).unwrap();
    for found in by_both(&design, &targets, &penalty) {
        let expected = plain::lasso(&small, &design, 0.5, 0.1);
        assert_close(&found.point.columns(1, 1).into_owned(), &expected, 1e-5);
    }
}

#[test]
fn admm_takes_the_same_rounds_in_any_units() {
    let data = gaussian::<f64>(50, 1, 0);
    let solve = |unit: f64| {
        let loss = Translated::new(&data * unit, Huber::new(0.5 * unit).unwrap()).unwrap();
        let variation = TotalVariation::new(2.0).unwrap();
        let found = Admm::default().solve(&loss, &variation, &data * unit).unwrap();
        (found.point / unit, found.report.rounds)
    };
    let (point, rounds) = solve(1.0);
    for (other, other_rounds) in [-400, -30, 30, 400].map(|power| solve(2f64.powi(power))) {
        assert_close(&other, &point, 1e-12);
        assert_eq!(other_rounds, rounds);
    }
}

#[test]
fn admm_recovers_from_a_first_rho_that_is_far_off() {
    let data = gaussian::<f64>(30, 1, 0);
    let loss = Translated::new(&data, ElasticNet::new(0.0, 1.0).unwrap()).unwrap();
    for rho in [1e-30, 1e-8, 1e8, 1e30] {
        let admm = Admm { rho: Some(rho), ..Default::default() };
        let found = admm.solve(&loss, &L1Norm::new(0.5).unwrap(), gaussian(30, 1, 1)).unwrap();
        assert_close(&found.point, &plain::soft(&data, 0.5), 1e-6);
        assert!(found.report.gap.unwrap() < 1e-8);
    }
}

#[test]
fn admm_finds_a_point_in_two_sets() {
    let bounds = Bounds::new(-0.2, 1.0).unwrap();
    let found = Admm::default().solve(&PsdCone, &bounds, gaussian::<f64>(6, 6, 0)).unwrap();
    assert_close(&PsdCone.prox(&found.point, 1.0).unwrap(), &found.point, 1e-7);
    assert_eq!(bounds.value(&found.point), Ok(0.0));
}

#[test]
fn an_exact_fit_converges_in_both_precisions() {
    fn check<T: Real>(rows: usize, tolerance: f64) {
        let design = gaussian::<T>(rows, 20, 0);
        let targets = &design * sparse(20, 1, 0.2, 1.0, 1).map(|entry| T::of(entry.abs()));
        for found in by_both(&design, &targets, &Bounds::non_negative()) {
            assert_close(&(&design * found.point), &targets, tolerance);
        }
    }
    for rows in [12, 40] {
        check::<f32>(rows, 1e-5);
        check::<f64>(rows, 1e-7);
    }
}

#[test]
fn a_step_beyond_the_precision_is_refused() {
    let (design, targets) = (gaussian::<f32>(9, 3, 0) * 1e30, gaussian::<f32>(9, 1, 1));
    let loss = LeastSquares::new(&design, &targets).unwrap();
    let refusal = Fista::default().solve(&loss, &L1Norm::new(1e29).unwrap(), loss.origin());
    assert!(matches!(refusal, Err(Error::OutOfRange(_))), "{refusal:?}");
}

#[test]
fn a_robust_loss_ignores_the_size_of_an_outlier() {
    fn check<T: Real>(outlier: f64, tolerance: f64) {
        let with = |outlier| {
            gaussian::<T>(40, 1, 0)
                .map_with_location(|at, _, x| if at == 9 { T::of(outlier) } else { x })
        };
        let solve = |data: &DMatrix<T>, start: &DMatrix<T>| {
            let loss = Translated::new(data, Huber::new(T::of(3.0)).unwrap()).unwrap();
            Admm::default()
                .solve(&loss, &TotalVariation::new(T::of(0.7)).unwrap(), start)
                .unwrap()
                .point
        };
        let (data, origin) = (with(outlier), DMatrix::zeros(40, 1));
        for start in [&data, &origin] {
            assert_close(&solve(&data, start), &solve(&with(20.0), &origin), tolerance);
        }
    }
    check::<f32>(1e9, 1e-3);
    check::<f64>(1e20, 1e-6);
    check::<f64>(9.97e36, 1e-6);
}
