use std::path::{Path, PathBuf};

use lowrank_core::Work;
use lowrank_core::memory::room_for;
use matrix_files::array::read_arrays;
use matrix_files::extension;
use rayon::prelude::*;

use crate::decode::{self, Units};
use crate::error::{At, FileCause};
use crate::resize::resize;
use crate::{
    Cause, Entry, Error, Image, ImageSet, ReadOptions, Role, Sample, Size, Sizing, SkipReason,
    Skipped, classes, frames, list_images, read_manifest, stack,
};

/// The images, from the start of a list, whose sizes decide a working size.
const SIZE_SAMPLE: usize = 15;

/// Reads a folder with a folder or a file for each class, a manifest, or a MAT or npz file.
/// Also returns the files that were passed over.
pub fn read_set(path: &Path, options: &ReadOptions) -> Result<(ImageSet, Vec<Skipped>), Error> {
    let (listing, skipped) = Listing::of_set(path, options)?;
    Ok((listing.read()?, skipped))
}

/// Reads the listed images in parallel. `source` is where the list came from, for the messages.
pub fn read_entries(source: &Path, entries: Vec<Entry>, sizing: Sizing) -> Result<ImageSet, Error> {
    Listing::of_entries(source, entries, sizing)?.read()
}

/// A set whose images have been counted and sized, so that a caller can refuse it before reading it.
#[derive(Debug, Clone)]
pub struct Listing {
    source: PathBuf,
    size: Size,
    files: Vec<PathBuf>,
    images: Images,
}

#[derive(Debug, Clone)]
enum Images {
    /// One in each of the files.
    Unread { samples: Vec<Sample>, must_have_the_size: bool },
    /// An array shows its size only as it is read.
    Read(ImageSet),
}

impl Listing {
    /// Lists what [`read_set`] would read. Also returns the files that were passed over.
    pub fn of_set(path: &Path, options: &ReadOptions) -> Result<(Self, Vec<Skipped>), Error> {
        let is_folder = std::fs::metadata(path).at(path)?.is_dir();
        let (entries, skipped) = match extension(path).as_str() {
            _ if is_folder => {
                let (images, mut skipped) = list_images(path)?;
                if images.iter().any(|image| image.parent() != Some(path)) {
                    (classes::by_folders(path, &images, &mut skipped)?, skipped)
                } else if let Some(file) = only_array_file(&skipped) {
                    return Self::of_set(file, options);
                } else {
                    (classes::by_files(path, &images)?, skipped)
                }
            }
            "csv" | "tsv" | "txt" => (read_manifest(path)?, Vec::new()),
            "mat" | "npz" | "npy" => return Ok((Self::of_arrays(path, options)?, Vec::new())),
            _ => {
                let known = "a folder of classes, a manifest in CSV, or a MAT or NumPy file";
                return Err(FileCause::UnknownKind(known)).at(path);
            }
        };
        if is_folder && entries.is_empty() {
            return Err(Cause::NoClasses).at(path);
        }
        if options.images.is_some() || options.labels.is_some() || options.shape.is_some() {
            return Err(Cause::NoArrays).at(path);
        }
        Ok((Self::of_entries(path, entries, options.sizing)?, skipped))
    }

    /// Lists what [`read_entries`] would read.
    pub fn of_entries(source: &Path, entries: Vec<Entry>, sizing: Sizing) -> Result<Self, Error> {
        let first = &entries.first().ok_or(Cause::NoImages).at(source)?.path;
        let size = match sizing {
            Sizing::Native => Image::read(first)?.size(),
            Sizing::Exact(size) => size,
            Sizing::AtMost(pixels) => median_size(&entries)?.at_most(pixels),
        };
        let (files, samples) = entries.into_iter().map(|entry| (entry.path, entry.sample)).unzip();
        let images = Images::Unread { samples, must_have_the_size: sizing == Sizing::Native };
        Ok(Self { source: source.into(), size, files, images })
    }

    fn of_arrays(path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        let (mut files, mut labels) = (vec![path.to_owned()], Vec::new());
        if extension(path) == "npy" {
            let name = options.labels.as_ref().ok_or(Cause::NoLabels).at(path)?;
            labels = read_arrays(name.as_ref()).at(name.as_ref())?;
            labels.iter_mut().for_each(|array| array.name.clone_from(name));
            files.push(name.into());
        }
        let mut arrays = read_arrays(path).at(path)?;
        arrays.append(&mut labels);
        let set = stack::image_set(&arrays, options).at(path)?;
        let size = match options.sizing {
            Sizing::Native => set.size(),
            Sizing::Exact(size) => size,
            Sizing::AtMost(pixels) => set.size().at_most(pixels),
        };
        Ok(Self { source: path.into(), size, files, images: Images::Read(set) })
    }

    /// The size that the images will have.
    pub fn size(&self) -> Size {
        self.size
    }

    /// What is known of each image.
    pub fn samples(&self) -> &[Sample] {
        match &self.images {
            Images::Unread { samples, .. } => samples,
            Images::Read(set) => set.samples(),
        }
    }

    /// The files that hold the images.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The bytes of memory that [`read`](Self::read) will take.
    pub fn bytes(&self) -> usize {
        match &self.images {
            Images::Read(set) if set.size() == self.size => 0,
            _ => (self.size.pixels() * size_of::<f32>()).saturating_mul(self.samples().len()),
        }
    }

    /// Reads the images in parallel, unless they would not fit in memory.
    pub fn read(self) -> Result<ImageSet, Error> {
        let (mut set, units) = self.read_in_own_units()?;
        set.images_mut().zip(units).for_each(|(greys, units)| units.normalise(greys));
        Ok(set)
    }

    /// The same for the frames of a video, which have to share one scale however bright each is.
    /// Also returns the value in their files that a pixel of 1 stands for, which
    /// [`Image::write_frame`] takes.
    pub fn read_frames(self) -> Result<(ImageSet, u16), Error> {
        let (mut set, units) = self.read_in_own_units()?;
        let white = frames::bring_to_one_scale(&mut set, &units);
        Ok((set, white))
    }

    /// Also returns the units of each file.
    fn read_in_own_units(self) -> Result<(ImageSet, Vec<Units>), Error> {
        free_memory::check(self.bytes()).at(&self.source)?;
        let Self { source, size, files, images } = self;
        let (mut samples, must_have_the_size) = match images {
            Images::Unread { samples, must_have_the_size } => (samples, must_have_the_size),
            Images::Read(set) => return Ok((set.resized(size), Vec::new())),
        };
        let read_into = |path: &PathBuf, out: &mut [f32], sample: &mut Sample| {
            let (found, greys, units) = decode::read(path)?;
            sample.original_size = Some(found);
            if found == size {
                out.copy_from_slice(&greys);
            } else if must_have_the_size {
                let other = files[0].clone();
                return Err(Cause::MixedSizes { found, expected: size, other }).at(path);
            } else {
                out.copy_from_slice(&resize(&greys, found, size));
            }
            Ok(units)
        };
        let mut pixels = zeroed(size.pixels().saturating_mul(files.len())).at(&source)?;
        let mut units = vec![Units::Shares(255); files.len()];
        let failure =
            (&files, pixels.par_chunks_exact_mut(size.pixels()), &mut samples, &mut units)
                .into_par_iter()
                .find_map_first(|(path, out, sample, units)| {
                    read_into(path, out, sample).map(|found| *units = found).err()
                });
        match failure {
            Some(error) => Err(error),
            None => Ok((ImageSet::new(size, pixels, samples).at(&source)?, units)),
        }
    }
}

/// A folder without classes stands for its one MAT or npz file.
fn only_array_file(skipped: &[Skipped]) -> Option<&Path> {
    let mut files = skipped.iter().filter(|file| {
        file.reason == SkipReason::NotAnImage && ["mat", "npz"].contains(&&*extension(&file.path))
    });
    files.next().filter(|_| files.next().is_none()).map(|only| &*only.path)
}

/// Like `vec![0.0; count]`, but an error, not an abort, if memory is short.
fn zeroed(count: usize) -> std::io::Result<Vec<f32>> {
    let (mut values, task) = (room_for(count)?, Work::entries(1).items_per_task());
    values.par_extend(rayon::iter::repeat_n(0.0, count).with_min_len(task));
    Ok(values)
}

/// Probes have no say, unless there is nothing else. There has to be an entry.
fn median_size(entries: &[Entry]) -> Result<Size, Error> {
    let is_probe = |entry: &Entry| entry.sample.role == Some(Role::Probe);
    let all_are_probes = entries.iter().all(is_probe);
    let deciding = entries.iter().filter(|entry| all_are_probes || !is_probe(entry));
    let sizes = deciding.take(SIZE_SAMPLE).map(|entry| Ok(Image::read(&entry.path)?.size()));
    let mut sizes = sizes.collect::<Result<Vec<_>, Error>>()?;
    sizes.sort_by_key(|size| size.pixels());
    Ok(sizes[sizes.len() / 2])
}
