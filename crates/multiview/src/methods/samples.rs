//! The input that most methods share.

use faceio::ImageSet;
use lowrank_linalg::unit_columns;
use nalgebra::DMatrix;
use subspace::Pca;

use crate::{Context, Error, Learned, Stage};

/// With the dimensions that the methods of the CSLRJSR paper's table project to.
pub(super) const PCA: Pca = Pca { dims: 200 };

/// The images at unit norm, which is the input of every method in that table.
pub(super) fn unit_samples(images: &ImageSet) -> DMatrix<f64> {
    unit_columns(images.pixels().map(f64::from))
}

/// The images at unit norm, view by view, for a solver that is called directly.
pub fn unit_views(images: &ImageSet) -> Vec<DMatrix<f64>> {
    images.views().members().iter().map(|view| unit_samples(&images.select(view))).collect()
}

/// Their class numbers.
pub(super) fn labels_by_view(images: &ImageSet) -> Vec<Vec<usize>> {
    let classes = images.classes().ids;
    images
        .views()
        .members()
        .iter()
        .map(|view| view.iter().map(|&at| classes[at]).collect())
        .collect()
}

/// Runs `learn` behind a stage that scales each image to unit norm.
pub(super) fn at_unit_norm(
    learn: fn(&ImageSet, &Context<'_>) -> Result<Learned, Error>,
    train: &ImageSet,
    context: &Context<'_>,
) -> Result<Learned, Error> {
    let mut scaled = train.clone();
    let unit = unit_columns(train.pixels().clone());
    scaled
        .images_mut()
        .zip(unit.column_iter())
        .for_each(|(image, unit)| image.copy_from_slice(unit.as_slice()));
    let mut learned = learn(&scaled, context)?;
    learned.stages.insert(0, Stage::UnitNorm);
    Ok(learned)
}
