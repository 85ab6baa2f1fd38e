//! The paper's Algorithm 1, by alternating directions.

use lowrank_core::{Iteration, Real, Report};
use lowrank_linalg::{
    converted, join_columns, largest_entry, polar, product, row_norms, scale_rows, signed_sum,
};
use lowrank_prox::{GroupNorm, Groups, Nuclear, Prox};
use rayon::prelude::*;

use super::samples::Samples;
use super::span::Span;
use super::split::Split;
use super::view::View;
use super::{Cslrjsr, CslrjsrModel, Matrix, Residuals, Start};
use lowrank_core::Error;

/// The rounds that another implementation can match entry by entry, with some to spare.
const REPRODUCIBLE_ROUNDS: usize = 12;
/// The last rounds, in which the residual is within this factor of the tolerance, are exact again.
const ROUGH_MARGIN: f64 = 5.0;
/// The largest penalty whose threshold single precision resolves.
const ROUGH_PENALTY: f64 = 5e5;
/// And about the smallest residual.
const ROUGH_FLOOR: f64 = 1e-5;

pub(super) struct Solver {
    samples: Vec<Samples<f64>>,
    rough_samples: Vec<Samples<f32>>,
    rough_until: f64,
    rounds: usize,
    coding: Coding,
    projection: Projection,
    penalty: f64,
    rise: lowrank_core::RhoSchedule,
    residuals: Residuals,
}

/// The views, and `Z`, the copy of all their codes that has few rows.
struct Coding {
    views: Vec<View>,
    joint: Split<GroupNorm<f64>>,
}

/// `P`, and `W`, the copy that carries its nuclear norm.
struct Projection {
    matrix: Matrix,
    low_rank: Split<Nuclear<f64>>,
    /// The diagonal of `X X'`.
    scatter: Vec<f64>,
}

impl Iteration for Solver {
    type Error = Error;

    /// The two steps in each `join` do not depend on each other.
    fn round(&mut self) -> Result<f64, Error> {
        let is_rough = self.is_rough();
        let Self { samples, rough_samples, coding, projection, penalty, .. } = self;
        let (penalty, next_penalty) = (*penalty, self.rise.after(*penalty));

        let Projection { matrix, low_rank: copy, .. } = projection;
        let (copied, fitted) = rayon::join(
            || match is_rough {
                true => copy.update_copy_roughly(matrix, penalty, &Nuclear::new(1.0)?),
                false => copy.update_copy(matrix, penalty),
            },
            || match is_rough {
                true => coding.update_codes_and_dictionaries(rough_samples, matrix),
                false => coding.update_codes_and_dictionaries(samples, matrix),
            },
        );
        let fitted = copied.and(fitted)?;
        let (projection_gap, code_gaps) = rayon::join(
            || projection.update(fitted, penalty),
            || coding.update_copies(penalty, next_penalty),
        );

        (self.rounds, self.penalty) = (self.rounds + 1, next_penalty);
        self.residuals = Residuals { projection: projection_gap?, ..code_gaps? };
        Ok(self.residuals.largest())
    }

    fn objective(&self) -> Result<f64, Error> {
        let projection = &self.projection.matrix;
        let views = self.coding.views.par_iter().zip(&self.samples);
        let views = views.map(|(view, samples)| view.objective(samples, projection));
        let views: f64 = views.collect::<Result<Vec<_>, _>>()?.iter().sum();
        // The singular values of P are all 1.
        let nuclear_norm = projection.ncols() as f64;
        Ok(views + self.coding.joint.norm.value(&self.coding.codes()?)? + nuclear_norm)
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
        let fitted = self.views.par_iter_mut().zip(samples).map(|(view, samples)| {
            view.update_codes(samples, &projection)?;
            view.update_dictionary(samples, &projection)
        });
        let fitted = fitted.collect::<Result<Vec<_>, Error>>()?;
        Ok(converted(&signed_sum(&Vec::from_iter(&fitted), &[])?))
    }

    /// Eq. 10 for `Z`, both multipliers, and then the next round's Eq. 5 and the start of its Eq. 6.
    /// They open a round in the paper; done here, they run beside the step for `P`.
    fn update_copies(&mut self, penalty: f64, next_penalty: f64) -> Result<Residuals, Error> {
        let codes = self.codes()?;
        self.joint.update_copy(&codes, penalty)?;
        let joint = longest_row(self.joint.update_multiplier(&codes, penalty));
        let gaps = self.views.par_iter_mut().map(|view| {
            let gap = longest_row(view.low_rank.update_multiplier(&view.codes, penalty));
            view.low_rank.update_copy(&view.codes, next_penalty)?;
            view.prepare_codes(&self.joint, next_penalty).map(|()| gap)
        });
        let low_rank = gaps.try_reduce(|| 0.0, |a, b| Ok(a.max(b)))?;
        Ok(Residuals { low_rank, joint, ..Residuals::default() })
    }

    fn codes(&self) -> Result<Matrix, Error> {
        let blocks: Vec<_> = self.views.iter().map(|view| view.codes.as_view()).collect();
        Ok(join_columns(&blocks)?)
    }
}

impl Projection {
    /// Eq. 9: `P` is the polar factor of `(X X' + penalty I)^-1 (fitted + penalty W - Y_W)`.
    /// Then its multiplier. Returns the largest entry of `P - W`.
    fn update(&mut self, mut fitted: Matrix, penalty: f64) -> Result<f64, Error> {
        self.low_rank.add_pull(&mut fitted, 0, penalty);
        let inverse: Vec<f64> = self.scatter.iter().map(|sum| (sum + penalty).recip()).collect();
        self.matrix = polar(&scale_rows(fitted, &inverse))?;
        Ok(largest_entry(self.low_rank.update_multiplier(&self.matrix, penalty)))
    }
}

impl Solver {
    pub fn new(settings: &Cslrjsr, span: &Span, start: Start) -> Result<Self, Error> {
        let low_rank = Nuclear::new(settings.low_rank_weight)?;
        let samples = span.views.par_iter().map(Samples::new).collect::<Result<Vec<_>, _>>()?;
        let view = |(at, dictionary): (usize, Matrix)| {
            let first_column = samples[..at].iter().map(Samples::count).sum();
            View::new(dictionary, first_column, samples[at].count(), low_rank)
        };
        let mut views: Vec<View> = start.dictionaries.into_iter().enumerate().map(view).collect();
        let codes_shape = (views[0].codes.nrows(), views.iter().map(|v| v.codes.ncols()).sum());
        let joint = Split::new(GroupNorm::new(settings.joint_weight, Groups::Rows)?, codes_shape);
        views.iter_mut().try_for_each(|view| view.prepare_codes(&joint, settings.penalty.first))?;
        Ok(Self {
            rough_samples: samples.iter().map(Samples::single).collect(),
            samples,
            rough_until: ROUGH_MARGIN * settings.stopping.tolerance.max(ROUGH_FLOOR),
            rounds: 0,
            coding: Coding { views, joint },
            projection: Projection {
                low_rank: Split::new(Nuclear::new(1.0)?, start.projection.shape()),
                matrix: start.projection,
                scatter: span.scatter.clone(),
            },
            penalty: settings.penalty.first,
            rise: settings.penalty,
            residuals: Residuals::default(),
        })
    }

    /// Whether this round's long products may run in single precision, at twice the rate. The
    /// iteration is chaotic, so after its first rounds and before its last, that costs nothing.
    fn is_rough(&self) -> bool {
        self.rounds >= REPRODUCIBLE_ROUNDS
            && self.residuals.largest() > self.rough_until
            && self.penalty < ROUGH_PENALTY
    }

    pub fn into_model(self, span: &Span, report: Report) -> Result<CslrjsrModel, Error> {
        Ok(CslrjsrModel {
            projection: product(&span.basis, &self.projection.matrix)?,
            dictionaries: self.coding.views.into_iter().map(|view| view.dictionary).collect(),
            residuals: self.residuals,
            report,
        })
    }
}

fn longest_row(matrix: &Matrix) -> f64 {
    row_norms(matrix).into_iter().fold(0.0, f64::max)
}
