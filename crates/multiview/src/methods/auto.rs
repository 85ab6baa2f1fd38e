use eval::Split;
use faceio::ImageSet;

use super::{layout, lda_lpp, pca, texture, wccn};
use crate::sampling::sample_of;
use crate::settings::{Field, Numbers, Settings, Tunable};
use crate::{Context, Error, Learned, Memory, Method, Needs, Reads, Trial};

pub const METHOD: Method = Method {
    name: "auto",
    title: "auto",
    about: "layout or texture, by cross-validation. For feature vectors: wccn, raw or lda",
    needs: Needs {
        memory: Memory {
            copies: texture::METHOD.needs.memory.copies,
            ..layout::METHOD.needs.memory
        },
        reads: Reads::Values,
        settings: Settings(|| Box::new(USUAL)),
        ..layout::METHOD.needs
    },
    learn,
};

/// The first serves for one image a class.
static FOR_IMAGES: &[Method] = &[layout::METHOD, texture::METHOD];
static FOR_VECTORS: &[Method] = &[wccn::METHOD, pca::RAW, lda_lpp::LDA];
/// The candidates differ widely, so few images are enough. The lead keeps chance from deciding.
const USUAL: Contest = Contest { images: 240, folds: 2, lead: 3.0 };

struct Contest {
    images: usize,
    folds: usize,
    lead: f64,
}

impl Tunable for Contest {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let lead = "the percentage points by which a later candidate has to lead";
        vec![
            Field::count("images", &mut self.images, "the most images that the choice is made on")
                .at_least(16),
            Field::count("folds", &mut self.folds, "the folds of its cross-validation").at_least(2),
            Field::number("lead", &mut self.lead, Numbers::NON_NEGATIVE, lead),
        ]
    }
}

fn learn(train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let Contest { images, folds, lead } = context.tune(USUAL)?;
    let (candidates, noun) =
        context.vectors.map_or((FOR_IMAGES, "image"), |_| (FOR_VECTORS, "object"));
    // Feature vectors have been scaled already.
    let context = &Context { settings: &[], dims: None, vectors: None, ..*context };
    let sample = train.select(&sample_of(&train.classes(), images));
    let trial = |Split { train, test }| Trial {
        train: sample.select(&train),
        gallery: None,
        probes: sample.select(&test),
    };
    let trials: Vec<Trial> =
        eval::folds(&sample.classes().members(), folds).into_iter().map(trial).collect();

    let (mut best, mut scores) = ((&candidates[0], f64::NEG_INFINITY), Vec::new());
    for candidate in candidates.iter().filter(|_| !trials.is_empty()) {
        let accuracy = cross_validate(candidate, &trials, context)?;
        scores.push(format!("{} {accuracy:.1}%", candidate.name));
        if accuracy > best.1 + lead {
            best = (candidate, accuracy);
        }
    }
    let reason = match scores.is_empty() {
        true => format!("the fallback for one {noun} a class"),
        false => format!(
            "by cross-validation on {} training {noun}s: {}",
            sample.len(),
            scores.join(", ")
        ),
    };
    Ok(Learned {
        summary: format!("chose {}, {reason}", best.0.name),
        chosen: Some(best.0),
        ..(best.0.learn)(train, context)?
    })
}

fn cross_validate(method: &Method, trials: &[Trial], context: &Context<'_>) -> Result<f64, Error> {
    let (mut right, mut probes) = (0.0, 0.0);
    for trial in trials {
        let accuracy = match trial.run(method, context) {
            // Its features do not tell these classes apart at all.
            Err(Error::Numerical(error)) if error.is_degenerate_data() => 0.0,
            Err(Error::Misfit { .. }) => 0.0,
            outcome => outcome?.accuracy,
        };
        right += accuracy * trial.probes.len() as f64;
        probes += trial.probes.len() as f64;
    }
    Ok(right / probes)
}
