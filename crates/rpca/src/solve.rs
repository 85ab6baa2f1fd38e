//! From the settings of [`Pcp`] to the solver that serves them.

use lowrank_core::{Observer, Real, Run, Stopping, check, memory};
use lowrank_linalg::{
    Svd, converted, estimate_spectral_norm, magnitude, product, scale_columns, transposed, zeros,
};
use lowrank_prox::NuclearTracker;
use nalgebra::DMatrixView;

use crate::accuracy::reference_norm;
use crate::alternating::Alternating;
use crate::centred::{Centred, add_to_columns, row_means};
use crate::certified::Certified;
use crate::data::Data;
use crate::entries::Entries;
use crate::loss::Loss;
use crate::pace::{GROWTH, Pace, Stage};
use crate::pursuit::Pursuit;
use crate::steps::{KnownRank, LowRankStep};
use crate::{Decomposition, Error, Outliers, Parts, Pcp};

/// `L` and `S`, with the SVD of `L`.
type Factored<T> = (Parts<T>, Svd<T>);

impl Pcp {
    /// With `has_offsets`, the rows are standardised, and the factors leave out their means.
    pub(crate) fn solve<T: Real>(
        &self,
        matrix: DMatrixView<'_, T>,
        observed: Option<DMatrixView<'_, bool>>,
        has_offsets: bool,
        observer: &mut dyn Observer,
    ) -> Result<Run<Decomposition<T>>, Error> {
        let _span = tracing::info_span!("pcp", shape = ?matrix.shape()).entered();
        self.check::<T>()?;
        let copies = 4 + usize::from(observed.is_some()) + 2 * usize::from(has_offsets);
        memory::check::<T>(matrix.len().saturating_mul(copies))?;
        let data = Data::new(matrix, observed)?;
        data.check_rows()?;
        let (rows, columns) = data.shape();
        let run = match self.rank.map(|rank| rank.min(rows).min(columns)) {
            Some(rank) if self.outliers == Outliers::None => {
                self.alternate(&data, rank, observer)?
            }
            Some(rank) => {
                let mut step = KnownRank::new(rank, columns)?;
                let run = self.pursue(&data, &mut step, observer)?;
                run.map(|parts| (parts, step.into_factors()))
            }
            None if has_offsets => {
                let mut step = Centred::new((rows, columns), data.unit.as_f64().recip());
                self.pursue(&data, &mut step, observer)?.try_map(|parts| {
                    let mut centred = parts.low_rank.clone();
                    add_to_columns(&mut centred, -T::one(), &row_means(&parts.low_rank));
                    step.tracker.factors(&centred).map(|factors| (parts, factors))
                })?
            }
            None => {
                let mut step = NuclearTracker::default();
                let run = self.pursue(&data, &mut step, observer)?;
                run.try_map(|parts| step.factors(&parts.low_rank).map(|factors| (parts, factors)))?
            }
        };
        let (report, loss, stopping) = (*run.report(), self.loss(&data), self.stopping::<T>());
        run.try_map(|(parts, factors)| {
            let factors = Svd { values: factors.values * data.unit, ..factors };
            if !check::all_finite(factors.values.as_slice()) {
                return Err(Error::OutOfRange(crate::Place::View(0)));
            }
            Ok(Decomposition { parts: data.restored_parts(parts), factors, report, loss, stopping })
        })
    }

    fn check<T: Real>(&self) -> Result<(), Error> {
        check::non_negative("the noise", T::of(self.noise))?;
        check::count("the rank", self.rank.unwrap_or(1))?;
        check::positive("the weight", T::of(self.weight.unwrap_or(1.0)))?;
        let growth = self.growth.unwrap_or(GROWTH);
        check::parameter("the growth of rho", growth, "above 1", growth > 1.0)?;
        Ok(self.stopping.check()?)
    }

    fn stopping<T: Real>(&self) -> Stopping {
        self.stopping.within_precision::<T>()
    }

    /// The loss, in the caller's units.
    fn loss<T: Real>(&self, data: &Data<'_, T>) -> Loss<T> {
        let (shape, share) = (data.shape(), data.share_observed());
        let (rows, columns) = (shape.0 as f64, shape.1 as f64);
        Loss {
            outliers: self.outliers,
            weight: T::of(self.weight.unwrap_or(match self.outliers {
                Outliers::Columns => 0.7 * (rows / columns).min(1.0).sqrt(),
                _ => Self::usual_weight(shape) / share.sqrt(),
            })),
            // About the largest singular value of the noise alone.
            noise_level: T::of(self.noise * (rows.sqrt() + columns.sqrt()) * share.sqrt()),
        }
    }

    fn pursue<T: Real>(
        &self,
        data: &Data<'_, T>,
        step: &mut dyn LowRankStep<T>,
        observer: &mut dyn Observer,
    ) -> Result<Run<Parts<T>>, Error> {
        let (loss, share) = (self.loss(data).in_units_of(data.unit), data.share_observed());
        let first = estimate_spectral_norm(data.values())?.as_f64() / 1.25;
        // Growth serves to find outliers. Hidden entries alone need a threshold that stays high.
        let (stage, first) = match self.outliers {
            Outliers::None if share < 1.0 && self.noise == 0.0 => (Stage::Balancing, first / share),
            _ => (Stage::Growing, first),
        };
        let (least, growth) = (loss.noise_level.as_f64() / share, self.growth.unwrap_or(GROWTH));
        let pace = Pace::new::<T>(stage, first, least, growth, self.rank.is_none());
        let stopping = self.stopping::<T>();
        let mut solver = Certified::new(Pursuit::new(data, loss, step, pace), stopping);
        let report = stopping.iterate(&mut solver, observer)?;
        Ok(Run::new(solver.into_parts(), report))
    }

    fn alternate<T: Real>(
        &self,
        data: &Data<'_, T>,
        rank: usize,
        observer: &mut dyn Observer,
    ) -> Result<Run<Factored<T>>, Error> {
        memory::check::<(usize, f64)>(data.observed_count.saturating_mul(4))?;
        let (unit, stopping) = (magnitude(data.values()).as_f64(), self.stopping::<T>());
        let noise = self.noise / data.unit.as_f64() / unit;
        let mut solver = Alternating::new(
            Entries::of(data, unit),
            rank,
            noise,
            stopping.tolerance,
            reference_norm::<T>,
        );
        solver.unit = unit * data.unit.as_f64();
        let report = stopping.iterate(&mut solver, observer)?;
        let Svd { left, values, right } = solver.factors;
        let values = values.map(|value| T::of(value * unit));
        let (left, right) = (converted(&left), converted(&right));
        let scaled = scale_columns(left.clone(), values.iter().copied());
        let low_rank = product(&scaled, transposed(&right))?;
        let sparse = zeros(low_rank.nrows(), low_rank.ncols());
        Ok(Run::new((Parts { low_rank, sparse }, Svd { left, values, right }), report))
    }
}
