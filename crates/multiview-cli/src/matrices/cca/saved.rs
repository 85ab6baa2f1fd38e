//! The file of `--save`: a signature, a version, the fit as one line of JSON, and a checksum.
//! `docs/cca.md` describes it.

use std::collections::HashSet;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cca::{AnyMap, Fit};
use matrix_files::{write_atomically, write_privately};
use serde::{Deserialize, Serialize};

use super::covariates::Coding;
use super::data::{Data, View};
use crate::outputs::CCA_FIT;
use crate::progress::uninterrupted;

const VERSION: u32 = 1;
const DAMAGED: &str = "is damaged or cut short: restore a copy, or fit again";

#[derive(Serialize, Deserialize)]
pub struct Saved {
    pub views: Vec<SavedView>,
    pub covariates: Option<Coding>,
    pub fit: Fit<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedView {
    pub width: usize,
    /// The columns' names, if those tell them apart.
    pub names: Option<Vec<String>>,
}

impl Saved {
    pub fn new(data: &Data, fit: Fit<f64>) -> Self {
        let tell_apart = |names: &Vec<String>| {
            let mut seen = HashSet::new();
            names.iter().all(|name| !name.is_empty() && seen.insert(name))
        };
        let view = |view: &View| SavedView {
            width: view.table.values.nrows(),
            names: view.table.column_names.clone().filter(tell_apart),
        };
        let covariates = data.covariates.as_ref().map(|(coding, _)| coding.clone());
        Self { views: data.views.iter().map(view).collect(), covariates, fit }
    }

    pub fn is_linear(&self) -> bool {
        matches!(self.fit.model().x(), AnyMap::Linear(_))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let body = serde_json::to_string(self)?;
        let checksum = crc32fast::hash(body.as_bytes());
        let contents =
            |file: &mut dyn Write| writeln!(file, "{CCA_FIT}{VERSION}\n{body}\n{checksum:08x}");
        // A kernel's fit holds samples.
        Ok(uninterrupted(|| match self.is_linear() {
            true => write_atomically(path, contents),
            false => write_privately(path, contents),
        })?)
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::decode(path).with_context(|| path.display().to_string())
    }

    fn decode(path: &Path) -> Result<Self> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        Read::by_ref(&mut file).take(CCA_FIT.len() as u64).read_to_end(&mut bytes)?;
        ensure!(bytes == CCA_FIT.as_bytes(), "is not a fit that `cca --save` wrote");
        free_memory::check((file.metadata()?.len() as usize).saturating_mul(2))?;
        bytes.clear();
        file.read_to_end(&mut bytes)?;
        // Lines may have come to end as they do on Windows.
        let mut lines = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
        let number = |line: Option<&[u8]>, radix| {
            u32::from_str_radix(str::from_utf8(line?).ok()?, radix).ok()
        };
        match number(lines.next(), 10) {
            Some(VERSION) => {}
            None | Some(0) => bail!(DAMAGED),
            Some(newer) => bail!(
                "has format version {newer}, which is newer than this release: upgrade multiview"
            ),
        }
        let body = lines.next().context(DAMAGED)?;
        ensure!(number(lines.next(), 16) == Some(crc32fast::hash(body)), DAMAGED);
        let saved: Self = serde_json::from_slice(body).context(DAMAGED)?;
        ensure!(saved.views.len() == saved.fit.model().views().count(), DAMAGED);
        Ok(saved)
    }
}
