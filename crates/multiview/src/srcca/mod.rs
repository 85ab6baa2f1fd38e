//! SRCCA: symmetrical robust canonical correlation analysis.
//!
//! Robust PCA cleans the images and their mirrors, and CCA with a ridge relates the two. An image's
//! features are its scores, stacked on its mirror's. `docs/algorithms.md` says why there has to be
//! a ridge, and why equal weights have a closed form.

mod view;

use cca::Cca;
use faceio::ImageSet;
use lowrank_core::{Observer, Report, check, unobserved};
use lowrank_linalg::{Projection, column_mean, join_columns, product, scale_rows, transposed};
use nalgebra::DMatrix;

use self::view::{Principal, View};
use crate::{Error, choose};

/// The ridges that are tried, as multiples of the mean non-zero variance.
const RIDGES: [f64; 8] = [0.0, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0];
/// For one image a class, where nothing can be held out.
const FALLBACK: (f64, usize) = (5.0, 100);

/// The weights of the sparse parts, as multiples of robust PCA's usual weight.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Weights {
    /// The same for the images and their mirrors. One robust PCA and a closed form are enough.
    Equal(f64),
    /// For the images, and for the mirrors. This runs the paper's steps one by one.
    Separate(f64, f64),
    /// The limit in which nothing is removed: plain CCA of the images and their mirrors.
    Infinite,
}

/// The settings of SRCCA. What is `None` is chosen by cross-validation on the training images.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Srcca {
    /// How much is left in the low-rank parts.
    pub weights: Weights,
    /// The ridge, as a multiple of the mean non-zero variance. In the closed form, 0 is the limit
    /// of a vanishing ridge: whitened principal directions.
    pub ridge: Option<f64>,
    /// The most pairs of directions.
    pub dims: Option<usize>,
}

impl Default for Srcca {
    fn default() -> Self {
        Self { weights: Weights::Equal(1.0), ridge: None, dims: None }
    }
}

/// A fitted [`Srcca`].
#[derive(Debug, Clone, PartialEq)]
pub struct SrccaModel {
    /// From an image's pixels to its features. In the closed form the mirror's scores equal the
    /// image's, and are left out.
    pub projection: Projection<f64>,
    /// The ridge that was used.
    pub ridge: f64,
    /// The pairs of directions that were used.
    pub dims: usize,
    /// How the robust PCA of the images ended.
    pub report: Option<Report>,
}

impl Srcca {
    /// Fits images. Their classes serve only to choose the ridge and the dimension.
    pub fn fit(&self, images: &ImageSet) -> Result<SrccaModel, Error> {
        self.fit_observed(images, unobserved)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each round of robust PCA and may cancel.
    pub fn fit_observed(
        &self,
        images: &ImageSet,
        mut observer: impl Observer,
    ) -> Result<SrccaModel, Error> {
        check::non_negative("the ridge", self.ridge.unwrap_or(0.0))?;
        check::count("the number of dimensions", self.dims.unwrap_or(1))?;
        let (weight, mirror_weight) = match self.weights {
            Weights::Equal(weight) => (Some(weight), None),
            Weights::Separate(weight, other) => (Some(weight), Some(other)),
            Weights::Infinite => (None, None),
        };
        let samples = images.pixels().map(f64::from);
        let view = View::cleaned(&samples, weight, &mut observer)?;
        let (ridge, dims) = self.choose(images, &samples, &view)?;
        let (basis, dims) = match mirror_weight {
            None => closed_form(&view, ridge, dims)?,
            Some(weight) => {
                let mirrors = images.mirrored().pixels().map(f64::from);
                let mirrors = View::cleaned(&mirrors, Some(weight), observer)?;
                correlate(&view, &mirrors, images.size().width(), ridge, dims)?
            }
        };
        let projection = Projection { mean: column_mean(&samples)?, basis };
        Ok(SrccaModel { projection, ridge, dims, report: view.report })
    }

    /// Robust PCA runs once, on all training images. Each fold refits only the closed form.
    fn choose(
        &self,
        images: &ImageSet,
        samples: &DMatrix<f64>,
        view: &View,
    ) -> Result<(f64, usize), Error> {
        let fallback = (self.ridge.unwrap_or(FALLBACK.0), self.dims.unwrap_or(FALLBACK.1));
        if self.ridge.is_some() && self.dims.is_some() {
            return Ok(fallback);
        }
        let usual = &RIDGES[usize::from(matches!(self.weights, Weights::Separate(..)))..];
        let ridges = self.ridge.as_ref().map_or(usual, std::slice::from_ref);
        let dims = choose::dims_to_try(self.dims);
        let raw = product(transposed(&view.basis), samples)?;
        let features = |train: &[usize]| {
            let principal =
                Principal::of(&view.coordinates.select_columns(train), dims[dims.len() - 1])?;
            let scores = product(transposed(&principal.directions), &raw)?;
            Ok(ridges
                .iter()
                .map(|&ridge| scale_rows(scores.clone(), &principal.gains(ridge)))
                .collect())
        };
        Ok(choose::best(&images.classes(), ridges, &dims, features)?.unwrap_or(fallback))
    }
}

/// The principal directions, each divided by the root of its variance plus the ridge.
fn closed_form(view: &View, ridge: f64, dims: usize) -> Result<(DMatrix<f64>, usize), Error> {
    let principal = Principal::of(&view.coordinates, dims)?;
    let gains = principal.gains(ridge);
    let directions = product(&view.basis, &principal.directions)?;
    Ok((lowrank_linalg::scale_columns(directions, gains.iter().copied()), gains.len()))
}

/// CCA of the two low-rank parts. Mirroring the mirrors' weights lets both apply to an image.
fn correlate(
    images: &View,
    mirrors: &View,
    width: usize,
    ridge: f64,
    dims: usize,
) -> Result<(DMatrix<f64>, usize), Error> {
    let model = Cca { components: None, ridge }.fit(&images.coordinates, &mirrors.coordinates)?;
    let dims = dims.min(model.correlations().len());
    let direct = product(&images.basis, model.x().basis.columns(0, dims))?;
    let mut mirrored = product(&mirrors.basis, model.y().basis.columns(0, dims))?;
    mirrored.as_mut_slice().chunks_exact_mut(width).for_each(<[f64]>::reverse);
    Ok((join_columns(&[direct.as_view(), mirrored.as_view()])?, dims))
}
