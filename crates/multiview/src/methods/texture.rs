use std::borrow::Cow;

use faceio::ImageSet;
use lowrank_linalg::{Projection, column_mean, product};
use nalgebra::DMatrix;
use subspace::{Pca, Wccn};

use crate::sampling::sample_of;
use crate::settings::{Field, Numbers, Settings, Tunable};
use crate::{Context, Error, Learned, Memory, Method, Needs, Reads, Stage};

pub const METHOD: Method = Method {
    name: "texture",
    title: "Texture",
    about: "quantiles of Gabor bands and spots, whitened: for surfaces and their defects",
    needs: Needs {
        reads: Reads::Pixels,
        takes_dims: false,
        memory: Memory {
            copies: 2,
            squares: 0,
            pairs: 0,
            per_image: 1000,
            most_images: BUDGET,
            features: Some(600),
        },
        settings: Settings(|| Box::new(USUAL)),
        ..Needs::NOTHING
    },
    learn,
};

/// The most images that it learns from.
const BUDGET: usize = 3000;
/// Directions that separate no trained classes keep some weight, for classes enrolled later.
const USUAL: Training = Training { wccn: Wccn { ridge: 0.2 }, other_weight: 0.3 };

struct Training {
    wccn: Wccn,
    other_weight: f64,
}

impl Tunable for Training {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let meaning = "the weight of the directions that separate no trained classes";
        let mut fields = self.wccn.fields();
        fields.push(Field::number("other_weight", &mut self.other_weight, Numbers::Share, meaning));
        fields
    }
}

fn learn(train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let Training { wccn, other_weight } = context.tune(USUAL)?;
    let others = other_weight as f32;
    let chosen = train.select(&sample_of(&train.classes(), BUDGET));
    let images = chosen.chain(&chosen.mirrored());
    let (features, classes) =
        (Stage::Texture.apply(Cow::Borrowed(images.pixels()), &images)?, images.classes());
    let whitening = wccn.fit(&features, &classes.ids)?;

    let white = whitening.transform(&features)?;
    let means =
        classes.members().into_iter().map(|class| column_mean(&white.select_columns(&class)));
    let means = DMatrix::from_columns(&means.collect::<Result<Vec<_>, _>>()?);
    let between = Pca { dims: means.ncols() - 1 }.fit(&means)?.basis;
    let along_between = product(&product(&whitening.basis, &between)?, &between.transpose())?;
    let basis = &whitening.basis * others + along_between * (1.0 - others);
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
