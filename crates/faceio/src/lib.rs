//! Reads labelled grey images from folders, manifests, and MAT or NumPy files.
//!
//! ```no_run
//! use faceio::{ReadOptions, read_set};
//!
//! let (faces, skipped) = read_set("faces".as_ref(), &ReadOptions::default())?;
//! println!("{} images of {}, {} files skipped", faces.len(), faces.size(), skipped.len());
//! # Ok::<(), faceio::Error>(())
//! ```
//!
//! `docs/data.md` describes the layouts and the formats.

mod classes;
mod decode;
mod entry;
mod error;
mod folder;
mod frames;
mod image;
mod labels;
mod listing;
mod manifest;
mod options;
mod png;
mod range;
mod resize;
mod set;
mod size;
mod stack;

pub use ::image::ImageError;
pub use entry::Entry;
pub use error::{Cause, Error};
pub use folder::{SkipReason, Skipped, has_image_extension, list_images};
pub use labels::Labels;
pub use listing::{Listing, read_entries, read_set};
pub use manifest::read_manifest;
pub use matrix_files::{self, nalgebra, write_atomically};
pub use options::{ReadOptions, Sizing};
pub use set::{ImageSet, Role, Sample};
pub use size::Size;

pub use self::image::Image;
pub use self::png::png_software;
