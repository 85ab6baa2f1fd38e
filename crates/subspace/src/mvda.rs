use lowrank_core::{Input, Observer, Place, Real, Run, check};
use lowrank_linalg::{column_of, l2_norm, product, scale_columns};
use nalgebra::DMatrixView;

use crate::axes::{checked_mean, whitening};
use crate::classes::Classes;
use crate::closed_form::{Solved, one_round};
use crate::views::{block_diagonal, check_each};
use crate::{Error, Lda, Projection};

/// Multi-view discriminant analysis (Kan et al., 2012): a projection for each view into one space,
/// where the classes lie apart. It is [`Lda`] of the views set along a block diagonal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Mvda {
    /// The most principal directions of each view. Together the views get at most half of the
    /// samples less the classes, since the within-class scatter has no ridge.
    pub principal: usize,
}

impl Default for Mvda {
    fn default() -> Self {
        Self { principal: 100 }
    }
}

impl Mvda {
    /// Fits views whose columns are samples. `labels` runs through them in order.
    pub fn fit<'a, T: Real>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
        labels: &[usize],
    ) -> Result<Vec<Projection<T>>, Error> {
        Ok(self.solve(&Input::views(&Input::all(views)), labels)?.0)
    }

    /// Like [`fit`](Self::fit), with a report of one round. Its objective is that of [`Lda::run`].
    pub fn run<'a, T: Real>(
        &self,
        views: impl IntoIterator<Item: Into<Input<'a, T>>>,
        labels: &[usize],
        observer: impl Observer,
    ) -> Result<Run<Vec<Projection<T>>>, Error> {
        one_round(self.solve(&Input::views(&Input::all(views)), labels), observer)
    }

    fn solve<T: Real>(
        &self,
        views: &[DMatrixView<'_, T>],
        labels: &[usize],
    ) -> Solved<Vec<Projection<T>>> {
        check_each(views)?;
        check::count("the number of principal directions", self.principal)?;
        let samples = views.iter().map(DMatrixView::ncols).sum();
        let room = samples - Classes::new(labels, samples)?.several_with_repeats()?.count();
        let dims = self.principal.min(room.div_ceil(2 * views.len()));
        // LDA sees only the span of each view's directions. Whitened ones keep the units out of it.
        let reduce = |view| {
            let mean = checked_mean(view)?;
            Ok(Projection { basis: whitening(view, &mean, dims)?, mean })
        };
        let (mut projections, mut scores) = (Vec::new(), Vec::new());
        for (at, &view) in views.iter().enumerate() {
            projections.push(reduce(view).map_err(|error| of_view(error, at))?);
            scores.push(projections[at].transform(view)?);
        }
        let blocks = block_diagonal(&Vec::from_iter(scores.iter().map(DMatrixView::from)))?;
        let (stacked, objective) = Lda::default().solve(blocks.as_view(), labels)?;

        let mut end = 0;
        for Projection { basis, .. } in &mut projections {
            end += basis.ncols();
            *basis = product(&*basis, stacked.basis.rows_range(end - basis.ncols()..end))?;
        }
        Ok((at_unit_norm(projections), objective))
    }
}

/// Scales each direction, with the views' parts of it stacked, to norm 1.
fn at_unit_norm<T: Real>(projections: Vec<Projection<T>>) -> Vec<Projection<T>> {
    let norm = |at| {
        let part = |own: &Projection<T>| l2_norm(column_of(own.basis.as_view(), at));
        l2_norm(&Vec::from_iter(projections.iter().map(part)))
    };
    let factors = Vec::from_iter((0..projections[0].basis.ncols()).map(|at| norm(at).recip()));
    let scaled = |Projection { mean, basis }| Projection {
        mean,
        basis: scale_columns(basis, factors.iter().copied()),
    };
    projections.into_iter().map(scaled).collect()
}

/// The reduction calls its samples the first view.
fn of_view(error: Error, view: usize) -> Error {
    match error {
        Error::NoVariance(_) => Error::NoVariance(view),
        Error::OutOfRange(_) => Error::OutOfRange(Place::View(view)),
        other => other,
    }
}
