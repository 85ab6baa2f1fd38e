//! The half of a round that works entry by entry: the steps for `Z` and for the multiplier.

use lowrank_core::{Real, Work, threads};
use lowrank_linalg::{l2_norm, linf_norm, vectorised};
use nalgebra::DMatrix;

use crate::Outliers;
use crate::data::{Column, Data};
use crate::loss::Loss;

/// What a round leaves undone. The residuals are in the data's units.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Residuals {
    /// The Frobenius norm of the primal residual `Z - L`.
    pub primal: f64,
    /// The Frobenius norm of the dual residual, times the threshold. The dual residual is how far
    /// the multiplier is from the subgradient that the step for `L` found.
    pub dual: f64,
    /// The largest entry of the same.
    pub largest_dual: f64,
    /// The Frobenius norm of the multiplier.
    pub multiplier: f64,
    pub largest_multiplier: f64,
    /// The threshold of the round.
    pub threshold: f64,
}

impl Residuals {
    fn join(self, other: Self) -> Self {
        Self {
            primal: self.primal.hypot(other.primal),
            dual: self.dual.hypot(other.dual),
            largest_dual: self.largest_dual.max(other.largest_dual),
            multiplier: self.multiplier.hypot(other.multiplier),
            largest_multiplier: self.largest_multiplier.max(other.largest_multiplier),
            threshold: other.threshold,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Ascent<T> {
    pub loss: Loss<T>,
    /// `1 / rho` in this round.
    pub threshold: T,
    pub next_threshold: T,
    /// 1 in plain ADMM.
    pub relaxation: T,
}

/// Room for one column's intermediate values.
struct Scratch<T> {
    step: Vec<T>,
    trial: Vec<T>,
    projected: Vec<T>,
    primal: Vec<T>,
    dual: Vec<T>,
}

impl<T: Real> Ascent<T> {
    /// Updates the multiplier `Y` and the target `Z + threshold Y`, in one threaded pass.
    pub fn apply(
        self,
        data: &Data<'_, T>,
        low_rank: &DMatrix<T>,
        multiplier: &mut DMatrix<T>,
        target: &mut DMatrix<T>,
    ) -> Residuals {
        let (rows, columns) = data.shape();
        let share = columns.div_ceil(Work::entries(rows * columns).threads());
        let tasks = (multiplier.as_mut_slice().chunks_mut(share * rows))
            .zip(target.as_mut_slice().chunks_mut(share * rows))
            .zip((0..).step_by(share));
        let parts = threads::map(tasks, |((multipliers, targets), first)| {
            let [step, trial, projected, primal, dual] = [(); 5].map(|()| vec![T::zero(); rows]);
            let mut scratch = Scratch { step, trial, projected, primal, dual };
            let own = multipliers.chunks_exact_mut(rows).zip(targets.chunks_exact_mut(rows));
            own.zip(first..).fold(Residuals::default(), |all, ((y, m), at)| {
                let l = &low_rank.as_slice()[at * rows..][..rows];
                all.join(vectorised(
                    #[inline(always)]
                    || self.update_column(data.column(at), l, y, m, &mut scratch),
                ))
            })
        });
        parts.into_iter().fold(Residuals::default(), Residuals::join)
    }

    /// With `a = relaxation l + (1 - relaxation) z`, it sets `y += (z' - a) / threshold`, where
    /// `z'` minimises the loss of `x - z'` in the augmented Lagrangian. `x - z'` is never formed,
    /// so a huge entry of `x` cannot swallow the digits of `l`.
    #[inline(always)]
    fn update_column(
        self,
        x: Column<'_, T>,
        l: &[T],
        y: &mut [T],
        m: &mut [T],
        scratch: &mut Scratch<T>,
    ) -> Residuals {
        let Self { loss, threshold, next_threshold, relaxation } = self;
        let rows = l.len();
        let (values, y, m) = (&x.values[..rows], &mut y[..rows], &mut m[..rows]);
        let (step, trial) = (&mut scratch.step[..rows], &mut scratch.trial[..rows]);
        let (primal, dual) = (&mut scratch.primal[..rows], &mut scratch.dual[..rows]);
        let projected = &mut scratch.projected[..rows];
        let (rho, lag) = (threshold.recip(), T::one() - relaxation);
        let damping = threshold / (threshold + loss.noise_level);

        // The step `z' - a` that an entry takes unless it is an outlier.
        for i in 0..rows {
            let a = l[i] + lag * (m[i] - threshold * y[i] - l[i]);
            step[i] = (values[i] - a - loss.noise_level * y[i]) * damping;
        }
        x.hide(step);
        for i in 0..rows {
            trial[i] = y[i] + rho * step[i];
        }
        loss.project(trial, projected);
        if loss.outliers == Outliers::Columns && projected != trial {
            ignore_rounding(y, projected);
        }
        for i in 0..rows {
            let taken =
                if projected[i] == trial[i] { step[i] } else { threshold * (projected[i] - y[i]) };
            let earlier_primal = m[i] - threshold * y[i] - l[i];
            primal[i] = taken + lag * earlier_primal;
            dual[i] = taken - earlier_primal;
            y[i] = projected[i];
            m[i] = l[i] + primal[i] + next_threshold * projected[i];
        }
        Residuals {
            primal: l2_norm(primal).as_f64(),
            dual: l2_norm(dual).as_f64(),
            largest_dual: linf_norm(dual).as_f64(),
            multiplier: l2_norm(y).as_f64(),
            largest_multiplier: linf_norm(y).as_f64(),
            threshold: threshold.as_f64(),
        }
    }
}

/// Keeps the `old` entries where scaling a column to the edge of the ball only rounded them anew.
#[inline(always)]
fn ignore_rounding<T: Real>(old: &[T], new: &mut [T]) {
    for (new, &old) in new.iter_mut().zip(old) {
        *new = if (*new - old).abs() <= T::of(4.0) * T::EPSILON * old.abs() { old } else { *new };
    }
}
