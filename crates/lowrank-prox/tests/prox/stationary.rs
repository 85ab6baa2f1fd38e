//! Problems that have no duality gap: a loss of the user's own, or a penalty that is not convex.

use lowrank_prox::*;
use nalgebra::DMatrix;
use testkit::{assert_close, gaussian, low_rank, relative_error, sparse};

/// Half the squared error, with a weight for each entry.
struct Weighted<T: Real> {
    data: DMatrix<T>,
    weights: DMatrix<T>,
}

impl<T: Real> Smooth<T> for Weighted<T> {
    fn loss(&self, point: &DMatrix<T>) -> Result<T, Error> {
        let residual = point - &self.data;
        Ok(residual.component_mul(&self.weights).dot(&residual) / T::of(2.0))
    }

    fn gradient_into(&self, point: &DMatrix<T>, out: &mut DMatrix<T>) -> Result<(), Error> {
        *out = (point - &self.data).component_mul(&self.weights);
        Ok(())
    }

    fn lipschitz_constant(&self) -> Result<T, Error> {
        Ok(self.weights.max())
    }
}

#[test]
fn fista_completes_a_matrix_although_its_loss_is_flat_on_the_hidden_entries() {
    fn check<T: Real>(tolerance: f64) {
        let planted = low_rank::<T>(30, 20, 2, 0);
        let weights = sparse(30, 20, 0.3, 1.0, 1).map(|draw| T::of(f64::from(draw == 0.0)));
        let penalties: [&dyn Prox<T>; 2] = [&Nuclear::new(T::of(0.1)).unwrap(), &MaxRank(2)];
        for (noise, penalty) in [0.0, 0.02].into_iter().flat_map(|it| penalties.map(|p| (it, p))) {
            let data = &planted + gaussian::<T>(30, 20, 2) * T::of(noise);
            let loss = Weighted { data, weights: weights.clone() };
            let found = Fista::default().solve(&loss, penalty, DMatrix::zeros(30, 20)).unwrap();
            let mut gradient = planted.clone();
            loss.gradient_into(&found.point, &mut gradient).unwrap();
            let stepped = (&penalty).prox(&found.point - gradient, T::one()).unwrap();
            assert_close(&stepped, &found.point, tolerance);
            assert_close(&found.point, &planted, 0.1);
            let again = Fista::default().solve(&loss, penalty, &found.point).unwrap();
            assert_close(&again.point, &found.point, 1e-3);
        }
    }
    check::<f32>(1e-5);
    check::<f64>(1e-9);
}

#[test]
fn one_steep_entry_does_not_pass_short_steps_off_as_convergence() {
    fn check<T: Real>(steepness: f64) {
        let data = gaussian::<T>(8, 1, 0).abs();
        let weights =
            data.map_with_location(|at, _, _| T::of(if at == 0 { steepness } else { 1.0 }));
        let loss = Weighted { data: data.clone(), weights };
        let hasty = Fista { stopping: Stopping { tolerance: 1e-8, max_rounds: 500 } };
        let run =
            hasty.run(&loss, &Bounds::non_negative(), &data * T::of(0.5), unobserved).unwrap();
        let has_converged = run.report().stop == Stop::Converged;
        assert_eq!(has_converged, relative_error(&run.partial().point, &data) < 1e-3);
    }
    for steepness in [10.0, 1e6, 1e12, 1e20] {
        check::<f64>(steepness);
    }
    check::<f32>(10.0);
    check::<f32>(1e8);
}

#[test]
fn concave_penalties_leave_large_coefficients_unbiased() {
    fn check<T: Real>(offset: f64) {
        let design = (gaussian::<T>(80, 12, 0) / T::of(9.0)).add_scalar(T::of(offset));
        let planted = DMatrix::from_fn(12, 1, |at, _| T::of([3.0, 0.0, -2.0, 0.0][at % 4]));
        let targets = &design * &planted + gaussian::<T>(80, 1, 1) * T::of(0.01);
        let loss = LeastSquares::new(&design, &targets).unwrap();
        let (weight, gamma) = (T::of(0.1), T::of(3.7));
        let penalties: [&dyn Prox<T>; 2] =
            [&Scad::new(weight, gamma).unwrap(), &Mcp::new(weight, gamma).unwrap()];
        for penalty in penalties {
            let by_fista = Fista::default().solve(&loss, penalty, loss.origin()).unwrap();
            for found in [by_fista, Admm::default().solve(&loss, penalty, loss.origin()).unwrap()] {
                assert_close(&found.point, &planted, 0.01);
                assert_eq!((found.point[1], found.report.gap), (T::zero(), None));
            }
        }
    }
    for offset in [0.0, 100.0] {
        check::<f32>(offset);
        check::<f64>(offset);
    }
}
