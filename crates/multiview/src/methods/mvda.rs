use faceio::ImageSet;
use subspace::Mvda;

use super::{labels_by_view, unit_views};
use crate::settings::Settings;
use crate::{Context, Error, Learned, Method, Needs, Stage};

pub const METHOD: Method = Method {
    name: "mvda",
    title: "MvDA",
    about: "discriminants with a projection for each view. It needs the probe's view",
    needs: Needs {
        repeats: true,
        takes_dims: false,
        settings: Settings(|| Box::new(Mvda::default())),
        ..Needs::SEVERAL_VIEWS
    },
    learn,
};

fn learn(train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let projections =
        context.tune(Mvda::default())?.fit(&unit_views(train), &labels_by_view(train).concat())?;
    let own = projections.iter().map(|projection| vec![Stage::Project(projection.cast())]);
    Ok(Learned {
        stages: vec![Stage::UnitNorm],
        by_view: train.views().names.into_iter().zip(own).collect(),
        summary: format!("{} dimensions", projections[0].basis.ncols()),
        ..Learned::default()
    })
}
