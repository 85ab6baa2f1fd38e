//! LDA and LPP. Both search among the leading principal directions, and overfit if they get many.
//! So cross-validation on the training images chooses how many.

use faceio::ImageSet;
use lowrank_linalg::{Projection, product};
use nalgebra::DMatrixView;
use subspace::{Lda, Lpp, Pca};

use super::at_unit_norm;
use crate::settings::{Field, Settings, Tunable, Value};
use crate::{Context, Error, Learned, Memory, Method, Needs, Stage, choose};

const PRINCIPAL: [usize; 6] = [12, 25, 50, 100, 200, 400];
/// For one image a class, where nothing can be held out.
const FALLBACK: (usize, usize) = (50, 30);

/// Fisherfaces, as the list has them.
pub const LDA: Method = Method {
    name: "lda",
    title: "LDA",
    about: "linear discriminants (Fisherfaces)",
    needs: Needs {
        repeats: true,
        memory: Memory { copies: 3, ..Memory::PCA },
        settings: Settings(|| Box::new(Sizes::default())),
        ..Needs::NOTHING
    },
    learn: |train, context| at_unit_norm(learn_lda, train, context),
};

pub const LPP: Method = Method {
    name: "lpp",
    title: "LPP",
    about: "locality preserving projections",
    needs: Needs {
        settings: Settings(|| Box::new((Sizes::default(), Graph::default()))),
        ..Needs::NOTHING
    },
    learn: |train, context| {
        let Graph(lpp) = context.tune(Graph::default())?;
        learn(train, context, |samples, _| {
            Lpp { dims: usize::MAX, principal: usize::MAX, ..lpp }.fit(samples)
        })
    },
};

/// What is `None` is chosen.
#[derive(Default)]
struct Sizes {
    dims: Option<usize>,
    principal: Option<usize>,
}

impl Tunable for Sizes {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let principal = "the principal directions to search in, by default from cross-validation";
        vec![
            Field::optional_dims(
                &mut self.dims,
                "the most dimensions, by default from cross-validation",
            ),
            Field::optional_count("principal", &mut self.principal, principal),
        ]
    }
}

/// What LPP has beyond the sizes.
#[derive(Default)]
struct Graph(Lpp);

impl Tunable for Graph {
    fn fields(&mut self) -> Vec<Field<'_>> {
        vec![
            Field::count("neighbours", &mut self.0.neighbours, "the links from each image")
                .symbol("k"),
        ]
    }
}

/// LDA on the pixels as they are, for a [`Method`] of one's own.
pub fn learn_lda(train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    learn(train, context, |samples, labels| Lda::default().fit(samples, labels))
}

fn learn(
    train: &ImageSet,
    context: &Context<'_>,
    fit: impl Fn(DMatrixView<'_, f64>, &[usize]) -> Result<Projection<f64>, subspace::Error>,
) -> Result<Learned, Error> {
    let (samples, classes) = (train.pixels().map(f64::from), train.classes());
    let Sizes { dims, principal } = context.tune(Sizes::default())?;
    let counts = principal.map_or(PRINCIPAL.into(), |count| vec![count]);
    let pca = Pca { dims: counts[counts.len() - 1] }.fit(&samples)?;
    let scores = pca.transform(&samples)?;
    let mut counts = Vec::from_iter(counts.into_iter().map(|count| count.min(scores.nrows())));
    counts.dedup();

    let features = |chosen: &[usize]| {
        let labels: Vec<usize> = chosen.iter().map(|&at| classes.ids[at]).collect();
        let part = scores.select_columns(chosen);
        let with = |&count| fit(part.rows(0, count), &labels)?.transform(scores.rows(0, count));
        counts.iter().map(with).collect()
    };
    let chosen =
        choose::best(&classes.ids, &counts, &choose::dims_to_try(dims), |_| 1.0, features)?;
    let fallback =
        (principal.unwrap_or(FALLBACK.0).min(scores.nrows()), dims.unwrap_or(FALLBACK.1));
    let (count, dims) = chosen.unwrap_or(fallback);

    let directions = fit(scores.rows(0, count), &classes.ids)?.basis;
    let dims = dims.min(directions.ncols());
    let basis = product(pca.basis.columns(0, count), directions.columns(0, dims))?;
    Ok(Learned {
        stages: vec![Stage::Project(Projection { basis, ..pca }.cast())],
        summary: format!("{dims} dimensions, within {count} principal directions"),
        settled: vec![("dims", Value::Count(dims)), ("principal", Value::Count(count))],
        ..Learned::default()
    })
}
