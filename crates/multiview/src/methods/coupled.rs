//! The coupled dictionaries. They take two views, and need the probe's view.

use std::collections::BTreeMap;

use coupled_dict::{Embedding, Gcdl, Paired, Rivals};
use faceio::ImageSet;
use lowrank_core::Run;
use lowrank_linalg::{Projection, centred, column_mean, unit_columns};
use nalgebra::DMatrix;
use subspace::Pca;

use super::{labels_by_view, unit_samples, unit_views};
use crate::recognition::without_own_means;
use crate::settings::{Field, Settings, Tunable};
use crate::{Context, Error, Learned, Memory, Method, Needs, Stage};

const TWO_VIEWS: Needs = Needs {
    views: 2..=2,
    takes_dims: false,
    memory: Memory { copies: 3, ..Memory::PCA },
    ..Needs::SEVERAL_VIEWS
};

pub const SCDL: Method = Method {
    name: "scdl",
    title: "SCDL",
    about: "semi-coupled dictionaries for two views",
    needs: Needs { settings: Settings(|| Box::new(Paired::scdl())), ..TWO_VIEWS },
    learn: |train, context| paired(Paired::scdl(), train, context),
};

pub const CDL: Method = Method {
    name: "cdl",
    title: "CDL",
    about: "dictionaries for two views, coupled through a common space",
    needs: Needs { settings: Settings(|| Box::new(Paired::cdl())), ..TWO_VIEWS },
    learn: |train, context| paired(Paired::cdl(), train, context),
};

pub const GCDL1: Method = Method {
    name: "gcdl1",
    title: "GCDL1",
    about: "dictionaries for two views, coupled by class, away from the nearest class",
    needs: Needs { settings: Settings(|| Box::new(usual_gcdl(Rivals::Classes))), ..TWO_VIEWS },
    learn: |train, context| gcdl(Rivals::Classes, train, context),
};

pub const GCDL2: Method = Method {
    name: "gcdl2",
    title: "GCDL2",
    about: "the same, away from the nearest image of another class",
    needs: Needs { settings: Settings(|| Box::new(usual_gcdl(Rivals::Samples))), ..TWO_VIEWS },
    learn: |train, context| gcdl(Rivals::Samples, train, context),
};

/// The PCA that comes before GCDL.
struct Reduction(Pca);

impl Tunable for Reduction {
    fn fields(&mut self) -> Vec<Field<'_>> {
        vec![Field::count(
            "principal",
            &mut self.0.dims,
            "the most principal directions of each view",
        )]
    }
}

/// With the principal directions that its authors name for sets larger than their demonstration's.
fn usual_gcdl(rivals: Rivals) -> (Reduction, Gcdl) {
    (Reduction(Pca { dims: 180 }), Gcdl::new(rivals))
}

fn paired(usual: Paired, train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let settings = context.tune(usual)?;
    let views = pairs(train).map(|order| without_own_means(unit_samples(&train.select(&order))));
    if views[0].is_empty() {
        return Err(coupled_dict::Error::TooFewClasses(0).into());
    }
    let atoms = settings.atoms.min(views[0].ncols());
    let run =
        Paired { atoms, seed: context.seed, ..settings }.run(views.each_ref(), context.observer)?;
    learned(train, run, [(); 2].map(|()| vec![Stage::RemoveOwnMean]))
}

/// Pairs each class's images across the two views, in the order of their lights or else as listed.
fn pairs(train: &ImageSet) -> [Vec<usize>; 2] {
    let (classes, views) = (train.classes().ids, train.views().ids);
    let mut order: Vec<usize> = (0..train.len()).collect();
    order.sort_by_key(|&at| train.samples()[at].light.as_ref().map(|light| (light.len(), light)));
    let mut members: BTreeMap<usize, [Vec<usize>; 2]> = BTreeMap::new();
    order.into_iter().for_each(|at| members.entry(classes[at]).or_default()[views[at]].push(at));
    let (first, second) =
        members.into_values().flat_map(|[first, second]| first.into_iter().zip(second)).unzip();
    [first, second]
}

fn gcdl(rivals: Rivals, train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let (Reduction(pca), usual) = context.tune(usual_gcdl(rivals))?;
    let (views, labels) = (unit_views(train), labels_by_view(train));
    let [(first, first_stages), (second, second_stages)] =
        [reduced(pca, &views[0])?, reduced(pca, &views[1])?];
    let settings = Gcdl {
        atoms: usual.atoms.min(first.ncols()).min(second.ncols()),
        seed: context.seed,
        ..usual
    };
    let run = settings.run([&first, &second], [&labels[0], &labels[1]], context.observer)?;
    learned(train, run, [first_stages, second_stages])
}

/// PCA, unit norm again, and centring. Returns the result, and the stages that repeat it.
fn reduced(pca: Pca, view: &DMatrix<f64>) -> Result<(DMatrix<f64>, Vec<Stage>), Error> {
    let pca = pca.fit(view)?;
    let unit = unit_columns(pca.transform(view)?);
    let mean = column_mean(&unit)?;
    let samples = centred(&unit, &mean)?;
    let centring = Projection { basis: DMatrix::identity(mean.len(), mean.len()), mean };
    Ok((
        samples,
        vec![Stage::Project(pca.cast()), Stage::UnitNorm, Stage::Project(centring.cast())],
    ))
}

fn learned(
    train: &ImageSet,
    run: Run<[Embedding; 2]>,
    before: [Vec<Stage>; 2],
) -> Result<Learned, Error> {
    let (report, embeddings) = (*run.report(), run.within_its_rounds()?);
    let summary = format!("{} atoms a view", embeddings[0].dictionary.ncols());
    let own = embeddings.into_iter().zip(before).map(
        |(Embedding { dictionary, coder, map }, mut stages)| {
            stages.push(Stage::Code {
                dictionary: dictionary.cast(),
                weight: coder.weight,
                ridge: coder.ridge,
            });
            stages.push(Stage::Project(Projection::linear(map.transpose()).cast()));
            stages
        },
    );
    let by_view = train.views().names.into_iter().zip(own).collect();
    Ok(Learned {
        stages: vec![Stage::UnitNorm],
        by_view,
        summary,
        report: Some(report),
        ..Learned::default()
    })
}
