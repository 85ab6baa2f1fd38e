//! Lists the images in a folder, in natural order: `2.png` before `10.png`.

use std::fmt;
use std::path::{Path, PathBuf};

use matrix_files::extension;
use walkdir::WalkDir;

use crate::Error;
use crate::error::{At, FileCause};

const IMAGE_EXTENSIONS: [&str; 16] = [
    "bmp", "btf", "dib", "gif", "jfif", "jpe", "jpeg", "jpg", "pam", "pbm", "pgm", "png", "pnm",
    "ppm", "tif", "tiff",
];
/// Pictures that cannot be decoded. Skipping one would lose a sample.
const FOREIGN_EXTENSIONS: [&str; 5] = ["avif", "heic", "heif", "jp2", "webp"];

/// Why a file is not a sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SkipReason {
    /// Its name starts with a dot, or it is an archiver's leftover.
    Hidden,
    /// Its extension is not an image's, or it is not an ordinary file.
    NotAnImage,
    /// Extended Yale B's picture of the unlit room.
    Ambient,
    /// It lies beside the classes' folders, so it has no class.
    NoClass,
    /// A link back to a folder above it.
    LinkLoop,
    /// It is for validation, and other images are for training and for testing.
    Validation,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Hidden => "hidden",
            Self::NotAnImage => "not an image",
            Self::Ambient => "ambient light only",
            Self::NoClass => "outside any class's folder",
            Self::LinkLoop => "a link loop",
            Self::Validation => "for validation only",
        })
    }
}

/// A file or folder that was passed over.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Skipped {
    /// Where it is.
    pub path: PathBuf,
    /// Why it is not a sample.
    pub reason: SkipReason,
}

/// The images anywhere below `root`, and what else was there.
pub fn list_images(root: &Path) -> Result<(Vec<PathBuf>, Vec<Skipped>), Error> {
    let (mut images, mut skipped) = (Vec::new(), Vec::new());
    let mut walk = WalkDir::new(root)
        .min_depth(1)
        .follow_links(true)
        .sort_by(|a, b| alphanumeric_sort::compare_os_str(a.file_name(), b.file_name()))
        .into_iter();
    while let Some(found) = walk.next() {
        let (path, kind) = match found {
            Ok(entry) => (entry.path().to_owned(), entry.file_type()),
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                match error.into_io_error() {
                    Some(cause) => return Err(cause).at(&path),
                    None => skipped.push(Skipped { path, reason: SkipReason::LinkLoop }),
                }
                continue;
            }
        };
        let is_folder = kind.is_dir();
        match skip_reason(&path, is_folder).at(&path)? {
            Some(reason) => {
                skipped.push(Skipped { path, reason });
                if is_folder {
                    walk.skip_current_dir();
                }
            }
            None if is_folder => {}
            None if kind.is_file() => images.push(path),
            // Reading a pipe or a device might never end.
            None => skipped.push(Skipped { path, reason: SkipReason::NotAnImage }),
        }
    }
    Ok((images, skipped))
}

/// Whether a file's extension is that of an image, in a format that can be read or not.
pub fn has_image_extension(path: &Path) -> bool {
    let found = extension(path);
    IMAGE_EXTENSIONS.iter().chain(&FOREIGN_EXTENSIONS).any(|&known| known == found)
}

fn skip_reason(path: &Path, is_folder: bool) -> Result<Option<SkipReason>, FileCause> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = extension(path);
    Ok(if name.starts_with('.') || name == "__MACOSX" {
        Some(SkipReason::Hidden)
    } else if is_folder {
        None
    } else if FOREIGN_EXTENSIONS.contains(&extension.as_str()) {
        return Err(FileCause::UnknownKind("PNG, JPEG, PGM, PPM, BMP, TIFF or GIF"));
    } else if !IMAGE_EXTENSIONS.contains(&extension.as_str()) {
        Some(SkipReason::NotAnImage)
    } else {
        name.ends_with("_Ambient.pgm").then_some(SkipReason::Ambient)
    })
}
