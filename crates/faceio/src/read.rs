use std::path::{Path, PathBuf};

use lowrank_core::memory::room_for;
use rayon::prelude::*;

use crate::error::At;
use crate::folder::{extension, list_classes};
use crate::{
    Cause, Entry, Error, Image, ImageSet, Role, Sample, Size, SkipReason, Skipped, array,
    read_manifest, stack,
};

/// The images, from the start of a list, whose sizes decide a working size.
const SIZE_SAMPLE: usize = 15;

/// What size the images are brought to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Sizing {
    /// Their own. Images of different sizes are an error.
    #[default]
    Native,
    /// This size.
    Exact(Size),
    /// The median size of the first few images, scaled down to at most this many pixels.
    /// Images that a manifest marks as probes have no say.
    AtMost(usize),
}

/// How to read a set.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// What size the images are brought to.
    pub sizing: Sizing,
    /// The array of a MAT or npz file that holds the images, where several could.
    pub images: Option<String>,
    /// The array that holds the labels, where several could. For an npy file, the labels' own file.
    pub labels: Option<String>,
    /// The size of images that are stored as rows of pixels, unless they are square.
    pub shape: Option<Size>,
}

/// Reads a folder with a folder for each class, a manifest, or a MAT or npz file.
/// Also returns the files that were passed over.
pub fn read_set(path: &Path, options: &ReadOptions) -> Result<(ImageSet, Vec<Skipped>), Error> {
    if std::fs::metadata(path).at(path)?.is_dir() {
        return read_folder(path, options);
    }
    let arrays = match extension(path).as_str() {
        "mat" | "npz" => array::read_arrays(path),
        "npy" => {
            let labels =
                options.labels.as_deref().map(Path::new).ok_or(Cause::NoLabels).at(path)?;
            let mut arrays = array::read_arrays(labels).at(labels)?;
            arrays.iter_mut().for_each(|array| array.name = labels.to_string_lossy().into());
            array::read_arrays(path).map(|images| images.into_iter().chain(arrays).collect())
        }
        "csv" | "tsv" | "txt" => {
            let entries = read_manifest(path)?;
            return Ok((read_entries(path, entries, options.sizing)?, Vec::new()));
        }
        _ => Err(Cause::UnknownKind(
            "a folder of classes, a manifest in CSV, or a MAT or NumPy file",
        )),
    };
    let set = arrays.and_then(|arrays| stack::image_set(&arrays, options)).at(path)?;
    let size = match options.sizing {
        Sizing::Native => set.size(),
        Sizing::Exact(size) => size,
        Sizing::AtMost(pixels) => set.size().at_most(pixels),
    };
    Ok((set.resized(size), Vec::new()))
}

fn read_folder(path: &Path, options: &ReadOptions) -> Result<(ImageSet, Vec<Skipped>), Error> {
    let (entries, skipped) = list_classes(path)?;
    if !entries.is_empty() {
        return Ok((read_entries(path, entries, options.sizing)?, skipped));
    }
    let mut files = skipped.iter().filter(|file| {
        file.reason == SkipReason::NotAnImage && ["mat", "npz"].contains(&&*extension(&file.path))
    });
    match (files.next(), files.next()) {
        (Some(only), None) => read_set(&only.path, options),
        _ => Err(Cause::NoClasses).at(path),
    }
}

/// Reads the listed images in parallel. `source` is where the list came from, for the messages.
pub fn read_entries(source: &Path, entries: Vec<Entry>, sizing: Sizing) -> Result<ImageSet, Error> {
    let deciding = entries.iter().filter(|entry| entry.sample.role != Some(Role::Probe));
    let sizing = match sizing {
        Sizing::AtMost(pixels) => median_size(deciding.map(|entry| &entry.path))?
            .map_or(sizing, |size| Sizing::Exact(size.at_most(pixels))),
        other => other,
    };
    let (paths, mut samples): (Vec<_>, Vec<_>) =
        entries.into_iter().map(|e| (e.path, e.sample)).unzip();
    let first = paths.first().ok_or(Cause::NoImages).at(source)?;
    let size = match sizing {
        Sizing::Native => Image::read(first)?.size(),
        Sizing::Exact(size) => size,
        Sizing::AtMost(pixels) => {
            median_size(paths.iter())?.ok_or(Cause::NoImages).at(source)?.at_most(pixels)
        }
    };
    let read_into = |((path, out), sample): ((&PathBuf, &mut [f32]), &mut Sample)| {
        let image = Image::read(path)?;
        sample.original_size = Some(image.size());
        if sizing == Sizing::Native && image.size() != size {
            let (found, other) = (image.size(), first.clone());
            return Err(Cause::MixedSizes { found, expected: size, other }).at(path);
        }
        out.copy_from_slice(image.resized(size).pixels());
        Ok(())
    };
    let mut pixels = zeroed(size.pixels().saturating_mul(paths.len())).at(source)?;
    let images = paths.par_iter().zip(pixels.par_chunks_exact_mut(size.pixels()));
    match images.zip(&mut samples).map(read_into).find_map_first(Result::err) {
        Some(error) => Err(error),
        None => ImageSet::new(size, pixels, samples).at(source),
    }
}

/// Like `vec![0.0; count]`, but an error, not an abort, if memory is short.
fn zeroed(count: usize) -> std::io::Result<Vec<f32>> {
    let mut values = room_for(count)?;
    values.par_extend(rayon::iter::repeat_n(0.0, count).with_min_len(1 << 20));
    Ok(values)
}

fn median_size<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Result<Option<Size>, Error> {
    let sizes = paths.take(SIZE_SAMPLE).map(|path| Ok(Image::read(path)?.size()));
    let mut sizes = sizes.collect::<Result<Vec<_>, Error>>()?;
    sizes.sort_by_key(|size| size.pixels());
    Ok(sizes.get(sizes.len() / 2).copied())
}
