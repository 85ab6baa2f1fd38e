//! Lists images that need no labels.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use faceio::{Entry, ImageSet, Role, Sample};
use matrix_files::MatrixFormat;
use multiview::Recogniser;

#[derive(clap::Args)]
pub struct Views {
    /// The images' view, for a method that needs it: one for all, or one each, separated by commas
    #[arg(long, value_delimiter = ',')]
    view: Vec<String>,
}

impl Views {
    pub fn check(&self, model: &Recogniser, path: &Path) -> Result<()> {
        let (shown, method) = (path.display(), model.method());
        let applies = self.view.is_empty() || model.needs_views();
        ensure!(applies, "--view does not apply to {shown}, as {method} treats all views alike");
        Ok(())
    }

    pub fn are_given(&self) -> bool {
        !self.view.is_empty()
    }

    /// Gives all of a set the one view, if there is one. Several are for the `entries`.
    pub fn given_to(&self, set: ImageSet) -> Result<ImageSet> {
        let [view] = &self.view[..] else { return Ok(set) };
        let in_view = |sample: &Sample| Sample { view: Some(view.clone()), ..sample.clone() };
        let samples = set.samples().iter().map(in_view).collect();
        Ok(ImageSet::new(set.size(), set.pixels().as_slice().into(), samples)?)
    }

    /// The images in `paths`. Of a manifest's, only those that are `wanted`.
    pub fn entries(&self, paths: &[PathBuf], wanted: fn(&Sample) -> bool) -> Result<Vec<Entry>> {
        let (views, given) = (self.view.len(), paths.len());
        ensure!(views <= 1 || views == given, "--view names {views} views for {given} images");
        let mut entries = Vec::new();
        for (at, path) in paths.iter().enumerate() {
            let mut listed = listed_in(path)?;
            listed.retain(|entry| wanted(&entry.sample));
            ensure!(!listed.is_empty(), "{}: holds no images to predict", path.display());
            if let Some(view) = self.view.get(at).or(self.view.first()) {
                listed.iter_mut().for_each(|entry| entry.sample.view = Some(view.clone()));
            }
            entries.extend(listed);
        }
        Ok(entries)
    }
}

pub fn is_probe(sample: &Sample) -> bool {
    sample.role.is_none_or(|role| role == Role::Probe)
}

/// A folder's images, a manifest's, or else the file itself.
fn listed_in(path: &Path) -> Result<Vec<Entry>> {
    if path.is_dir() {
        return Ok(faceio::list_images(path)?.0.into_iter().map(Entry::unlabelled).collect());
    }
    if !matches!(MatrixFormat::of(path), Ok(MatrixFormat::Text(_))) {
        return Ok(vec![Entry::unlabelled(path.into())]);
    }
    Ok(faceio::read_manifest(path)?)
}
