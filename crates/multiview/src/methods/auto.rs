use eval::Split;
use faceio::ImageSet;

use super::{layout, texture};
use crate::sampling::sample_of;
use crate::{Context, Error, Learned, Memory, Method, Needs, Trial};

pub const METHOD: Method = Method {
    name: "auto",
    title: "auto",
    about: "layout or texture, whichever cross-validation on the training images prefers",
    needs: Needs {
        memory: Memory {
            copies: texture::METHOD.needs.memory.copies,
            ..layout::METHOD.needs.memory
        },
        ..layout::METHOD.needs
    },
    learn,
};

/// The first serves for one image a class.
static CANDIDATES: [Method; 2] = [layout::METHOD, texture::METHOD];
/// The most images that the choice is made on. The candidates differ widely, so few are enough.
const BUDGET: usize = 240;
const FOLDS: usize = 2;
/// A later candidate has to lead by this many points, so that chance does not decide.
const LEAD: f64 = 3.0;

fn learn(train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let sample = train.select(&sample_of(&train.classes(), BUDGET));
    let trial = |Split { train, test }| Trial {
        train: sample.select(&train),
        gallery: None,
        probes: sample.select(&test),
    };
    let trials: Vec<Trial> =
        eval::folds(&sample.classes().members(), FOLDS).into_iter().map(trial).collect();

    let (mut best, mut scores) = ((&CANDIDATES[0], f64::NEG_INFINITY), Vec::new());
    for candidate in CANDIDATES.iter().filter(|_| !trials.is_empty()) {
        let accuracy = cross_validate(candidate, &trials, context)?;
        scores.push(format!("{} {accuracy:.1}%", candidate.name));
        if accuracy > best.1 + LEAD {
            best = (candidate, accuracy);
        }
    }
    let reason = match scores.is_empty() {
        true => "the fallback for one image a class".into(),
        false => format!(
            "by cross-validation on {} training images: {}",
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
            outcome => outcome?.accuracy,
        };
        right += accuracy * trial.probes.len() as f64;
        probes += trial.probes.len() as f64;
    }
    Ok(right / probes)
}
