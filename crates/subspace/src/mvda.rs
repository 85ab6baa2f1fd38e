use lowrank_core::{Input, Real};
use lowrank_linalg::product;
use nalgebra::DMatrixView;

use crate::classes::Classes;
use crate::{Error, Lda, Pca, Projection, block_diagonal, views};

/// Multi-view discriminant analysis (Kan et al., 2012): a projection for each view into one space,
/// where the classes lie apart. It is [`Lda`] of the views set along a block diagonal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
        let views = Input::all(views);
        let views = views::checked(&views)?;
        let samples = views.iter().map(DMatrixView::ncols).sum();
        let room = samples - Classes::new(labels, samples)?.several_with_repeats()?.count();
        let pca = Pca { dims: self.principal.min(room.div_ceil(2 * views.len())) };
        let reductions = views.iter().map(|&view| pca.fit(view)).collect::<Result<Vec<_>, _>>()?;
        let scores = reductions.iter().zip(&views).map(|(own, &view)| own.transform(view));
        let scores = scores.collect::<Result<Vec<_>, _>>()?;
        let blocks = block_diagonal(&scores.iter().map(|view| view.as_view()).collect::<Vec<_>>());
        let stacked = Lda::default().fit(&blocks, labels)?.basis;

        let mut end = 0;
        let compose = |Projection { mean, basis }: Projection<T>| {
            end += basis.ncols();
            Ok(Projection {
                mean,
                basis: product(&basis, stacked.rows_range(end - basis.ncols()..end))?,
            })
        };
        reductions.into_iter().map(compose).collect()
    }
}
