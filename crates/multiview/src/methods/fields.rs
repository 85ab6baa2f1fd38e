//! The settings of the solvers that the methods run.

use coupled_dict::{Gcdl, Paired};
use dict_learn::Lasso;
use lowrank_core::InputError;
use rpca::{Lrr, Pcp};
use subspace::{Clrs, Lrcs, Mvda, Pca, Srrs, Wccn};

use crate::cslrjsr::Orthonormalisation;
use crate::settings::{Field, Numbers, Tunable};
use crate::{Cslrjsr, Srcca};

type Text = &'static str;

fn weight<'a>(name: Text, symbol: Text, place: &'a mut f64, meaning: Text) -> Field<'a> {
    Field::number(name, place, Numbers::NON_NEGATIVE, meaning).symbol(symbol)
}

fn positive<'a>(name: Text, symbol: Text, place: &'a mut f64, meaning: Text) -> Field<'a> {
    Field::number(name, place, Numbers::POSITIVE, meaning).symbol(symbol)
}

fn fixed_rounds(place: &mut usize) -> Field<'_> {
    Field::count("rounds", place, "the rounds to run").symbol("max_iter")
}

fn all<const PARTS: usize>(parts: [Vec<Field<'_>>; PARTS]) -> Vec<Field<'_>> {
    parts.into_iter().flatten().collect()
}

impl Tunable for Cslrjsr {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let atoms =
            "the atoms in each view's dictionary, by default from the dimensions and the views";
        let directions = "the principal directions that it works in, by default from the dimensions and the views";
        let ways = &[("qr", Orthonormalisation::Qr), ("polar", Orthonormalisation::Polar)];
        let own = vec![
            Field::dims(&mut self.dims),
            Field::optional_count("atoms", &mut self.atoms, atoms).symbol("k"),
            weight(
                "low_rank_weight",
                "lambda1",
                &mut self.low_rank_weight,
                "the weight of each view's nuclear norm",
            ),
            weight(
                "joint_weight",
                "lambda2",
                &mut self.joint_weight,
                "the weight of the l2,1 norm of all codes",
            ),
            Field::optional_count("directions", &mut self.directions, directions).at_least(2),
            Field::choice(
                "orthonormalisation",
                &mut self.orthonormalisation,
                ways,
                "how the projection is made orthonormal in each round",
            ),
        ];
        all([own, self.rho.fields(), self.stopping.fields()])
    }

    fn check(&self) -> Result<(), InputError> {
        self.rho.check()
    }
}

/// Without the weights, which plain CCA does not have.
impl Tunable for Srcca {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let ridge =
            "the ridge, as a multiple of the mean variance, by default from cross-validation";
        vec![
            Field::optional_dims(
                &mut self.dims,
                "the most pairs of directions, by default from cross-validation",
            ),
            Field::optional_number("ridge", &mut self.ridge, Numbers::NON_NEGATIVE, ridge)
                .symbol("kappa"),
        ]
    }
}

impl Tunable for Pca {
    fn fields(&mut self) -> Vec<Field<'_>> {
        vec![Field::dims(&mut self.dims)]
    }
}

impl Tunable for Wccn {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let meaning = "the whitening's ridge, as a multiple of the mean variance within a class";
        vec![positive("ridge", "lambda", &mut self.ridge, meaning)]
    }
}

impl Tunable for Mvda {
    fn fields(&mut self) -> Vec<Field<'_>> {
        vec![Field::count(
            "principal",
            &mut self.principal,
            "the most principal directions of each view",
        )]
    }
}

impl Tunable for Pcp {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let sparse = "the weight of the sparse part, by default 1 / sqrt(the longer side)";
        let growth = "the factor by which the penalty grows in a round";
        let own = vec![
            Field::optional_number("weight", &mut self.weight, Numbers::POSITIVE, sparse)
                .symbol("lambda"),
            weight(
                "noise",
                "sigma",
                &mut self.noise,
                "the standard deviation of small noise on every pixel",
            ),
            Field::optional_count("rank", &mut self.rank, "the most that the rank can be")
                .symbol("r"),
            Field::optional_number("rho_growth", &mut self.growth, Numbers::Above(1.0), growth),
        ];
        all([own, self.stopping.fields()])
    }
}

impl Tunable for Lrr {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let errors = positive(
            "error_weight",
            "lambda",
            &mut self.weight,
            "the weight of the errors' l2,1 norm",
        );
        all([vec![errors], self.stopping.fields()])
    }
}

impl Tunable for Srrs {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let eta = "the weight of the norm of the features, within the supervised term";
        let own = vec![
            Field::dims(&mut self.dims),
            weight(
                "supervision",
                "lambda1",
                &mut self.supervision,
                "the first weight of the within-class term",
            ),
            weight(
                "error_weight",
                "lambda2",
                &mut self.error_weight,
                "the weight of the errors' l2,1 norm",
            ),
            Field::number("eta", &mut self.eta, Numbers::NON_NEGATIVE, eta),
        ];
        all([own, self.rho.fields(), self.stopping.fields()])
    }

    fn check(&self) -> Result<(), InputError> {
        self.rho.check()
    }
}

impl Tunable for Lrcs {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let apart = "the weight of what each view's projection has of its own";
        let own = vec![
            Field::dims(&mut self.dims),
            weight(
                "error_weight",
                "lambda1",
                &mut self.error_weight,
                "the weight of the samples' errors",
            ),
            weight("own_weight", "lambda2", &mut self.own_weight, apart),
        ];
        all([own, self.rho.fields(), self.stopping.fields()])
    }

    fn check(&self) -> Result<(), InputError> {
        self.rho.check()
    }
}

impl Tunable for Clrs {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let errors = "the weight of the errors, and of what each view's projection has of its own";
        let eta = "the weight of the norm of the features, within the supervised term";
        let own = vec![
            Field::dims(&mut self.dims),
            weight("error_weight", "lambda", &mut self.weight, errors),
            weight(
                "fisher_weight",
                "lambda3",
                &mut self.fisher_weight,
                "the weight of the supervised term",
            ),
            Field::number("eta", &mut self.eta, Numbers::AtLeast(1.0), eta),
        ];
        all([own, self.rho.fields(), vec![fixed_rounds(&mut self.rounds)]])
    }

    fn check(&self) -> Result<(), InputError> {
        self.rho.check()
    }
}

/// What all coupled dictionaries have.
fn coupled<'a>(
    atoms: &'a mut usize,
    coder: &'a mut Lasso,
    coupling: &'a mut f64,
    start_batches: &'a mut usize,
) -> Vec<Field<'a>> {
    let start = "the batches of online learning that start the dictionaries";
    vec![
        Field::count("atoms", atoms, "the most atoms in each view's dictionary").symbol("k"),
        positive("code_weight", "lambda1", &mut coder.weight, "the weight of the codes' l1 norm"),
        weight("code_ridge", "lambda2", &mut coder.ridge, "the weight of their squared norm"),
        weight("coupling_weight", "mu", coupling, "the weight of the coupling"),
        Field::count("start_batches", start_batches, start),
    ]
}

impl Tunable for Paired {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let step = "the share of the way to its best value that a map moves in a round";
        let shared =
            coupled(&mut self.atoms, &mut self.coder, &mut self.weight, &mut self.start_batches);
        let own = vec![
            positive("map_ridge", "nu", &mut self.map_ridge, "the ridge on the maps"),
            Field::number("map_step", &mut self.map_step, Numbers::Share, step),
        ];
        all([shared, own, self.stopping.fields()])
    }
}

impl Tunable for Gcdl {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let shared =
            coupled(&mut self.atoms, &mut self.coder, &mut self.weight, &mut self.start_batches);
        let own = vec![
            positive("ridge", "kappa", &mut self.ridge, "the ridge on the codes' second moments"),
            weight("repulsion", "eta", &mut self.repulsion, "the weight of the rivals"),
            fixed_rounds(&mut self.rounds),
        ];
        all([shared, own])
    }
}
