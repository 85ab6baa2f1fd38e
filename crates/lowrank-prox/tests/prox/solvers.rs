//! FISTA and ADMM against a peer, each other, and an operator of the user's own.

use lowrank_prox::*;
use nalgebra::{DMatrixView, DMatrixViewMut};
use proptest::prelude::*;
use testkit::plain::Matrix;
use testkit::{assert_close, fixture, gaussian, matrix, seeded};

#[test]
fn both_solvers_agree_with_spams_at_any_scale() {
    let peers = &fixture("peers")["codes"];
    for scale in [1.0, 1e-4, 1e4] {
        let (design, targets) = (matrix(&peers["atoms"]) * scale, matrix(&peers["samples"]));
        let loss = LeastSquares::new(&design, &targets).unwrap();
        let penalty = GroupNorm::new(0.9 * scale, Groups::Rows).unwrap();
        let by_fista = Fista::default().solve(&loss, &penalty, loss.origin()).unwrap();
        let by_admm = Admm::default().solve(&loss, &penalty, loss.origin()).unwrap();
        for found in [by_fista.point, by_admm.point] {
            assert_close(&(found * scale), &matrix(&peers["joint"]), 1e-5);
        }
    }
}

proptest! {
    #![proptest_config(seeded!(24))]

    #[test]
    fn the_duality_gap_bounds_the_true_gap_and_closes(m in 2..15usize, n in 1..15usize, seed: u64) {
        fn check(loss: &LeastSquares<'_, f64>, penalty: impl Prox<f64>) {
            let best = Fista::default().solve(loss, &penalty, loss.origin()).unwrap();
            assert!(best.duality_gap.unwrap() <= 1e-7 * (1.0 + best.report.objective));
            let hasty = Fista { stopping: Stopping { tolerance: 1e-12, max_rounds: 2 } };
            let early = hasty.run(loss, &penalty, loss.origin(), unobserved).unwrap().partial();
            assert!(early.report.objective - best.report.objective <= early.duality_gap.unwrap() + 1e-9);
        }
        let (design, targets) = (gaussian(m, n, seed), gaussian(m, 3, !seed));
        let loss = LeastSquares::new(&design, &targets).unwrap();
        check(&loss, L1Norm::new(0.5).unwrap());
        check(&loss, ElasticNet::new(0.5, 0.1).unwrap());
        check(&loss, Nuclear::new(0.5).unwrap());
        check(&loss, Simplex::new(0.3).unwrap());
    }
}

/// Each column adds up to 1.
struct SumsToOne;

impl Prox<f64> for SumsToOne {
    fn evaluate(&self, matrix: DMatrixView<'_, f64>) -> Result<f64, Error> {
        Ok(if matrix.row_sum().add_scalar(-1.0).amax() < 1e-9 { 0.0 } else { f64::INFINITY })
    }

    fn apply(
        &self,
        matrix: DMatrixView<'_, f64>,
        _: f64,
        mut out: DMatrixViewMut<'_, f64>,
    ) -> Result<(), Error> {
        let shifts = matrix.row_sum().add_scalar(-1.0) / matrix.nrows() as f64;
        out.copy_from(&matrix.map_with_location(|_, column, entry| entry - shifts[column]));
        Ok(())
    }
}

#[test]
fn a_users_own_operator_goes_into_both_solvers() {
    let (design, targets) = (gaussian(12, 5, 0), gaussian(12, 2, 1));
    let loss = LeastSquares::new(&design, &targets).unwrap();
    let by_fista = Fista::default().solve(&loss, &SumsToOne, loss.origin()).unwrap();
    let by_admm = Admm::default().solve(&loss, &SumsToOne, loss.origin()).unwrap();
    assert_close(&by_fista.point, &by_admm.point, 1e-6);
    assert_eq!((by_fista.duality_gap, SumsToOne.value(&by_admm.point)), (None, Ok(0.0)));
}

#[test]
fn fista_mends_a_lipschitz_constant_that_is_far_too_low() {
    struct Steep;
    impl Smooth<f32> for Steep {
        fn loss(&self, point: &nalgebra::DMatrix<f32>) -> Result<f32, Error> {
            Ok(50.0 * point.add_scalar(-2.0).norm_squared())
        }
        fn gradient_into(
            &self,
            point: &nalgebra::DMatrix<f32>,
            out: &mut nalgebra::DMatrix<f32>,
        ) -> Result<(), Error> {
            *out = point.add_scalar(-2.0) * 100.0;
            Ok(())
        }
        fn lipschitz_constant(&self) -> Result<f32, Error> {
            Ok(1.0)
        }
    }
    let found =
        Fista::default().solve(&Steep, &L1Norm::new(50.0).unwrap(), gaussian(3, 1, 0)).unwrap();
    assert!(found.point.add_scalar(-1.5).amax() < 1e-4);
}

#[test]
fn a_start_of_the_wrong_shape_is_refused() {
    let design = gaussian::<f64>(6, 4, 0);
    let (loss, l1) = (LeastSquares::new(&design, &design).unwrap(), L1Norm::new(1.0).unwrap());
    let refusal = Fista::default().solve(&loss, &l1, Matrix::zeros(3, 4)).unwrap_err();
    assert_eq!(refusal.to_string(), "the point must be 4x4, but is 3x4");
    assert_eq!(Admm::default().solve(&loss, &l1, Matrix::zeros(3, 4)), Err(refusal));
}

#[test]
fn a_sparse_point_has_the_gradient_of_the_formula() {
    let (design, targets) = (gaussian::<f64>(30, 50, 0), gaussian(30, 4, 1));
    let (point, mut found) = (testkit::sparse(50, 4, 0.1, 2.0, 2), Matrix::zeros(50, 4));
    LeastSquares::new(&design, &targets).unwrap().gradient_into(&point, &mut found).unwrap();
    assert_close(&found, &(design.transpose() * (&design * point - targets)), 1e-13);
}
