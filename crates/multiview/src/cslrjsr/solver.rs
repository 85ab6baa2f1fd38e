//! The paper's Algorithm 1, by alternating directions.

use lowrank_core::{Error, Iteration, Real, Report, RhoSchedule, memory, threads};
use lowrank_linalg::{
    add_scaled, converted, frobenius_norm, join_columns, largest_entry, product, row_norms,
    scale_rows, signed_sum,
};
use lowrank_prox::{GroupNorm, Groups, Nuclear, Prox, Split};

use super::samples::Samples;
use super::span::Span;
use super::threshold::Nearby;
use super::view::View;
use super::{Cslrjsr, CslrjsrModel, Matrix, Orthonormalisation, Residuals, Start};

/// The rounds that another implementation can match entry by entry, with some to spare.
const REPRODUCIBLE_ROUNDS: usize = 12;
/// After those, thresholding may be off by this share of its constraint's residual.
const STEP_ERROR: f64 = 1e-2;
/// The last rounds, in which the residual is within this factor of the tolerance, are in `f64` again.
const ROUGH_MARGIN: f64 = 5.0;
/// The largest rho whose threshold single precision resolves.
const ROUGH_RHO: f64 = 5e5;
/// And about the smallest residual.
const ROUGH_FLOOR: f64 = 1e-5;
/// The bound on the loss of orthogonality that those rounds accept. The loss itself is far smaller.
const ROUGH_LOSS: f64 = 1e-5;

/// Of a round's long products.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Precision {
    Single,
    Double,
}

pub(super) struct Solver {
    samples: Vec<Samples<f64>>,
    rough_samples: Vec<Samples<f32>>,
    rough_until: f64,
    rounds: usize,
    coding: Coding,
    projection: Projection,
    rho: f64,
    schedule: RhoSchedule,
    residuals: Residuals,
}

/// The views, and `Z`, the copy of all their codes that has few rows.
struct Coding {
    views: Vec<View>,
    joint: Split<f64>,
    low_rank_weight: f64,
    joint_penalty: GroupNorm<f64>,
}

/// `P`, and `W`, the copy that carries its nuclear norm.
struct Projection {
    matrix: Matrix,
    low_rank: Split<f64>,
    /// The diagonal of `X X'`.
    scatter: Vec<f64>,
    orthonormalisation: Orthonormalisation,
}

impl Iteration for Solver {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        self.round_in(self.precision())
    }

    fn objective(&self) -> Result<f64, Error> {
        let (coding, projection) = (&self.coding, &self.projection.matrix);
        let of_views = threads::map(coding.views.iter().zip(&self.samples), |(view, samples)| {
            view.objective(samples, projection, &Nuclear::new(coding.low_rank_weight)?)
        });
        let of_views = of_views.into_iter().sum::<Result<f64, _>>()?;
        // The singular values of P are all 1.
        let nuclear_norm = projection.ncols() as f64;
        Ok(of_views + coding.joint_penalty.value(&coding.codes()?)? + nuclear_norm)
    }
}

impl Solver {
    /// The two steps in each `join` do not depend on each other.
    fn round_in(&mut self, precision: Precision) -> Result<f64, Error> {
        let next_rho = self.schedule.after(self.rho);
        let step_error = if self.rounds < REPRODUCIBLE_ROUNDS { 0.0 } else { STEP_ERROR };
        let Self { samples, rough_samples, coding, projection, .. } = self;

        let Projection { matrix, low_rank, .. } = projection;
        let (copied, fitted) = threads::join(
            || update_projection_copy(low_rank, matrix, step_error, precision),
            || match precision {
                Precision::Single => coding.update_codes_and_dictionaries(rough_samples, matrix),
                Precision::Double => coding.update_codes_and_dictionaries(samples, matrix),
            },
        );
        let fitted = copied.and(fitted)?;
        let (of_projection, of_codes) = threads::join(
            || projection.update(fitted, next_rho, precision),
            || coding.update_copies(next_rho, step_error),
        );

        (self.rounds, self.rho) = (self.rounds + 1, next_rho);
        self.residuals = Residuals { projection: of_projection?, ..of_codes? };
        Ok(self.residuals.largest())
    }
}

impl Coding {
    /// Eq. 6 and Eq. 7 for each view. Returns the sum of `X_i (D_i G_i)'`.
    fn update_codes_and_dictionaries<T: Real>(
        &mut self,
        samples: &[Samples<T>],
        projection: &Matrix,
    ) -> Result<Matrix, Error> {
        let projection = converted(projection);
        let fitted = threads::map(self.views.iter_mut().zip(samples), |(view, samples)| {
            view.update_codes(samples, &projection)?;
            view.update_dictionary(samples, &projection)
        });
        let fitted = fitted.into_iter().collect::<Result<Vec<_>, Error>>()?;
        Ok(converted(&signed_sum(&Vec::from_iter(&fitted), &[])?))
    }

    /// Eq. 10 for `Z`, both multipliers, and then the next round's Eq. 5 and the start of its Eq. 6.
    /// They open a round in the paper; done here, they run beside the step for `P`.
    fn update_copies(&mut self, next_rho: f64, step_error: f64) -> Result<Residuals, Error> {
        let codes = self.codes()?;
        self.joint.update_copy(&codes, &self.joint_penalty)?;
        let joint = largest_row_norm(self.joint.update_multiplier(&codes, next_rho)?);
        let joint_anchor = self.joint.anchor();
        let residuals = threads::map(&mut self.views, |view| {
            let residual =
                largest_row_norm(view.low_rank.update_multiplier(&view.codes, next_rho)?);
            view.update_low_rank_copy(self.low_rank_weight, step_error)?;
            view.prepare_codes(&joint_anchor).map(|()| residual)
        });
        let low_rank =
            residuals.into_iter().try_fold(0.0, |most, own| own.map(|it| it.max(most)))?;
        Ok(Residuals { low_rank, joint, ..Residuals::default() })
    }

    fn codes(&self) -> Result<Matrix, Error> {
        let blocks: Vec<_> = self.views.iter().map(|view| view.codes.as_view()).collect();
        join_columns(&blocks)
    }
}

impl Projection {
    /// Eq. 9: `P` is `(X X' + rho I)^-1 (fitted + rho W - Y_W)`, made orthonormal.
    /// Then its multiplier. Returns the largest entry of `P - W`.
    fn update(
        &mut self,
        fitted: Matrix,
        next_rho: f64,
        precision: Precision,
    ) -> Result<f64, Error> {
        let (rho, mut right_side) = (self.low_rank.rho(), fitted);
        add_scaled(right_side.as_mut_slice(), rho, self.low_rank.anchor().as_slice());
        let inverse: Vec<f64> = self.scatter.iter().map(|sum| (sum + rho).recip()).collect();
        let allowed = if precision == Precision::Single { ROUGH_LOSS } else { 0.0 };
        self.matrix = self.orthonormalisation.apply(&scale_rows(right_side, &inverse), allowed)?;
        Ok(largest_entry(self.low_rank.update_multiplier(&self.matrix, next_rho)?))
    }
}

impl Solver {
    pub fn new(settings: &Cslrjsr, span: &Span, start: Start) -> Result<Self, Error> {
        let (rho, atoms) = (settings.rho.first, start.dictionaries[0].ncols());
        let samples = threads::map(&span.views, Samples::new);
        let samples = samples.into_iter().collect::<Result<Vec<_>, _>>()?;
        let codes_shape = (atoms, samples.iter().map(Samples::count).sum());
        // The codes, their two splits, and what a round makes of them.
        memory::check::<f64>(atoms.saturating_mul(14 * codes_shape.1))?;
        let view = |(at, dictionary): (usize, Matrix)| {
            let first_column = samples[..at].iter().map(Samples::count).sum();
            View::new(dictionary, first_column, samples[at].count(), rho)
        };
        let mut views: Vec<View> = start.dictionaries.into_iter().enumerate().map(view).collect();
        let joint = Split::new(codes_shape, rho);
        views.iter_mut().try_for_each(|view| view.prepare_codes(&joint.anchor()))?;
        Ok(Self {
            rough_samples: samples.iter().map(Samples::single).collect(),
            samples,
            rough_until: ROUGH_MARGIN * settings.stopping.tolerance.max(ROUGH_FLOOR),
            rounds: 0,
            coding: Coding {
                views,
                joint,
                low_rank_weight: settings.low_rank_weight,
                joint_penalty: GroupNorm::new(settings.joint_weight, Groups::Rows)?,
            },
            projection: Projection {
                low_rank: Split::new(start.projection.shape(), rho),
                matrix: start.projection,
                scatter: span.scatter.clone(),
                orthonormalisation: settings.orthonormalisation,
            },
            rho,
            schedule: settings.rho,
            residuals: Residuals::default(),
        })
    }

    /// The long products run at twice the rate in single precision. The iteration is chaotic, so
    /// after its first rounds and before its last, that costs nothing.
    fn precision(&self) -> Precision {
        let may_be_rough = self.rounds >= REPRODUCIBLE_ROUNDS
            && self.residuals.largest() > self.rough_until
            && self.rho < ROUGH_RHO;
        if may_be_rough { Precision::Single } else { Precision::Double }
    }

    pub fn into_model(self, span: &Span, report: Report) -> Result<CslrjsrModel, Error> {
        Ok(CslrjsrModel {
            projection: product(&span.basis, &self.projection.matrix)?,
            dictionaries: self.coding.views.into_iter().map(|view| view.dictionary).collect(),
            directions: span.basis.ncols(),
            residuals: self.residuals,
            report,
        })
    }
}

/// Eq. 8 for `W`. `P` is its own polar factor, so it is a matrix that is known near `P + U`.
fn update_projection_copy(
    split: &mut Split<f64>,
    projection: &Matrix,
    step_error: f64,
    precision: Precision,
) -> Result<(), Error> {
    let nearby = Nearby { matrix: projection, polar: projection, least: 1.0 };
    let allowed = step_error * frobenius_norm(split.residual());
    split.update_copy_with(projection, &mut |shifted, threshold, copy| {
        if !nearby.threshold(shifted, threshold, allowed, copy) {
            *copy = match precision {
                Precision::Single => {
                    converted(Nuclear::new(1.0)?.prox(converted(shifted), threshold as f32)?)
                }
                Precision::Double => Nuclear::new(1.0)?.prox(shifted, threshold)?,
            };
        }
        Ok(())
    })
}

fn largest_row_norm(matrix: &Matrix) -> f64 {
    row_norms(matrix).into_iter().fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use testkit::{gaussian, relative_error};

    use super::super::span::Pooled;
    use super::*;

    #[test]
    fn a_round_in_single_precision_follows_one_in_double_from_the_same_state() {
        let settings = Cslrjsr { dims: 12, ..Cslrjsr::default() };
        let views = [gaussian::<f64>(50, 60, 0), gaussian(50, 20, 1), gaussian(50, 45, 2)];
        let pooled = Pooled::new(&views.each_ref().map(|view| view.as_view())).unwrap();
        let span = Span::leading(pooled, &settings).unwrap();
        let after = |rounds: usize, last: Precision| {
            let start = Start::draw(&span, &settings).unwrap();
            let mut solver = Solver::new(&settings, &span, start).unwrap();
            for _ in 0..rounds {
                solver.round().unwrap();
            }
            assert_eq!(solver.precision(), Precision::Single);
            solver.round_in(last).unwrap();
            let Solver { coding, projection, .. } = solver;
            let (codes, copy) = (coding.codes().unwrap(), projection.low_rank.anchor());
            [projection.matrix, copy, codes, coding.views[0].dictionary.clone()]
        };
        for rounds in [REPRODUCIBLE_ROUNDS, 60, 120, 180] {
            let (single, double) =
                (after(rounds, Precision::Single), after(rounds, Precision::Double));
            for (single, double) in single.iter().zip(&double) {
                let error = relative_error(single, double);
                assert!(0.0 < error && error < 1e-4, "{error:e} after {rounds} rounds");
            }
        }
    }
}
