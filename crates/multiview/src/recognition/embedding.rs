use std::borrow::Cow;

use faceio::ImageSet;
use lowrank_core::check;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::stage::Stage;
use super::vectors::Columns;
use crate::Error;

/// The whole way from pixels to features.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Embedding {
    /// For every image.
    pub stages: Vec<Stage>,
    /// What follows for an image of each view, if the method tells views apart.
    pub by_view: Vec<(String, Vec<Stage>)>,
}

impl Embedding {
    /// How it reads feature vectors, if it does.
    pub fn columns(&self) -> Option<&Columns> {
        if let Some(Stage::Vectors(columns)) = self.stages.first() { Some(columns) } else { None }
    }

    pub fn features(&self, images: &ImageSet) -> Result<DMatrix<f32>, Error> {
        check::finite("the set of images", images.pixels().as_view())?;
        match self.columns() {
            Some(columns) => {
                columns.joined(self.after(&self.stages[1..], &columns.prepare(images)?)?)
            }
            None => self.after(&self.stages, images),
        }
    }

    /// What these shared `stages` and then each view's own make of the images.
    fn after(&self, stages: &[Stage], images: &ImageSet) -> Result<DMatrix<f32>, Error> {
        let shared = through(stages, images.pixels(), images)?;
        if self.by_view.is_empty() {
            return Ok(shared);
        }
        let known: Vec<String> = self.by_view.iter().map(|(name, _)| name.clone()).collect();
        let (views, mut all) = (images.views(), None);
        for (name, members) in views.names.iter().zip(views.members()) {
            let stages = &self.by_view[Error::find_view(&known, name)?].1;
            let own = through(stages, &shared.select_columns(&members), &images.select(&members))?;
            let all = all.get_or_insert_with(|| DMatrix::zeros(own.nrows(), images.len()));
            check::size("the number of features", all.nrows(), own.nrows())?;
            members
                .iter()
                .zip(own.column_iter())
                .for_each(|(&at, features)| all.set_column(at, &features));
        }
        Ok(all.unwrap_or(shared))
    }
}

fn through(
    stages: &[Stage],
    samples: &DMatrix<f32>,
    images: &ImageSet,
) -> Result<DMatrix<f32>, Error> {
    let apply = |samples, stage: &Stage| stage.apply(samples, images).map(Cow::Owned);
    Ok(stages.iter().try_fold(Cow::Borrowed(samples), apply)?.into_owned())
}
