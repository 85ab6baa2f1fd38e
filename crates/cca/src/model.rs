use lowrank_core::Real;
use lowrank_linalg::Projection;

/// A fitted [`Cca`](crate::Cca). The pairs come in order of their objective, largest first.
///
/// The signs follow one rule: in each pair, the X weight of largest size is positive, and the
/// correlation is not negative.
#[derive(Debug, Clone, PartialEq)]
pub struct CcaModel<T: Real> {
    x: Projection<T>,
    y: Projection<T>,
    correlations: Vec<T>,
    objectives: Vec<T>,
}

impl<T: Real> CcaModel<T> {
    pub(crate) fn signed(
        mut x: Projection<T>,
        mut y: Projection<T>,
        correlations: Vec<T>,
        objectives: Vec<T>,
    ) -> Self {
        for (mut x, mut y) in x.basis.column_iter_mut().zip(y.basis.column_iter_mut()) {
            if x[x.iamax()] < T::zero() {
                x.neg_mut();
                y.neg_mut();
            }
        }
        Self { x, y, correlations, objectives }
    }

    /// X's mean and weights. Its `transform` gives the scores of any samples of that view.
    pub fn x(&self) -> &Projection<T> {
        &self.x
    }

    /// The same for Y.
    pub fn y(&self) -> &Projection<T> {
        &self.y
    }

    /// The Pearson correlation of each pair's scores on the fitted samples.
    pub fn correlations(&self) -> &[T] {
        &self.correlations
    }

    /// What was maximised: the correlations, less what the ridge takes. With a ridge these are in
    /// order, and the plain correlations need not be.
    pub fn objectives(&self) -> &[T] {
        &self.objectives
    }
}
