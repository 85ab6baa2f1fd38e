//! A folder of frames as a matrix, and back.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use faceio::{Entry, Image, Size, Sizing};
use nalgebra::DMatrix;

use crate::files::resolved;
use crate::progress::uninterrupted;

pub struct Frames {
    folder: PathBuf,
    /// Each frame's output, relative to an output folder.
    names: Vec<PathBuf>,
    size: Size,
}

impl Frames {
    pub fn read(folder: &Path) -> Result<(Self, DMatrix<f64>)> {
        let (paths, _) = faceio::list_images(folder)?;
        let entries = paths.iter().cloned().map(Entry::unlabelled).collect();
        let frames = faceio::read_entries(folder, entries, Sizing::Native)?;
        let name = |path: &PathBuf| path.strip_prefix(folder).unwrap_or(path).with_extension("png");
        let names: Vec<PathBuf> = paths.iter().map(name).collect();
        let distinct = names.iter().collect::<HashSet<_>>().len();
        ensure!(
            distinct == names.len(),
            "{}: two frames differ only in their extension",
            folder.display()
        );
        Ok((
            Self { folder: resolved(folder)?, names, size: frames.size() },
            frames.pixels().map(f64::from),
        ))
    }

    /// The folders asked for or, if none was, two new ones in the current folder.
    pub fn output_folders(&self, asked: [&Option<PathBuf>; 2]) -> Result<[Option<PathBuf>; 2]> {
        let usual = |part| {
            let name = self.folder.file_name().unwrap_or_default().to_string_lossy();
            Some(PathBuf::from(format!("{name}-{part}")))
        };
        let folders = match asked {
            [None, None] => ["background", "foreground"].map(usual),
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
        Ok(folders)
    }

    pub fn write(&self, folder: &Path, part: &DMatrix<f64>) -> Result<()> {
        for (name, frame) in self.names.iter().zip(part.column_iter()) {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .with_context(|| format!("cannot make {}", folder.display()))?;
            let image =
                Image::from_fn(self.size, |row, at| frame[row * self.size.width() + at] as f32);
            uninterrupted(|| image.write_png(&path))?;
        }
        Ok(())
    }
}
