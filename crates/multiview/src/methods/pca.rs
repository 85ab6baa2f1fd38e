use faceio::ImageSet;
use subspace::Pca;

use super::{DIMS, unit_samples};
use crate::{Context, Error, Learned, Method, Needs, Stage};

pub const PLAIN: Method = Method {
    name: "pca",
    title: "PCA",
    about: "principal components (eigenfaces)",
    needs: Needs::NOTHING,
    learn: plain,
};

fn plain(train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let projection = Pca { dims: context.dims.unwrap_or(DIMS) }.fit(&unit_samples(train))?;
    Ok(Learned {
        summary: format!("{} dimensions", projection.basis.ncols()),
        stages: vec![Stage::UnitLength, Stage::Project(projection.cast())],
        ..Learned::default()
    })
}
