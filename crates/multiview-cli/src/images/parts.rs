//! Saves what a model has learned, for other programs.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use multiview::Recogniser;

use crate::outputs::{Kind, Outputs};
use crate::progress::uninterrupted;

#[derive(clap::Args)]
pub struct Parts {
    /// Save the projection, any dictionaries and the gallery's features in an npz file
    #[arg(long, value_name = "OUT", aliases = ["projection", "dictionaries"])]
    matrices: Option<PathBuf>,
}

impl Parts {
    pub fn claim(&self, outputs: &mut Outputs) -> Result<()> {
        let Some(path) = &self.matrices else { return Ok(()) };
        let is_npz = matrix_files::extension(path) == "npz";
        ensure!(
            is_npz,
            "{}: --matrices writes several arrays, so its name ends in .npz",
            path.display()
        );
        outputs.claim(path, Kind::Archive)
    }

    /// Returns a line that says what was written, and the arrays' names.
    pub fn write(&self, model: &Recogniser) -> Result<(String, Vec<String>)> {
        let Some(path) = &self.matrices else { return Ok(Default::default()) };
        let matrices = model.matrices();
        uninterrupted(|| matrix_files::write_archive(path, &matrices))?;
        let names = Vec::from_iter(matrices.into_iter().map(|(name, _)| name));
        Ok((format!("\nWrote {}, with {}.", path.display(), matrix_files::listed(&names)), names))
    }
}
