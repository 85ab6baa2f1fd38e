//! The one rule for every output. A subcommand claims each output before its long work.
//!
//! An output never replaces an input or another output. Without `--force`, it replaces only an
//! empty file or what this command wrote as the same kind of output.

mod kind;
mod lock;
mod place;
mod unmarked;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

pub use self::kind::{CCA_FIT, CCA_TITLE, DEMO, Kind, SHEET, frame_signature};
use self::kind::{FRAME, objection_to_classes};
pub use self::lock::ModelLock;
pub use self::place::resolved;
use self::place::{Identity, identity};

#[derive(clap::Args, Clone, Copy)]
pub struct Force {
    /// Replace whatever is in an output's place, unless it is an input
    #[arg(long)]
    force: bool,
}

/// The outputs of one run.
pub struct Outputs {
    force: bool,
    inputs: Vec<PathBuf>,
    /// Those of the inputs. They are looked up when the first existing file is met.
    identities: Option<HashSet<Identity>>,
    claimed: HashSet<PathBuf>,
    /// Earlier frames that bear no mark.
    adopted: HashSet<PathBuf>,
}

impl Outputs {
    pub fn new(Force { force }: Force, inputs: Vec<PathBuf>) -> Self {
        Self { force, inputs, identities: None, claimed: HashSet::new(), adopted: HashSet::new() }
    }

    /// Requires that a file of this `kind` may be written at `path`.
    pub fn claim(&mut self, path: &Path, kind: Kind<'_>) -> Result<()> {
        let has_folder = resolved(path)?.parent().is_some_and(Path::is_dir);
        ensure!(has_folder, "{}: its folder does not exist", path.display());
        if matches!(kind, Kind::Matrix) {
            matrix_files::MatrixFormat::of(path)?;
        }
        self.claim_place(path, kind)
    }

    /// The same for a model of these `classes`. No other run changes it while the lock is held.
    pub fn claim_model(&mut self, path: &Path, classes: &[String]) -> Result<ModelLock> {
        self.claim(path, Kind::Model)?;
        let lock = ModelLock::take(path)?;
        self.unless_forced(path, || objection_to_classes(path, classes)).map(|()| lock)
    }

    /// Counts two files as earlier frames if they are the background and the foreground of `frame`.
    pub fn adopt_parts_of(&mut self, frame: &Path, parts: [PathBuf; 2]) {
        if unmarked::is_split_of(frame, &parts[0], &parts[1]) {
            self.adopted.extend(parts);
        }
    }

    /// Requires that frames of these `names` may be written in `folder`, which need not exist.
    /// Returns the frames that an earlier run left there, which have to go.
    pub fn claim_frames(&mut self, folder: &Path, names: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let shown = folder.display();
        ensure!(
            folder.is_dir() || !folder.exists(),
            "{shown} is a file: give the name of a folder"
        );
        names.iter().try_for_each(|name| self.claim_place(&folder.join(name), Kind::Frame))?;
        let (mut earlier, mut foreign) = (Vec::new(), None);
        for entry in WalkDir::new(folder).min_depth(1).into_iter().take_while(|_| folder.exists()) {
            let entry = entry.with_context(|| format!("cannot look into {shown}"))?;
            let path = entry.path();
            if !entry.file_type().is_file() || !faceio::has_image_extension(path) {
                continue;
            }
            // A frame that was renamed, or written for a folder further down, stays.
            match faceio::png_software(path) {
                Some(own) if own == frame_signature(entry.relative_path()) => {
                    self.refuse_input(path)?;
                    earlier.push(path.to_owned());
                }
                Some(other) if other.starts_with(FRAME) => {}
                _ if self.adopted.contains(path) => earlier.push(path.to_owned()),
                _ => foreign = Some(path.to_owned()),
            }
        }
        if let Some(image) = foreign.filter(|_| earlier.is_empty() && !self.force) {
            let image = image.display();
            bail!(
                "{shown} holds other images, such as {image}: choose another folder, or give --force"
            );
        }
        Ok(earlier)
    }

    fn claim_place(&mut self, path: &Path, kind: Kind<'_>) -> Result<()> {
        let shown = path.display();
        ensure!(self.claimed.insert(resolved(path)?), "{shown} is given for two outputs");
        let Ok(found) = fs::metadata(path) else { return Ok(()) };
        ensure!(!found.is_dir(), "{shown} is a folder: give the name of a file");
        ensure!(found.is_file(), "{shown} is not an ordinary file");
        self.refuse_input(path)?;
        if self.adopted.contains(path) {
            return Ok(());
        }
        self.unless_forced(path, || kind.objection_to_replacing(path))
    }

    fn unless_forced(&self, path: &Path, objection: impl FnOnce() -> Option<String>) -> Result<()> {
        let has_contents = fs::metadata(path).is_ok_and(|found| found.len() > 0);
        if has_contents
            && !self.force
            && let Some(objection) = objection()
        {
            let shown = path.display();
            bail!("{shown} {objection}. Choose another output, or give --force to replace it");
        }
        Ok(())
    }

    fn refuse_input(&mut self, path: &Path) -> Result<()> {
        let inputs = (self.identities).get_or_insert_with(|| {
            self.inputs.iter().filter_map(|input| identity(input)).collect()
        });
        let is_input = identity(path).is_some_and(|own| inputs.contains(&own));
        ensure!(!is_input, "{} is an input: choose another output", path.display());
        Ok(())
    }
}
