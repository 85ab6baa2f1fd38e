use lowrank_core::{Error, Input, Real};
use nalgebra::DMatrixView;

use crate::Codes;

/// A way to explain samples by a few atoms. Any coder goes with any learner.
///
/// The coders here take atoms of any norm, which may repeat or be zero. A limit on the atoms of
/// a code may exceed their number.
///
/// A box or a reference of a coder is a coder. Rust does not call a generic method on a `&dyn Coder`,
/// so for one of those write `Coder::code(&coder, dictionary, samples)`.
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
    #[doc(alias("transform", "sparse_encode"))]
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

macro_rules! forward_through {
    ($pointer:ty) => {
        impl<T: Real, C: Coder<T> + ?Sized> Coder<T> for $pointer {
            fn encode(
                &self,
                dictionary: DMatrixView<'_, T>,
                samples: DMatrixView<'_, T>,
                observed: Option<DMatrixView<'_, bool>>,
            ) -> Result<Codes<T>, Error> {
                C::encode(self, dictionary, samples, observed)
            }

            fn penalty(&self, codes: &Codes<T>) -> f64 {
                C::penalty(self, codes)
            }

            fn group_size(&self) -> usize {
                C::group_size(self)
            }
        }
    };
}

forward_through!(&C);
forward_through!(Box<C>);
