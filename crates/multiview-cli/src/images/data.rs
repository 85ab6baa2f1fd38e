//! Lists and reads the set that a subcommand is given.

use std::path::{Path, PathBuf};

use anyhow::Result;
use faceio::{ImageSet, Listing, ReadOptions, Size, Sizing, Skipped};

use super::words::counted;
use crate::answer::note;
use crate::progress::watch;

pub const DATA_HELP: &str =
    "A folder with a folder for each class, a manifest in CSV, or a MAT or npz file";

/// What settles an ambiguous MAT or npz file.
#[derive(clap::Args)]
#[command(next_help_heading = "MAT and npz files")]
pub struct Arrays {
    /// The array that holds the images, where several could
    #[arg(long, value_name = "NAME")]
    images: Option<String>,
    /// The array that holds the labels, where several could. For an npy stack, their npy file
    #[arg(long, value_name = "NAME")]
    labels: Option<String>,
    /// The size of images that are stored as rows of pixels, unless they are square
    #[arg(long, value_name = "HxW")]
    shape: Option<Size>,
}

/// A set that has been listed, so that a run can be refused before its images are read.
pub struct Data {
    pub listing: Listing,
    pub skipped: Vec<Skipped>,
    path: PathBuf,
}

impl Arrays {
    pub fn list(&self, path: &Path, sizing: Sizing) -> Result<Data> {
        let (images, labels) = (self.images.clone(), self.labels.clone());
        let options = ReadOptions { sizing, images, labels, shape: self.shape };
        let (listing, skipped) = watch("listing", |_| Listing::of_set(path, &options))?;
        Ok(Data { listing, skipped, path: path.into() })
    }

    pub fn are_given(&self) -> bool {
        self.images.is_some() || self.labels.is_some() || self.shape.is_some()
    }
}

impl Data {
    /// The files that no output may replace.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.listing.files().iter().chain([&self.path]).cloned().collect()
    }

    /// The samples with one blank pixel each. It splits as the set will.
    pub fn outline(&self) -> Result<ImageSet> {
        let (samples, dot) =
            (self.listing.samples(), const { Size::new(1, 1).expect("it is a size") });
        Ok(ImageSet::new(dot, vec![0.0; samples.len()], samples.into())?)
    }

    /// The memory for reading the set, and for this many `copies` of it.
    pub fn bytes_with(&self, copies: usize) -> usize {
        let image = self.listing.size().pixels() * size_of::<f32>();
        self.listing.bytes() + copies * image * self.listing.samples().len()
    }

    /// Reads the images, with a note if any file was left out.
    pub fn read(self) -> Result<ImageSet> {
        if !self.skipped.is_empty() {
            let files = counted(self.skipped.len(), "file");
            note(&format!("Skipped {files}. `multiview inspect` says which."));
        }
        Ok(watch("reading", |_| self.listing.read())?)
    }
}
