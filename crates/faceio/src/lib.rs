//! Files in, labelled grey images out; and matrices in npy or CSV.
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

mod array;
mod decode;
mod error;
mod folder;
mod image;
mod labels;
mod manifest;
mod matrix;
mod numbers;
mod read;
mod resize;
mod set;
mod size;
mod stack;
mod table;
mod write;

pub use error::{Cause, Error};
pub use folder::{SkipReason, Skipped, list_images};
pub use labels::Labels;
pub use manifest::{Entry, read_manifest};
pub use matrix::{MatrixFormat, read_matrix, write_matrix};
pub use numbers::{Column, Header, MatrixOptions};
pub use read::{ReadOptions, Sizing, read_entries, read_set};
pub use set::{ImageSet, Role, Sample};
pub use size::Size;
pub use write::write_atomically;

pub use self::image::Image;
