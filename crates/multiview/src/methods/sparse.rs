use faceio::ImageSet;
use lowrank_linalg::{Projection, leading_svd};

use super::{DIMS, unit_samples};
use crate::recognition::MOST_ATOMS;
use crate::{Context, Error, Learned, Matcher, Method, Needs, Stage};

const NEEDS: Needs = Needs { largest_gallery: MOST_ATOMS, ..Needs::NOTHING };

pub const SRC: Method = Method {
    name: "src",
    title: "SRC",
    about: "sparse representation: the class whose images rebuild the probe best",
    needs: NEEDS,
    learn: |train, context| learn(Matcher::Sparse, train, context),
};

pub const SMBR: Method = Method {
    name: "smbr",
    title: "SMBR",
    about: "the same within each view, and jointly sparse over the views that are fused",
    needs: NEEDS,
    learn: |train, context| learn(Matcher::JointSparse, train, context),
};

/// Images are reduced to the training set's leading directions, without centring.
fn learn(matcher: Matcher, train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let basis = leading_svd(&unit_samples(train), context.dims.unwrap_or(DIMS))?.left;
    if basis.is_empty() {
        return Err(
            lowrank_core::Error::LowRank { rank: 0, samples: train.len(), needed: 1 }.into()
        );
    }
    let mut learned = Learned::projecting(&Projection::linear(basis), None);
    learned.stages.push(Stage::UnitNorm);
    Ok(Learned { matcher, ..learned })
}
