//! A folder of frames as a matrix, and back.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use faceio::{Entry, Image, Listing, Size, Sizing};
use nalgebra::DMatrix;

use crate::outputs::{Outputs, frame_signature, resolved};
use crate::progress::{uninterrupted, watch};

pub struct Frames {
    folder: PathBuf,
    /// Each frame's output, relative to an output folder.
    names: Vec<PathBuf>,
    size: Size,
    /// The value in the files that an entry of 1 stands for.
    white: u16,
}

/// A folder that frames may be written in.
pub struct Destination {
    pub folder: PathBuf,
    earlier_frames: Vec<PathBuf>,
}

impl Frames {
    pub fn list(folder: &Path) -> Result<(Self, Listing)> {
        let (paths, _) = faceio::list_images(folder)?;
        let name = |path: &PathBuf| path.strip_prefix(folder).unwrap_or(path).with_extension("png");
        let names: Vec<PathBuf> = paths.iter().map(name).collect();
        let are_distinct = names.iter().collect::<HashSet<_>>().len() == names.len();
        ensure!(are_distinct, "{}: two frames differ only in their extension", folder.display());
        let entries = paths.into_iter().map(Entry::unlabelled).collect();
        let listing = Listing::of_entries(folder, entries, Sizing::Native)?;
        Ok((Self { folder: resolved(folder)?, names, size: listing.size(), white: 255 }, listing))
    }

    /// The folders asked for or, if none was, two in the current folder. `files` hold the frames.
    pub fn claim(
        &self,
        files: &[PathBuf],
        asked: [&Option<PathBuf>; 2],
        outputs: &mut Outputs,
    ) -> Result<[Option<Destination>; 2]> {
        let usual = |part| {
            let mut name = self.folder.file_name().unwrap_or_default().to_owned();
            name.push(part);
            Some(PathBuf::from(name))
        };
        let folders = match asked {
            [None, None] => ["-background", "-foreground"].map(usual),
            _ => asked.map(Clone::clone),
        };
        let mut taken = vec![self.folder.clone()];
        for folder in folders.iter().flatten() {
            let place = resolved(folder)?;
            ensure!(
                !taken.iter().any(|other| place.starts_with(other) || other.starts_with(&place)),
                "{} overlaps the frames or the other output: give --low-rank and --sparse folders \
                 of their own",
                folder.display()
            );
            taken.push(place);
        }
        if let [Some(first), Some(second)] = &folders {
            for (file, name) in files.iter().zip(&self.names) {
                outputs.adopt_parts_of(file, [first.join(name), second.join(name)]);
            }
        }
        let mut claim = |folder: PathBuf| {
            anyhow::Ok(Destination {
                earlier_frames: outputs.claim_frames(&folder, &self.names)?,
                folder,
            })
        };
        let [first, second] = folders.map(|folder| folder.map(&mut claim).transpose());
        Ok([first?, second?])
    }

    /// A frame in each column. The parts are then written in the units of these frames.
    pub fn read(&mut self, listing: Listing) -> Result<DMatrix<f64>> {
        let (frames, white) = watch("reading", |_| listing.read_frames())?;
        self.white = white;
        Ok(frames.pixels().map(f64::from))
    }

    /// Writes each column of `part` as a frame, with `shade` giving each entry's grey.
    pub fn write(
        &self,
        to: &Destination,
        part: &DMatrix<f64>,
        shade: fn(f64) -> f64,
    ) -> Result<()> {
        to.clear()?;
        for (name, frame) in self.names.iter().zip(part.column_iter()) {
            let path = to.folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&to.folder))
                .with_context(|| format!("cannot make {}", to.folder.display()))?;
            let image = Image::from_fn(self.size, |row, at| {
                shade(frame[row * self.size.width() + at]) as f32
            });
            uninterrupted(|| image.write_frame(&frame_signature(name), self.white, &path))?;
        }
        Ok(())
    }
}

impl Destination {
    /// The earlier frames go first, so that even an interrupted run leaves no mix of two videos.
    fn clear(&self) -> Result<()> {
        for frame in &self.earlier_frames {
            fs::remove_file(frame).with_context(|| format!("cannot remove {}", frame.display()))?;
            // A folder that still holds something refuses to go.
            let mut inner = frame.ancestors().skip(1).take_while(|&inner| inner != self.folder);
            inner.all(|folder| fs::remove_dir(folder).is_ok());
        }
        Ok(())
    }
}
