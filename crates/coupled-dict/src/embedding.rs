use dict_learn::{Coder, Lasso};
use lowrank_core::{Error, Input, Place, Real, Run, check};
use lowrank_linalg::{converted, product};
use nalgebra::DMatrix;

/// One view's way into the common space: `x -> map * lasso(x, dictionary)`.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Embedding<T: Real = f64> {
    /// An atom in each column.
    pub dictionary: DMatrix<T>,
    /// How samples are coded.
    pub coder: Lasso,
    /// From codes to the common space.
    pub map: DMatrix<T>,
}

impl<T: Real> Embedding<T> {
    /// The common features of samples from this view.
    #[doc(alias = "embed")]
    pub fn transform<'a>(&self, samples: impl Into<Input<'a, T>>) -> Result<DMatrix<T>, Error> {
        product(&self.map, &self.coder.code(&self.dictionary, samples)?.to_dense())
    }
}

/// The solvers' answer in the caller's precision.
pub(crate) fn cast<T: Real>(run: Run<[Embedding; 2]>) -> Result<Run<[Embedding<T>; 2]>, Error> {
    let cast = |view, Embedding { dictionary, coder, map }: Embedding| {
        let (dictionary, map) = (converted(dictionary), converted(map));
        match check::all_finite(map.as_slice()) {
            true => Ok(Embedding { dictionary, coder, map }),
            false => Err(Error::OutOfRange(Place::View(view))),
        }
    };
    run.try_map(|[first, second]| Ok([cast(0, first)?, cast(1, second)?]))
}
