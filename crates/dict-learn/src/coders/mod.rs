//! Sparse coders.

mod active_set;
mod atoms;
mod batches;
mod descent;
mod lasso;
mod omp;
mod path;
mod rows;

use lowrank_core::{Input, Real};
use nalgebra::DMatrixView;

pub use self::descent::Descent;
pub use self::lasso::{Lasso, Signs};
pub use self::omp::{Omp, Selection};
use crate::{Codes, Error};

/// A way to explain samples by a few atoms. Any coder goes with any learner.
///
/// The coders here take atoms of any length, which may repeat or be zero. A limit on the atoms of
/// a code may exceed their number.
pub trait Coder<T: Real>: Sync {
    /// Codes the samples. Where there is a mask, only the `observed` entries may be read.
    fn encode(
        &self,
        dictionary: DMatrixView<'_, T>,
        samples: DMatrixView<'_, T>,
        observed: Option<DMatrixView<'_, bool>>,
    ) -> Result<Codes<T>, Error>;

    /// What the coder adds to `|X - D A|^2 / 2`.
    fn penalty(&self, _codes: &Codes<T>) -> f64 {
        0.0
    }

    /// How many consecutive samples are coded together. A learner keeps them together.
    fn group_size(&self) -> usize {
        1
    }

    /// The codes of samples that are columns.
    fn code<'d, 's>(
        &self,
        dictionary: impl Into<Input<'d, T>>,
        samples: impl Into<Input<'s, T>>,
    ) -> Result<Codes<T>, Error>
    where
        Self: Sized,
    {
        self.encode(dictionary.into().view(), samples.into().view(), None)
    }

    /// The codes that explain the `observed` entries. The others are never read, and may be NaN.
    fn code_masked<'d, 's, 'm>(
        &self,
        dictionary: impl Into<Input<'d, T>>,
        samples: impl Into<Input<'s, T>>,
        observed: impl Into<Input<'m, bool>>,
    ) -> Result<Codes<T>, Error>
    where
        Self: Sized,
    {
        self.encode(dictionary.into().view(), samples.into().view(), Some(observed.into().view()))
    }
}
