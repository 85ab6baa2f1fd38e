use lowrank_core::{Input, Observer, Real, Run, check};
use lowrank_linalg::{leading_svd, product, scale_columns, transposed, unit_columns};
use nalgebra::DMatrixView;

use crate::axes::{checked_mean, whitening};
use crate::classes::Classes;
use crate::closed_form::{Solved, one_round};
use crate::{Error, Projection};

/// Directions that separate the classes less than this are dropped.
const WEAKEST: f64 = 1e-3;

/// Linear discriminant analysis: the unit directions `w` with `Sb w = l St w`, largest `l` first.
/// There is at most one fewer than the classes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias("fisher", "fisherfaces"))]
pub struct Lda {
    /// The most principal directions to search in. It never takes more than the samples less the
    /// classes, as Fisherfaces does, since beyond that the within-class scatter is singular.
    pub principal: Option<usize>,
}

impl Lda {
    /// Fits samples that are columns, with a class number for each.
    pub fn fit<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
        labels: &[usize],
    ) -> Result<Projection<T>, Error> {
        Ok(self.solve(samples.into().view(), labels)?.0)
    }

    /// Like [`fit`](Self::fit), with a report of one round. Its objective is the sum of the `l`,
    /// negated.
    pub fn run<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
        labels: &[usize],
        observer: impl Observer,
    ) -> Result<Run<Projection<T>>, Error> {
        one_round(self.solve(samples.into().view(), labels), observer)
    }

    pub(crate) fn solve<T: Real>(
        &self,
        samples: DMatrixView<'_, T>,
        labels: &[usize],
    ) -> Solved<Projection<T>> {
        let mean = checked_mean(samples)?;
        check::count("the number of principal directions", self.principal.unwrap_or(1))?;
        let classes = Classes::new(labels, samples.ncols())?.several_with_repeats()?;
        let room = samples.ncols() - classes.count();
        let whitening = whitening(samples, &mean, self.principal.unwrap_or(room).min(room))?;
        // Where the total scatter is the identity, the best directions span the class means.
        let roots = classes.sizes().iter().map(|&size| T::of(size as f64).sqrt());
        let means = scale_columns(classes.means(samples).centred(), roots);
        let between = leading_svd(product(transposed(&whitening), &means)?, classes.count() - 1)?;
        let values = between.values.as_slice();
        let kept = values.iter().take_while(|&&value| value >= T::of(WEAKEST)).count();
        if kept == 0 {
            return Err(Error::SameMeans);
        }
        let basis = unit_columns(product(&whitening, between.left.columns(0, kept))?);
        let separation: f64 = values[..kept].iter().map(|value| value.as_f64().powi(2)).sum();
        Ok((Projection { mean, basis }, -separation))
    }
}
