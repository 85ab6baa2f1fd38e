use faceio::ImageSet;
use rpca::Pcp;

use crate::settings::Settings;
use crate::{Context, Error, Learned, Memory, Method, Needs};

pub const METHOD: Method = Method {
    name: "rpca",
    title: "RPCA",
    about: "raw probes against the training images as robust PCA cleans them",
    needs: Needs {
        takes_dims: false,
        memory: Memory { copies: 5, features: None, ..Memory::PCA },
        settings: Settings(|| Box::new(Pcp::default())),
        ..Needs::NOTHING
    },
    learn,
};

fn learn(train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let parts = context
        .tune(Pcp::default())?
        .run(&train.pixels().map(f64::from), None, context.observer)?
        .converged()?;
    Ok(Learned {
        gallery: Some(parts.low_rank().map(|pixel| pixel as f32)),
        summary: format!("rank {}", parts.rank()),
        report: Some(*parts.report()),
        ..Learned::default()
    })
}
