//! Lists and reads the set that a subcommand is given.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use faceio::{Entry, ImageSet, Listing, ReadOptions, Sample, Size, Sizing, Skipped};
use multiview::{Recogniser, Vectors};

use super::vectors::{Objects, VectorFlags, Wanted, are_vectors};
use super::words::counted;
use crate::answer::note;
use crate::progress::watch;

pub const DATA_HELP: &str = "A folder with a folder for each class, a manifest in CSV, or a MAT or \
    npz file. Or feature vectors: a table for each view, or a folder of them";

/// What settles how DATA is read.
#[derive(clap::Args)]
#[command(next_help_heading = "MAT and npz files")]
pub struct Input {
    /// The array that holds the images, where several could
    #[arg(long, value_name = "NAME")]
    images: Option<String>,
    /// The array that holds the labels, where several could. For an npy file or a table, their file
    #[arg(long, value_name = "NAME")]
    labels: Option<String>,
    /// The size of images that are stored as rows of pixels, unless they are square
    #[arg(long, value_name = "HxW")]
    shape: Option<Size>,
    #[command(flatten)]
    vectors: VectorFlags,
}

/// A set that has been listed, so that a run can be refused before its images are read.
pub struct Data {
    source: Source,
    pub skipped: Vec<Skipped>,
    paths: Vec<PathBuf>,
}

enum Source {
    Images(Listing),
    Vectors(Objects),
}

impl Input {
    /// A labelled set of either kind.
    pub fn list(&self, paths: &[PathBuf], sizing: Sizing) -> Result<Data> {
        let says_images = self.speaks_of_images() || matches!(sizing, Sizing::Exact(_));
        // Rows of an array may be either, and then the flags decide.
        let is_array =
            |path| matches!(matrix_files::Source::of(path), Ok(matrix_files::Source::Arrays));
        let is_settled = says_images && matches!(paths, [path] if is_array(path));
        if self.vectors.are_given() || (!is_settled && watch("listing", |_| are_vectors(paths))) {
            ensure!(!says_images, "--size, --shape and --images do not apply to feature vectors");
            return self.list_vectors(paths, None, true);
        }
        self.list_images(paths, sizing)
    }

    /// A set of the kind that `model` reads.
    pub fn list_for(
        &self,
        model: &Recogniser,
        paths: &[PathBuf],
        needs_labels: bool,
    ) -> Result<Data> {
        match model.vectors() {
            Some(vectors) => {
                ensure!(
                    !self.speaks_of_images(),
                    "--shape and --images do not apply to feature vectors"
                );
                self.list_vectors(paths, Some(&vectors), needs_labels)
            }
            None => {
                ensure!(!self.vectors.are_given(), "the model reads images, not feature vectors");
                self.list_images(paths, Sizing::Exact(model.size()))
            }
        }
    }

    fn list_images(&self, paths: &[PathBuf], sizing: Sizing) -> Result<Data> {
        ensure!(paths.len() == 1, "give one set of images, not {}", paths.len());
        let (images, labels) = (self.images.clone(), self.labels.clone());
        let options = ReadOptions { sizing, images, labels, shape: self.shape };
        let (listing, skipped) = watch("listing", |_| Listing::of_set(&paths[0], &options))?;
        Ok(Data { source: Source::Images(listing), skipped, paths: paths.into() })
    }

    fn list_vectors(
        &self,
        paths: &[PathBuf],
        model: Option<&Vectors>,
        needs_labels: bool,
    ) -> Result<Data> {
        let wanted = Wanted { paths, labels: self.labels.as_deref(), needs_labels, model };
        let source = Source::Vectors(self.vectors.read(wanted)?);
        Ok(Data { source, skipped: Vec::new(), paths: paths.into() })
    }

    fn speaks_of_images(&self) -> bool {
        self.images.is_some() || self.shape.is_some()
    }

    pub fn is_given(&self) -> bool {
        self.speaks_of_images() || self.labels.is_some() || self.vectors.are_given()
    }
}

impl Data {
    /// Images that have been listed already.
    pub fn of_entries(paths: &[PathBuf], entries: Vec<Entry>, size: Size) -> Result<Self> {
        let source = Source::Images(Listing::of_entries(&paths[0], entries, Sizing::Exact(size))?);
        Ok(Self { source, skipped: Vec::new(), paths: paths.into() })
    }

    /// How its samples are laid out, if they are feature vectors.
    pub fn vectors(&self) -> Option<&Vectors> {
        if let Source::Vectors(objects) = &self.source { Some(&objects.vectors) } else { None }
    }

    pub fn size(&self) -> Size {
        match &self.source {
            Source::Images(listing) => listing.size(),
            Source::Vectors(objects) => objects.set.size(),
        }
    }

    pub fn samples(&self) -> &[Sample] {
        match &self.source {
            Source::Images(listing) => listing.samples(),
            Source::Vectors(objects) => objects.set.samples(),
        }
    }

    /// The files that no output may replace.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let files = match &self.source {
            Source::Images(listing) => listing.files(),
            Source::Vectors(objects) => &objects.files,
        };
        [files, &self.paths].concat()
    }

    /// The samples with one blank pixel each. It splits as the set will.
    pub fn outline(&self) -> Result<ImageSet> {
        let (samples, dot) = (self.samples(), const { Size::new(1, 1).expect("it is a size") });
        Ok(ImageSet::new(dot, vec![0.0; samples.len()], samples.into())?)
    }

    /// The memory for reading the set, and for this many `copies` of it.
    pub fn bytes_with(&self, copies: usize) -> usize {
        let unread = if let Source::Images(listing) = &self.source { listing.bytes() } else { 0 };
        unread + copies * self.size().pixels() * size_of::<f32>() * self.samples().len()
    }

    /// Reads the images, with a note if any file was left out.
    pub fn read(self) -> Result<ImageSet> {
        if !self.skipped.is_empty() {
            let files = counted(self.skipped.len(), "file");
            note(&format!("Skipped {files}. `multiview inspect` says which."));
        }
        match self.source {
            Source::Images(listing) => Ok(watch("reading", |_| listing.read())?),
            Source::Vectors(objects) => Ok(objects.set),
        }
    }
}

/// What a set's samples are, in the plural, and their size.
pub fn described(size: Size, vectors: Option<&Vectors>) -> (&'static str, String) {
    match vectors.map(|vectors| &vectors.views[..]) {
        None => ("images", format!("at {size}")),
        Some([(_, width)]) => ("objects", format!("with {}", counted(*width, "value"))),
        Some(views) => {
            let widths = matrix_files::listed(views.iter().map(|view| view.1));
            ("objects", format!("in {} views of {widths} values", views.len()))
        }
    }
}
