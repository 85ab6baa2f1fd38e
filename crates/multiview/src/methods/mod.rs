//! The one list of methods, which the command and the tables both read.

mod cslrjsr;
mod pca;

use faceio::ImageSet;
use lowrank_linalg::unit_columns;
use nalgebra::DMatrix;

pub use self::cslrjsr::learn_cslrjsr;
use crate::Method;

/// Every method.
pub static ALL: &[Method] = &[cslrjsr::PAPER, cslrjsr::QUICK, pca::PLAIN];

/// The dimensions that the methods of the CSLRJSR paper's table project to.
const DIMS: usize = 200;

/// The images at unit length, which is the input of every method in that table.
fn unit_samples(images: &ImageSet) -> DMatrix<f64> {
    unit_columns(images.pixels().map(f64::from))
}

/// Those samples, view by view.
fn unit_views(images: &ImageSet) -> Vec<DMatrix<f64>> {
    images.views().members().iter().map(|view| unit_samples(&images.select(view))).collect()
}
