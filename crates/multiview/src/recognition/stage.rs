use std::borrow::Cow;

use dict_learn::{Coder, Lasso};
use facefeat::{Layout, Texture, despeckle};
use faceio::{Image, ImageSet};
use lowrank_core::{Real, check};
use lowrank_linalg::{
    Projection, centred, product, transposed, unit_columns, upper_triangle, zeros,
};
use nalgebra::DMatrix;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::stored;
use super::vectors::Columns;
use crate::Error;

/// One step from pixels towards features.
///
/// A model file holds a stage's position in this list, so a new one goes at the end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stage {
    /// Scales each sample to unit norm.
    UnitNorm,
    /// Subtracts a mean and projects.
    Project(#[serde(with = "stored::projection")] Projection<f32>),
    /// Despeckles the image, and describes it by [`facefeat::Layout`].
    Layout,
    /// Despeckles the image, and describes it by [`facefeat::Texture`].
    Texture,
    /// Takes both halves of each strip through that strip's upper triangular map, and then to unit norm.
    WhitenHalves(#[serde(with = "stored::projections")] Vec<Projection<f32>>),
    /// Subtracts from each sample the mean of its own entries.
    RemoveOwnMean,
    /// Replaces each sample by its sparse code.
    Code {
        /// An atom in each column.
        #[serde(with = "stored::matrix")]
        dictionary: DMatrix<f32>,
        /// As in [`Lasso`].
        weight: f64,
        /// As in [`Lasso`].
        ridge: f64,
    },
    /// Reads feature vectors. A fit puts this first when it is given [`Vectors`](crate::Vectors).
    Vectors(Columns),
}

impl Stage {
    /// `samples` is what the earlier stages have made of `images`.
    pub(crate) fn apply(
        &self,
        samples: Cow<'_, DMatrix<f32>>,
        images: &ImageSet,
    ) -> Result<DMatrix<f32>, Error> {
        Ok(match self {
            Self::UnitNorm => unit_columns(samples.into_owned()),
            Self::Project(projection) => projection.transform(&*samples)?,
            Self::Layout => {
                let layout = Layout::new(images.size());
                describe_despeckled(images, layout.feature_count(), |image| layout.describe(image))
            }
            Self::Texture => {
                let texture = Texture::new(images.size());
                describe_despeckled(images, texture.feature_count(), |image| {
                    texture.describe(image)
                })
            }
            Self::Vectors(columns) => columns.scaled(samples.into_owned())?,
            Self::RemoveOwnMean => without_own_means(samples.into_owned()),
            &Self::Code { ref dictionary, weight, ridge } => Lasso { ridge, ..Lasso::new(weight) }
                .code(&dictionary.map(f64::from), &samples.map(f64::from))?
                .to_dense()
                .cast(),
            Self::WhitenHalves(whitenings) => whiten_halves(samples.into_owned(), whitenings)?,
        })
    }
}

fn describe_despeckled(
    images: &ImageSet,
    length: usize,
    describe: impl Fn(&Image) -> Vec<f32> + Sync,
) -> DMatrix<f32> {
    let positions: Vec<usize> = (0..images.len()).collect();
    describe_each(&positions, length, |&at| Some(describe(&despeckle(images.image(at)?))))
}

/// A column of this `length` for each item, made in parallel.
pub(crate) fn describe_each<I: Sync>(
    items: &[I],
    length: usize,
    describe: impl Fn(&I) -> Option<Vec<f32>> + Sync,
) -> DMatrix<f32> {
    let mut features = zeros(length, items.len());
    features.as_mut_slice().par_chunks_exact_mut(length).zip(items).for_each(|(column, item)| {
        describe(item).iter().for_each(|found| column.copy_from_slice(found));
    });
    features
}

fn whiten_halves(
    mut samples: DMatrix<f32>,
    whitenings: &[Projection<f32>],
) -> Result<DMatrix<f32>, Error> {
    let expected = whitenings.iter().map(|whitening| 2 * whitening.mean.len()).sum();
    check::size("the length of a sample", expected, samples.nrows())?;
    let mut first = 0;
    for Projection { mean, basis } in whitenings.iter().flat_map(|both| [both, both]) {
        check::size("a whitening's column count", mean.len(), basis.ncols())?;
        let half = centred(samples.rows(first, mean.len()), mean)?;
        let white = unit_columns(product(transposed(upper_triangle(basis)), &half)?);
        for (mut sample, white) in samples.column_iter_mut().zip(white.column_iter()) {
            sample.as_mut_slice()[first..first + mean.len()].copy_from_slice(white.as_slice());
        }
        first += mean.len();
    }
    Ok(samples)
}

/// Each sample less the mean of its own entries.
pub(crate) fn without_own_means<T: Real>(mut samples: DMatrix<T>) -> DMatrix<T> {
    samples.column_iter_mut().for_each(|mut sample| sample.add_scalar_mut(-sample.mean()));
    samples
}
