//! Robust PCA of features that each have a unit of their own.

use lowrank_core::{Input, Observer, Place, Real, Report, Run, check, threads, unobserved};
use nalgebra::{DMatrix, DMatrixView};

use crate::data::checked;
use crate::robust::{median, spread};
use crate::{Error, Parts, Pcp};

/// The rows that are copied out of the matrix together, to stay in the cache.
const BLOCK: usize = 16;

/// [`Pcp`] whose answer depends on neither the unit nor the zero of any row.
///
/// Each row is divided by its spread, which is a robust standard deviation, and the `noise` is a
/// share of that. Each row also has an offset, which is fitted with the rest and is not penalised.
/// A known `rank` is that of the whole low-rank part, so there are then no offsets, and a row's
/// zero matters.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct StandardisedPcp {
    /// The settings for the standardised matrix.
    pub pcp: Pcp,
}

/// A fitted [`StandardisedPcp`].
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Standardised<T: Real> {
    /// Both parts, in the input's units. The low-rank part includes the offsets.
    pub parts: Parts<T>,
    /// The rank of the low-rank part without its offsets.
    pub rank: usize,
    /// The solver's report on the standardised matrix.
    pub report: Report,
}

impl StandardisedPcp {
    /// Splits `matrix`. Running out of rounds is an error.
    pub fn fit<'a, T: Real>(
        &self,
        matrix: impl Into<Input<'a, T>>,
    ) -> Result<Standardised<T>, Error> {
        Ok(self.run(matrix, None, unobserved)?.converged()?)
    }

    /// Like [`Pcp::run`], it takes a mask of the observed entries and an observer.
    pub fn run<'a, T: Real>(
        &self,
        matrix: impl Into<Input<'a, T>>,
        observed: Option<DMatrixView<'_, bool>>,
        mut observer: impl Observer,
    ) -> Result<Run<Standardised<T>>, Error> {
        self.solve(matrix.into().view(), observed, &mut observer)
    }

    fn solve<T: Real>(
        &self,
        matrix: DMatrixView<'_, T>,
        observed: Option<DMatrixView<'_, bool>>,
        observer: &mut dyn Observer,
    ) -> Result<Run<Standardised<T>>, Error> {
        let mut standard = checked(matrix, observed)?.unwrap_or_else(|| matrix.into_owned());
        let has_offsets = self.pcp.rank.is_none();
        let units = units(&standard, observed, has_offsets);
        let each_entry = |matrix: &mut DMatrix<T>, change: fn(T, T, T) -> T| {
            for column in matrix.as_mut_slice().chunks_exact_mut(units.len()) {
                let pairs = column.iter_mut().zip(&units);
                pairs.for_each(|(entry, &(zero, unit))| *entry = change(*entry, zero, unit));
            }
        };
        each_entry(
            &mut standard,
            |x, zero, unit| if unit.is_zero() { unit } else { (x - zero) / unit },
        );
        let run = self.pcp.solve(standard.as_view(), observed, has_offsets, observer)?;
        run.try_map(|found| {
            let (rank, report, mut parts) = (found.rank(), *found.report(), found.into_parts());
            each_entry(&mut parts.low_rank, |x, zero, unit| x * unit + zero);
            each_entry(&mut parts.sparse, |x, _, unit| x * unit);
            match [&parts.low_rank, &parts.sparse].map(|part| check::all_finite(part.as_slice())) {
                [true, true] => Ok(Standardised { parts, rank, report }),
                _ => Err(Error::OutOfRange(Place::View(0))),
            }
        })
    }
}

/// The zero and the unit of each row. A constant row with an offset has the unit 0.
fn units<T: Real>(
    matrix: &DMatrix<T>,
    observed: Option<DMatrixView<'_, bool>>,
    has_offsets: bool,
) -> Vec<(T, T)> {
    let blocks = threads::map((0..matrix.nrows()).step_by(BLOCK), |first| {
        let mut rows = vec![Vec::new(); BLOCK.min(matrix.nrows() - first)];
        for (at, column) in matrix.as_slice().chunks_exact(matrix.nrows()).enumerate() {
            for (row, entries) in (first..).zip(&mut rows) {
                let is_seen = observed.is_none_or(|mask| mask[(row, at)]);
                entries.extend(is_seen.then(|| column[row].as_f64()));
            }
        }
        let unit = |mut entries: Vec<f64>| {
            let centre = median(&mut entries);
            let spread = spread(entries, centre, 16.0 * T::EPSILON.as_f64() * centre.abs());
            match has_offsets {
                true => (T::of(centre), T::of(spread)),
                false => (T::zero(), T::of(if spread > 0.0 { spread } else { centre.abs() })),
            }
        };
        Vec::from_iter(rows.into_iter().map(unit))
    });
    blocks.into_iter().flatten().collect()
}
