//! The step for the remainder `E = X - L`: outliers, noise, and whatever is hidden.
//!
//! Each kind of remainder only changes how a shifted column becomes the multiplier. Noise scales
//! it, outliers clip it or cap its length, and a hidden entry has none.

use lowrank_core::{Place, Real, check};
use lowrank_linalg::{add_scaled, clip, column_of, dot, l2_norm};
use nalgebra::{DMatrix, DMatrixView};

use crate::{Error, Outliers};

/// A checked matrix whose hidden entries read as zero.
pub(crate) struct Data<'a, T: Real> {
    matrix: DMatrixView<'a, T>,
    masked: Option<(DMatrix<T>, DMatrix<bool>)>,
    pub share_observed: f64,
}

impl<'a, T: Real> Data<'a, T> {
    pub fn new(
        matrix: DMatrixView<'a, T>,
        observed: Option<DMatrixView<'_, bool>>,
    ) -> Result<Self, Error> {
        check::not_empty("the matrix", matrix)?;
        let Some(observed) = observed else {
            check::finite("the matrix", matrix)?;
            return Ok(Self { matrix, masked: None, share_observed: 1.0 });
        };
        let values = check::visible("the matrix", matrix, observed)?;
        if let Some(column) =
            (0..matrix.ncols()).find(|&at| !column_of(observed, at).contains(&true))
        {
            return Err(Error::Unobserved(Place::Column(column)));
        }
        let count = observed.iter().filter(|&&seen| seen).count();
        let masked = (count < matrix.len()).then(|| (values, observed.into_owned()));
        Ok(Self { matrix, masked, share_observed: count as f64 / matrix.len() as f64 })
    }

    pub fn check_rows(&self) -> Result<(), Error> {
        let rows = self.masked.iter().flat_map(|(_, observed)| observed.row_iter());
        let hidden = rows.into_iter().position(|row| !row.iter().any(|&seen| seen));
        hidden.map_or(Ok(()), |row| Err(Error::Unobserved(Place::Row(row))))
    }

    pub fn values(&self) -> DMatrixView<'_, T> {
        self.masked.as_ref().map_or(self.matrix.as_view(), |(values, _)| values.as_view())
    }

    /// Empty if nothing is hidden.
    pub fn observed(&self, column: usize) -> &[bool] {
        self.masked.as_ref().map_or(&[], |(_, observed)| column_of(observed.as_view(), column))
    }
}

/// What turns a shifted column into its multiplier.
#[derive(Clone, Copy)]
pub(crate) struct Rule<T> {
    pub outliers: Outliers,
    /// Below 1 with noise.
    pub scale: T,
    pub bound: T,
}

impl<T: Real> Rule<T> {
    /// `observed` is empty if nothing is hidden.
    #[inline(always)]
    pub fn apply(self, column: &mut [T], observed: &[bool]) {
        for (entry, &seen) in column.iter_mut().zip(observed) {
            *entry = if seen { *entry } else { T::zero() };
        }
        let (scale, bound) = match self.outliers {
            Outliers::Entries => (self.scale, self.bound),
            Outliers::Columns => {
                (self.scale.min(self.bound / l2_norm(column)), T::of(f64::INFINITY))
            }
            Outliers::None => (self.scale, T::of(f64::INFINITY)),
        };
        column.iter_mut().for_each(|entry| *entry = clip(*entry * scale, bound));
    }

    /// Takes the part that the rule keeps out of `column`, which leaves the outliers.
    pub fn remove(self, column: &mut [T], observed: &[bool]) {
        for (entry, _) in column.iter_mut().zip(observed).filter(|(_, seen)| !**seen) {
            *entry = T::zero();
        }
        let mut kept = column.to_vec();
        self.apply(&mut kept, observed);
        add_scaled(column, -T::one(), &kept);
    }
}

/// Squared lengths, relative to the data's.
#[derive(Clone, Copy, Default)]
pub(crate) struct Squares {
    /// Of `X - L - E`.
    pub gap: f64,
    pub low_rank: f64,
    /// Of the change in the hidden entries of `E`.
    pub drift: f64,
}

impl std::iter::Sum for Squares {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            gap: a.gap + b.gap,
            low_rank: a.low_rank + b.low_rank,
            drift: a.drift + b.drift,
        })
    }
}

/// One round's update of a column.
#[derive(Clone, Copy)]
pub(crate) struct Update<T> {
    pub rule: Rule<T>,
    pub overshoot: T,
    /// The next threshold over this one.
    pub decay: T,
    /// One over the data's length.
    pub unit: T,
}

impl<T: Real> Update<T> {
    /// `E = prox(X - L + Y / mu)`, `Y += mu (X - L - E)`, and the next target `X - E + Y / mu`.
    #[inline(always)]
    pub fn apply(
        self,
        (x, observed): (&[T], &[bool]),
        low_rank: &[T],
        [target, remainder, scratch, other]: [&mut [T]; 4],
    ) -> Squares {
        let rows = x.len();
        let (l, m, e) = (&low_rank[..rows], &mut target[..rows], &mut remainder[..rows]);
        let (y, other) = (&mut scratch[..rows], &mut other[..rows]);
        let mut drift = 0.0;
        if !observed.is_empty() {
            for (i, &seen) in observed[..rows].iter().enumerate() {
                other[i] = if seen { T::zero() } else { (m[i] - l[i]) * self.unit };
            }
            drift = dot(other, other).as_f64();
        }
        for i in 0..rows {
            y[i] = m[i] - l[i] + e[i];
        }
        self.rule.apply(y, observed);
        for i in 0..rows {
            e[i] = m[i] - l[i] + e[i] - y[i];
            let gap = x[i] - e[i] - l[i];
            m[i] = x[i] - e[i] + (y[i] + self.overshoot * gap) * self.decay;
            (y[i], other[i]) = (gap * self.unit, l[i] * self.unit);
        }
        Squares { gap: dot(y, y).as_f64(), low_rank: dot(other, other).as_f64(), drift }
    }
}
