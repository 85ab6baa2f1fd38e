//! The one list of methods, which the command and the tables both read.

mod auto;
mod coupled;
mod cslrjsr;
mod layout;
mod lda_lpp;
mod low_rank;
mod mvda;
mod pca;
mod rpca;
mod sparse;
mod srcca;
mod texture;

use faceio::ImageSet;
use lowrank_linalg::unit_columns;
use nalgebra::DMatrix;

pub use self::cslrjsr::learn_cslrjsr;
pub use self::lda_lpp::learn_lda;
use crate::{Context, Error, Learned, Method, Stage};

/// Every method.
pub static ALL: &[Method] = &[
    auto::METHOD,
    layout::METHOD,
    texture::METHOD,
    cslrjsr::PAPER,
    cslrjsr::QUICK,
    srcca::ROBUST,
    srcca::WITH_MIRRORS,
    srcca::PLAIN,
    rpca::METHOD,
    pca::RAW,
    pca::PLAIN,
    pca::WHITENED,
    lda_lpp::LDA,
    lda_lpp::LPP,
    mvda::METHOD,
    low_rank::LRR,
    low_rank::SRRS,
    low_rank::LRCS,
    low_rank::CLRS,
    coupled::SCDL,
    coupled::CDL,
    coupled::GCDL1,
    coupled::GCDL2,
    sparse::SRC,
    sparse::SMBR,
];

/// The dimensions that the methods of the CSLRJSR paper's table project to.
const DIMS: usize = 200;

/// The images at unit length, which is the input of every method in that table.
fn unit_samples(images: &ImageSet) -> DMatrix<f64> {
    unit_columns(images.pixels().map(f64::from))
}

/// The images at unit length, view by view, for a solver that is called directly.
pub fn unit_views(images: &ImageSet) -> Vec<DMatrix<f64>> {
    images.views().members().iter().map(|view| unit_samples(&images.select(view))).collect()
}

/// Their class numbers.
fn labels_by_view(images: &ImageSet) -> Vec<Vec<usize>> {
    let classes = images.classes().ids;
    images
        .views()
        .members()
        .iter()
        .map(|view| view.iter().map(|&at| classes[at]).collect())
        .collect()
}

/// Runs `learn` behind a stage that scales each image to unit length.
fn at_unit_length(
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
    learned.stages.insert(0, Stage::UnitLength);
    Ok(learned)
}
