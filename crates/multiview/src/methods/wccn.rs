use faceio::ImageSet;
use lowrank_linalg::{Projection, product};
use subspace::{Pca, Wccn};

use super::PCA;
use crate::settings::Settings;
use crate::{Context, Error, Learned, Method, Needs, Stage};

pub const METHOD: Method = Method {
    name: "wccn",
    title: "WCCN",
    about: "principal components, whitened by what varies within a class",
    needs: Needs { settings: Settings(|| Box::new(USUAL)), ..Needs::NOTHING },
    learn,
};

const USUAL: (Pca, Wccn) = (PCA, Wccn { ridge: 0.3 });

/// Samples keep their lengths, which in a short feature vector may be what tells classes apart.
fn learn(train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let ((pca, wccn), samples) = (context.tune(USUAL)?, train.pixels().map(f64::from));
    let principal = pca.fit(&samples)?;
    let whitening = wccn.fit(&principal.transform(&samples)?, &train.classes().ids)?;
    let basis = product(&principal.basis, &whitening.basis)?;
    Ok(Learned {
        summary: format!("{} dimensions", basis.ncols()),
        stages: vec![Stage::Project(Projection { basis, ..principal }.cast())],
        ..Learned::default()
    })
}
