use faceio::ImageSet;
use subspace::Projection;

use super::unit_views;
use crate::cslrjsr::Orthonormalisation;
use crate::settings::{Settings, Value};
use crate::{Context, Cslrjsr, Error, Learned, Memory, Method, Needs, Reads};

const NEEDS: Needs =
    Needs { reads: Reads::Views, memory: Memory { copies: 4, ..Memory::PCA }, ..Needs::NOTHING };

pub const PAPER: Method = Method {
    name: "cslrjsr",
    title: "CSLRJSR",
    about: "a common subspace with low-rank, jointly sparse codes, on the paper's schedule",
    needs: Needs { settings: Settings(|| Box::new(Cslrjsr::default())), ..NEEDS },
    learn: |train, context| learn_cslrjsr(Cslrjsr::default(), train, context),
};

pub const QUICK: Method = Method {
    name: "cslrjsr-quick",
    title: "CSLRJSR, quick",
    about: "the same in far fewer rounds",
    needs: Needs { settings: Settings(|| Box::new(quick())), ..NEEDS },
    learn: |train, context| learn_cslrjsr(quick(), train, context),
};

fn quick() -> Cslrjsr {
    let orthonormalisation = Orthonormalisation::Polar;
    Cslrjsr { rho: Cslrjsr::QUICK, orthonormalisation, ..Cslrjsr::default() }
}

/// CSLRJSR with other `settings`, for a [`Method`] of one's own. The seed is the context's.
pub fn learn_cslrjsr(
    settings: Cslrjsr,
    train: &ImageSet,
    context: &Context<'_>,
) -> Result<Learned, Error> {
    let settings = Cslrjsr { seed: context.seed, ..context.tune(settings)? };
    let model = settings.run(&unit_views(train), context.observer)?.converged()?;
    let (dims, atoms) = model.dictionaries()[0].shape();
    let projection = Projection::linear(model.projection().clone());
    let dictionaries = model.dictionaries().iter().map(|atoms| atoms.clone().cast());
    Ok(Learned {
        settled: vec![
            ("atoms", Value::Count(atoms)),
            ("directions", Value::Count(model.directions())),
        ],
        dictionaries: train.views().names.into_iter().zip(dictionaries).collect(),
        summary: format!("{dims} dimensions, {atoms} atoms a view"),
        ..Learned::projecting(&projection, Some(*model.report()))
    })
}
