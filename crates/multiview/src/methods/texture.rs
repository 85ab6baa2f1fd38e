use std::borrow::Cow;

use faceio::ImageSet;
use lowrank_linalg::{Projection, column_mean, product};
use nalgebra::DMatrix;
use subspace::{Pca, Wccn};

use crate::sampling::sample_of;
use crate::{Context, Error, Learned, Memory, Method, Needs, Stage};

pub const METHOD: Method = Method {
    name: "texture",
    title: "Texture",
    about: "quantiles of Gabor bands and spots, whitened: for surfaces and their defects",
    needs: Needs {
        takes_dims: false,
        memory: Memory {
            copies: 2,
            squares: 0,
            pairs: 0,
            per_image: 1000,
            most_images: BUDGET,
            features: Some(600),
        },
        ..Needs::NOTHING
    },
    learn,
};

/// The most images that it learns from.
const BUDGET: usize = 3000;
const WHITENING: Wccn = Wccn { ridge: 0.2 };
/// Directions that separate no trained classes keep this weight, for classes enrolled later.
const OTHER_DIRECTIONS: f32 = 0.3;

fn learn(train: &ImageSet, _: &Context<'_>) -> Result<Learned, Error> {
    let chosen = train.select(&sample_of(&train.classes(), BUDGET));
    let images = chosen.chain(&chosen.mirrored());
    let (features, classes) =
        (Stage::Texture.apply(Cow::Borrowed(images.pixels()), &images)?, images.classes());
    let whitening = WHITENING.fit(&features, &classes.ids)?;

    let white = whitening.transform(&features)?;
    let means =
        classes.members().into_iter().map(|class| column_mean(&white.select_columns(&class)));
    let means = DMatrix::from_columns(&means.collect::<Result<Vec<_>, _>>()?);
    let between = Pca { dims: means.ncols() - 1 }.fit(&means)?.basis;
    let along_between = product(&product(&whitening.basis, &between)?, &between.transpose())?;
    let basis = &whitening.basis * OTHER_DIRECTIONS + along_between * (1.0 - OTHER_DIRECTIONS);
    Ok(Learned {
        stages: vec![
            Stage::Texture,
            Stage::Project(Projection { basis, ..whitening }),
            Stage::UnitNorm,
        ],
        summary: format!("{} features, {} discriminants", features.nrows(), between.ncols()),
        enrolls_mirrors: true,
        ..Learned::default()
    })
}
