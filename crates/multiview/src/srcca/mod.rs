//! SRCCA: symmetrical robust canonical correlation analysis.
//!
//! Robust PCA cleans the images and their mirrors, and CCA with a ridge relates the two. An image's
//! features are its scores, stacked on its mirror's. `docs/algorithms.md` says why there has to be
//! a ridge, and why equal weights have a closed form.

mod mirror;
mod view;

use cca::Cca;
use lowrank_core::{
    Error, Input, Observer, Place, Real, Report, Run, Stopping, check, memory, unobserved,
};
use lowrank_linalg::{
    Projection, column_mean, converted, join_columns, magnitude, product, scale_columns,
    scale_rows, transposed,
};
use nalgebra::DMatrix;

pub use self::mirror::{Mirror, Mirrored};
use self::view::View;
use crate::choose;

/// The ridges that are tried, as multiples of the mean non-zero variance.
const RIDGES: [f64; 8] = [0.0, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0];
/// For one image a class, where nothing can be held out.
const FALLBACK: (f64, usize) = (5.0, 100);

/// λ, the weights of the sparse parts, as multiples of robust PCA's usual weight.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "lambda")]
#[non_exhaustive]
pub enum Weights {
    /// The same for the images and their mirrors. One robust PCA and a closed form are enough.
    Equal(f64),
    /// For the images, and for the mirrors. This runs the paper's steps one by one.
    Separate(f64, f64),
    /// The limit in which nothing is removed: plain CCA of the images and their mirrors.
    Infinite,
}

/// The settings of SRCCA. What is `None` is chosen by cross-validation on the training images.
///
/// Only robust PCA iterates, so the report is that of [`rpca::Pcp`] on the images, and the rest is
/// solved exactly. It accepts `f32` and `f64`, and works in `f64` for both.
///
/// ```
/// use multiview::srcca::{Mirror, Mirrored, Srcca, Weights};
/// use nalgebra::DMatrix;
///
/// // Twelve images of three classes, each with 5 rows of 4 pixels.
/// let images = DMatrix::from_fn(20, 12, |pixel, at| ((pixel * (at + 1)) as f32).sin());
/// let labels = [0, 1, 2].repeat(4);
/// let settings = Srcca { weights: Weights::Equal(2.0), ridge: Some(1.0), dims: Some(3) };
/// let model = settings.fit(Mirrored::new(&images, Mirror::RowsOf(4), &labels))?;
/// assert_eq!(model.transform(&images)?.shape(), (3, 12));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Srcca {
    /// How much is left in the low-rank parts.
    pub weights: Weights,
    /// κ, the ridge, as a multiple of the mean non-zero variance. In the closed form, 0 is the limit
    /// of a vanishing ridge: whitened principal directions.
    pub ridge: Option<f64>,
    /// d, the most pairs of directions.
    #[doc(alias = "n_components")]
    pub dims: Option<usize>,
}

impl Default for Srcca {
    fn default() -> Self {
        Self { weights: Weights::Equal(1.0), ridge: None, dims: None }
    }
}

/// A fitted [`Srcca`].
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SrccaModel<T: Real = f64> {
    /// From an image's pixels to its features. In the closed form the mirror's scores equal the
    /// image's, and are left out.
    pub projection: Projection<T>,
    /// The ridge that was used.
    pub ridge: f64,
    /// The pairs of directions that were used.
    pub dims: usize,
    /// How the robust PCA of the images ended.
    pub report: Option<Report>,
}

impl<T: Real> SrccaModel<T> {
    /// The features of each sample.
    pub fn transform<'a>(&self, samples: impl Into<Input<'a, T>>) -> Result<DMatrix<T>, Error> {
        self.projection.transform(samples)
    }
}

impl Srcca {
    /// Fits [`Mirrored`] samples, or an `ImageSet`. The classes serve only to choose the ridge and
    /// the dimension.
    pub fn fit<'a, T: Real>(
        &self,
        training: impl Into<Mirrored<'a, T>>,
    ) -> Result<SrccaModel<T>, Error> {
        Ok(self.run(training, unobserved)?.converged()?)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each round of robust PCA and may cancel. The
    /// later steps need a finished robust PCA, so an unfinished one is an error here too.
    pub fn run<'a, T: Real>(
        &self,
        training: impl Into<Mirrored<'a, T>>,
        mut observer: impl Observer,
    ) -> Result<Run<SrccaModel<T>>, Error> {
        let Mirrored { samples, mirror, labels } = training.into();
        check::data("the samples", samples.view())?;
        check::size("the number of labels", samples.view().ncols(), labels.len())?;
        let permutation = mirror.permutation(samples.view().nrows())?;
        // The samples, their mirrors, and the factors of both.
        memory::check::<f64>(samples.view().len().saturating_mul(5))?;
        let run = self.solve(converted(samples), &permutation, &labels, &mut observer)?;
        run.try_map(|SrccaModel { projection, ridge, dims, report }| {
            let projection = projection.cast();
            match check::all_finite(projection.basis.as_slice()) {
                true => Ok(SrccaModel { projection, ridge, dims, report }),
                false => Err(Error::OutOfRange(Place::View(0))),
            }
        })
    }

    fn solve(
        &self,
        mut samples: DMatrix<f64>,
        permutation: &[usize],
        labels: &[usize],
        observer: &mut dyn Observer,
    ) -> Result<Run<SrccaModel>, Error> {
        check::non_negative("the ridge", self.ridge.unwrap_or(0.0))?;
        check::count("the number of dimensions", self.dims.unwrap_or(1))?;
        let (weight, mirror_weight) = match self.weights {
            Weights::Equal(weight) => (Some(weight), None),
            Weights::Separate(weight, other) => (Some(weight), Some(other)),
            Weights::Infinite => (None, None),
        };
        // The variances are squares, which must neither overflow nor vanish.
        let unit = magnitude(samples.as_view());
        samples /= unit;

        let view = View::cleaned(&samples, weight, observer)?;
        let (ridge, dims) = self.choose(&samples, labels, &view)?;
        let (basis, dims) = match mirror_weight {
            None => closed_form(&view, ridge, dims)?,
            Some(weight) => {
                let mirrors = samples.select_rows(permutation);
                let mirrors = View::cleaned(&mirrors, Some(weight), observer)?;
                correlate(&view, &mirrors, permutation, ridge, dims)?
            }
        };
        let mean = view.origin(column_mean(&samples)?)? * unit;
        let projection = Projection { mean, basis: basis / unit };
        let mut model = SrccaModel { projection, ridge, dims, report: view.report };
        match &mut model.report {
            Some(report) => {
                report.objective *= unit;
                let report = *report;
                Ok(Run::new(model, report))
            }
            None => Ok(Run::new(model, Stopping::closed_form(0.0, observer)?)),
        }
    }

    /// Robust PCA runs once, on all training images. Each fold refits only the closed form.
    fn choose(
        &self,
        samples: &DMatrix<f64>,
        labels: &[usize],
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
                view.principal(&view.coordinates.select_columns(train), dims[dims.len() - 1])?;
            let scores = product(transposed(&principal.directions), &raw)?;
            Ok(ridges
                .iter()
                .map(|&ridge| scale_rows(scores.clone(), &principal.gains(ridge)))
                .collect())
        };
        // Whitening is harmless at the whole rank and ruinous just below it. A fold has a lower
        // rank, so it is given the same share of its directions, not the same number.
        let rank = |samples: usize| view.basis.ncols().min(samples - 1).max(1) as f64;
        let share = |samples| rank(samples) / rank(labels.len());
        Ok(choose::best(labels, ridges, &dims, share, features)?.unwrap_or(fallback))
    }
}

/// The principal directions, each divided by the root of its variance plus the ridge.
fn closed_form(view: &View, ridge: f64, dims: usize) -> Result<(DMatrix<f64>, usize), Error> {
    let principal = view.principal(&view.coordinates, dims)?;
    let gains = principal.gains(ridge);
    let directions = product(&view.basis, &principal.directions)?;
    Ok((scale_columns(directions, gains.iter().copied()), gains.len()))
}

/// CCA of the two low-rank parts. Mirroring the mirrors' weights lets both apply to an image.
fn correlate(
    images: &View,
    mirrors: &View,
    permutation: &[usize],
    ridge: f64,
    dims: usize,
) -> Result<(DMatrix<f64>, usize), Error> {
    let model = Cca { components: None, ridge, standardise: false }
        .fit(&images.coordinates, &mirrors.coordinates)?;
    let dims = dims.min(model.correlations().len());
    let direct = product(&images.basis, model.x().basis.columns(0, dims))?;
    let of_mirrors = product(&mirrors.basis, model.y().basis.columns(0, dims))?;
    let mut mirrored = of_mirrors.clone();
    for (from, &to) in permutation.iter().enumerate() {
        (0..dims).for_each(|column| mirrored[(to, column)] = of_mirrors[(from, column)]);
    }
    Ok((join_columns(&[direct.as_view(), mirrored.as_view()])?, dims))
}
