//! The kinds of output, and how an earlier one of each is recognised.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use faceio::{Image, png_software};
use multiview::{Error, ModelFault, Recogniser};

/// What the command's PNG files name as their software.
pub const SHEET: &str = "multiview inspect";
pub const DEMO: &str = "multiview demo";
pub const FRAME: &str = "multiview rpca: ";

/// How a saved CCA fit begins, before its version.
pub const CCA_FIT: &str = "multiview cca fit, format ";
pub const CCA_TITLE: &str = "Canonical correlations of ";

/// How every report begins, before its title.
const PAGE: &str = "<!DOCTYPE html><html lang=\"en\"><head><meta charset=\"utf-8\">\
    <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"><title>";
const CLASSES_SHOWN: usize = 5;

/// What is about to be written.
#[derive(Clone, Copy)]
pub enum Kind<'a> {
    /// An npz file.
    Archive,
    /// The table beside an npy file of features, which begins with this line.
    Labels(&'a str),
    Model,
    Picture {
        software: &'static str,
        image: &'a Image,
    },
    Frame,
    Page,
    Matrix,
    CcaFit,
    CcaPage,
}

/// The software of the frame that has this `name` within its folder.
pub fn frame_signature(name: &Path) -> String {
    format!("{FRAME}{}", name.as_os_str().as_encoded_bytes().escape_ascii())
}

impl Kind<'_> {
    /// What would be lost with the file at `path`, if anything, as the rest of a sentence about it.
    pub(super) fn objection_to_replacing(self, path: &Path) -> Option<String> {
        let (is_own, own) = match self {
            Self::Archive => {
                (matrix_files::is_written_archive(path), "an npz file of this command's")
            }
            Self::Labels(header) => (begins_with(path, header), "a list of this command's"),
            Self::Model => (!is_foreign_to_models(path), "a model"),
            Self::Picture { software, image } => (
                png_software(path).is_some_and(|found| found == software) || shows(path, image),
                "marked as a picture of this command's",
            ),
            Self::Frame => (
                png_software(path).is_some_and(|found| found.starts_with(FRAME)),
                "marked as a frame of this command's",
            ),
            Self::Page => (is_page(path, "Recognition on "), "a report of this command's"),
            Self::CcaPage => (is_page(path, CCA_TITLE), "a report of this command's"),
            Self::CcaFit => (begins_with(path, CCA_FIT), "a saved CCA fit"),
            Self::Matrix => {
                (matrix_files::is_written_matrix(path), "a matrix that this command wrote")
            }
        };
        (!is_own).then(|| format!("exists and is not {own}"))
    }
}

/// What would be lost if a model of these `classes` replaced the one at `path`.
pub(super) fn objection_to_classes(path: &Path, classes: &[String]) -> Option<String> {
    let old = match Recogniser::load(path) {
        Ok(old) => old,
        Err(Error::Model { fault: ModelFault::Damaged, .. }) => return None,
        Err(error) => return Some(format!("may hold other classes, but cannot be read ({error})")),
    };
    let kept: HashSet<&str> = classes.iter().map(String::as_str).collect();
    let lost: Vec<&str> =
        old.classes().map(|(class, _)| class).filter(|class| !kept.contains(class)).collect();
    let shown = lost[..lost.len().min(CLASSES_SHOWN)].join(", ");
    let more = match lost.len().saturating_sub(CLASSES_SHOWN) {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    (!lost.is_empty())
        .then(|| format!("holds classes that the new model would lack: {shown}{more}"))
}

fn is_foreign_to_models(path: &Path) -> bool {
    File::open(path)
        .is_ok_and(|file| matches!(Recogniser::read(file.take(64)), Err(ModelFault::Foreign)))
}

/// Nothing is lost with a file that already shows the picture.
fn shows(path: &Path, image: &Image) -> bool {
    Image::read(path).is_ok_and(|found| found.to_png().ok() == image.to_png().ok())
}

fn is_page(path: &Path, title: &str) -> bool {
    begins_with(path, &format!("{PAGE}{title}"))
}

fn begins_with(path: &Path, opening: &str) -> bool {
    let mut start = vec![0; opening.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == opening.as_bytes()
}
