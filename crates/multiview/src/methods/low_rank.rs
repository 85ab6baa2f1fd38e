//! The low-rank subspace methods.

use faceio::ImageSet;
use nalgebra::DMatrix;
use rpca::Lrr;
use subspace::{Clrs, Lrcs, Pca, Srrs};

use super::{PCA, labels_by_view, unit_samples, unit_views};
use crate::settings::Settings;
use crate::{Context, Error, Learned, Memory, Method, Needs};

const MEMORY: Memory = Memory { copies: 5, pairs: 5, ..Memory::PCA };

pub const LRR: Method = Method {
    name: "lrr",
    title: "LRR",
    about: "low-rank representation, then PCA of the cleaned images",
    needs: Needs { memory: MEMORY, settings: Settings(|| Box::new(usual_lrr())), ..Needs::NOTHING },
    learn: lrr,
};

pub const SRRS: Method = Method {
    name: "srrs",
    title: "SRRS",
    about: "a supervised low-rank representation, and a subspace of the cleaned images",
    needs: Needs {
        memory: MEMORY,
        settings: Settings(|| Box::new(Srrs::default())),
        ..Needs::NOTHING
    },
    learn: srrs,
};

pub const LRCS: Method = Method {
    name: "lrcs",
    title: "LRCS",
    about: "a low-rank projection that the views share",
    needs: Needs {
        memory: MEMORY,
        settings: Settings(|| Box::new(Lrcs::default())),
        ..Needs::SEVERAL_VIEWS
    },
    learn: lrcs,
};

pub const CLRS: Method = Method {
    name: "clrs",
    title: "CLRS",
    about: "a supervised low-rank projection that the views share",
    needs: Needs {
        memory: MEMORY,
        settings: Settings(|| Box::new(Clrs::default())),
        ..Needs::SEVERAL_VIEWS
    },
    learn: clrs,
};

fn usual_lrr() -> (Pca, Lrr) {
    (PCA, Lrr { weight: 1.0, ..Lrr::default() })
}

fn lrr(train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let (pca, lrr) = context.tune(usual_lrr())?;
    let run = lrr.run(&unit_samples(train), context.observer)?;
    let (report, cleaned) = (*run.report(), run.converged()?.cleaned()?);
    let projection = pca.fit(&cleaned)?;
    let gallery = Some(projection.transform(&cleaned)?.cast());
    Ok(Learned { gallery, ..Learned::projecting(&projection, Some(report)) })
}

fn srrs(train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let settings = context.tune(Srrs::default())?;
    let run = settings.run(&unit_samples(train), &train.classes().ids, context.observer)?;
    let (report, model) = (*run.report(), run.within_its_rounds()?);
    let gallery = Some(model.projection.transform(&model.cleaned)?.cast());
    Ok(Learned { gallery, ..Learned::projecting(&model.projection, Some(report)) })
}

/// Single precision is enough for LRCS and CLRS, and twice as fast.
fn single_views(train: &ImageSet) -> Vec<DMatrix<f32>> {
    unit_views(train).into_iter().map(DMatrix::cast).collect()
}

fn lrcs(train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let run = context.tune(Lrcs::default())?.run(&single_views(train), context.observer)?;
    let report = *run.report();
    Ok(Learned::projecting(&run.within_its_rounds()?, Some(report)))
}

fn clrs(train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let settings = context.tune(Clrs::default())?;
    let run =
        settings.run(&single_views(train), &labels_by_view(train).concat(), context.observer)?;
    let report = *run.report();
    Ok(Learned::projecting(&run.converged()?, Some(report)))
}
