use faceio::ImageSet;
use subspace::Projection;

use super::unit_views;
use crate::{Context, Cslrjsr, Error, Learned, Memory, Method, Needs};

const NEEDS: Needs = Needs { memory: Memory { copies: 4, ..Memory::PCA }, ..Needs::NOTHING };

pub const PAPER: Method = Method {
    name: "cslrjsr",
    title: "CSLRJSR",
    about: "a common subspace with low-rank, jointly sparse codes, on the paper's schedule",
    needs: NEEDS,
    learn: |train, context| learn_cslrjsr(Cslrjsr::default(), train, context),
};

pub const QUICK: Method = Method {
    name: "cslrjsr-quick",
    title: "CSLRJSR, quick",
    about: "the same in far fewer rounds",
    needs: NEEDS,
    learn: |train, context| {
        learn_cslrjsr(Cslrjsr { rho: Cslrjsr::QUICK, ..Cslrjsr::default() }, train, context)
    },
};

/// CSLRJSR with other `settings`, for a [`Method`] of one's own. The seed is the context's.
pub fn learn_cslrjsr(
    settings: Cslrjsr,
    train: &ImageSet,
    context: &Context<'_>,
) -> Result<Learned, Error> {
    let settings =
        Cslrjsr { seed: context.seed, dims: context.dims.unwrap_or(settings.dims), ..settings };
    let model = settings.run(&unit_views(train), context.observer)?.converged()?;
    let (dims, atoms) = model.dictionaries()[0].shape();
    let projection = Projection::linear(model.projection().clone());
    Ok(Learned {
        summary: format!("{dims} dimensions, {atoms} atoms a view"),
        ..Learned::projecting(&projection, Some(*model.report()))
    })
}
