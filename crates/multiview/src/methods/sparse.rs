use faceio::ImageSet;
use lowrank_linalg::{Projection, leading_svd};

use super::{PCA, unit_samples};
use crate::recognition::MOST_ATOMS;
use crate::settings::{Field, Numbers, Settings, Tunable};
use crate::{Atoms, Coding, Context, Error, Learned, Method, Needs, Reads, Stage};

const NEEDS: Needs = Needs { largest_gallery: MOST_ATOMS, ..Needs::NOTHING };

pub const SRC: Method = Method {
    name: "src",
    title: "SRC",
    about: "sparse representation: the class whose images rebuild the probe best",
    needs: Needs { settings: Settings(|| Box::new((PCA, Coding::usual(Atoms::All)))), ..NEEDS },
    learn: |train, context| learn(Atoms::All, train, context),
};

pub const SMBR: Method = Method {
    name: "smbr",
    title: "SMBR",
    about: "the same within each view, and jointly sparse over the views that are fused",
    needs: Needs {
        settings: Settings(|| Box::new((PCA, Coding::usual(Atoms::OwnView)))),
        reads: Reads::Views,
        ..NEEDS
    },
    learn: |train, context| match context.vectors.map(|vectors| vectors.views.len()) {
        Some(views @ 2..) => learn(Atoms::Stacked(views), train, context),
        _ => learn(Atoms::OwnView, train, context),
    },
};

impl Tunable for Coding {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let Self { atoms, weight, error_weight, tolerance, max_rounds } = self;
        if *atoms == Atoms::All {
            let meaning = "the weight of the code's l1 norm";
            return vec![
                Field::number("weight", weight, Numbers::POSITIVE, meaning).symbol("lambda"),
            ];
        }
        let (joint, errors) =
            ("the weight of the codes' l2,1 norm", "the weight of gross errors in a probe");
        let gap = "the duality gap at which the solver stops, for fused views or with errors";
        vec![
            Field::number("joint_weight", weight, Numbers::POSITIVE, joint).symbol("lambda1"),
            Field::optional_number("error_weight", error_weight, Numbers::POSITIVE, errors)
                .symbol("lambda2")
                .unset_is("none"),
            Field::number("tolerance", tolerance, Numbers::POSITIVE, gap).symbol("epsilon"),
            Field::count("rounds", max_rounds, "the most rounds of that solver").symbol("max_iter"),
        ]
    }
}

/// Images are reduced to the training set's leading directions, without centring.
fn learn(atoms: Atoms, train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let (reduction, coding) = context.tune((PCA, Coding::usual(atoms)))?;
    let basis = leading_svd(&unit_samples(train), reduction.dims)?.left;
    if basis.is_empty() {
        return Err(
            lowrank_core::Error::LowRank { rank: 0, samples: train.len(), needed: 1 }.into()
        );
    }
    let mut learned = Learned::projecting(&Projection::linear(basis), None);
    learned.stages.push(Stage::UnitNorm);
    Ok(Learned { matcher: coding.into(), ..learned })
}
