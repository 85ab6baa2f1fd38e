use facefeat::{Layout, Warp, despeckle};
use faceio::ImageSet;
use lowrank_linalg::join_columns;
use rayon::prelude::*;
use subspace::Wccn;

use crate::recognition::{Matcher, describe_each};
use crate::sampling::{evenly, sample_of};
use crate::settings::{Field, Numbers, Settings, Tunable};
use crate::{Context, Error, Learned, Memory, Method, Needs, Reads, Stage};

pub const METHOD: Method = Method {
    name: "layout",
    title: "Layout",
    about: "Gabor features, whitened and matched strip by strip: for faces and objects",
    needs: Needs {
        reads: Reads::Pixels,
        takes_dims: false,
        memory: Memory {
            copies: 0,
            squares: 0,
            pairs: 0,
            per_image: 6000,
            most_images: BUDGET,
            features: Some(6000),
        },
        settings: Settings(|| Box::new(USUAL)),
        ..Needs::NOTHING
    },
    learn,
};

/// The most images, warped or not, that the whitening learns from. This bounds its memory.
const BUDGET: usize = 3000;
const USUAL: Training = Training { whitening: Wccn { ridge: 0.3 }, turn: 0.15, zoom: 0.06 };

/// Warped copies show what may vary within a class, where the training images are too few to.
struct Training {
    whitening: Wccn,
    turn: f64,
    zoom: f64,
}

impl Tunable for Training {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let mut fields = self.whitening.fields();
        fields.extend([
            Field::number(
                "turn",
                &mut self.turn,
                Numbers::Share,
                "how far the training copies are turned",
            ),
            Field::number(
                "zoom",
                &mut self.zoom,
                Numbers::Share,
                "how far they are zoomed in and out",
            ),
        ]);
        fields
    }
}

fn learn(train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let Training { whitening, turn, zoom } = context.tune(USUAL)?;
    let warps = [(turn, 0.0), (-turn, 0.0), (0.0, zoom), (0.0, -zoom)].map(|(turn, zoom)| Warp {
        turn: turn as f32,
        zoom: zoom as f32,
        ..Warp::NONE
    });
    let (layout, classes) = (Layout::new(train.size()), train.classes());
    let originals = sample_of(&classes, BUDGET);
    let copies: Vec<_> =
        warps.iter().flat_map(|&warp| originals.iter().map(move |&at| (at, warp))).collect();
    let mut chosen: Vec<_> = originals.iter().map(|&at| (at, Warp::NONE)).collect();
    chosen.extend(evenly(&copies, BUDGET - originals.len()));

    let features = describe_each(&chosen, layout.feature_count(), |&(at, warp)| {
        Some(layout.describe(&warp.apply(&despeckle(train.image(at)?).resized(layout.size()))))
    });
    let labels: Vec<usize> = chosen.iter().map(|&(at, _)| classes.ids[at]).collect();
    let (halves, labels) = (layout.half_lengths(), labels.repeat(2));
    let whiten = |strip: usize| {
        let (first, half) = (2 * halves[..strip].iter().sum::<usize>(), halves[strip]);
        let samples =
            join_columns(&[features.rows(first, half), features.rows(first + half, half)])?;
        Ok(whitening.fit(&samples, &labels)?)
    };
    let whitenings = (0..halves.len()).into_par_iter().map(whiten).collect::<Result<_, Error>>()?;
    Ok(Learned {
        stages: vec![Stage::Layout, Stage::WhitenHalves(whitenings)],
        summary: format!("{} features in {} strips", layout.feature_count(), halves.len()),
        matcher: Matcher::Strips(halves),
        ..Learned::default()
    })
}
