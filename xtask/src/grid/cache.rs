//! Finished fits, so that an interrupted run resumes.
//!
//! A result is filed under a digest of all that could change it: this program's own bytes, the
//! processor, a fit's threads, every pixel and label of the trial, the method and the seed.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::Result;
use multiview::Trial;
use ring::digest::{Context, SHA256};
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Clone)]
pub struct Cache {
    folder: PathBuf,
    digest: Context,
    /// Whether to ignore what is there.
    fresh: bool,
}

impl Cache {
    pub fn open(folder: PathBuf, processor: &str, fresh: bool) -> Result<Self> {
        let mut digest = Context::new(&SHA256);
        digest.update(&fs::read(env::current_exe()?)?);
        digest.update(processor.as_bytes());
        Ok(Self { folder, digest, fresh })
    }

    /// The part of the cache for fits that each have so many `threads`, which changes their rounding.
    pub fn on_threads(&self, threads: usize) -> Self {
        let mut part = self.clone();
        part.digest.update(&threads.to_le_bytes());
        part
    }

    /// The part of the cache that belongs to this trial and seed.
    pub fn of(&self, trial: &Trial, seed: u64) -> Self {
        let mut part = self.clone();
        part.digest.update(&seed.to_le_bytes());
        for set in [Some(&trial.train), trial.gallery.as_ref(), Some(&trial.probes)] {
            let labels = set.map(|set| (set.size(), set.classes(), set.views()));
            part.digest.update(format!("{labels:?}").as_bytes());
            set.inspect(|set| part.digest.update(bytemuck::cast_slice(set.pixels().as_slice())));
        }
        part
    }

    /// The result filed under `name`, or else `compute`'s. Says whether it was there.
    pub fn get_or<R: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        compute: impl FnOnce() -> Result<R>,
    ) -> Result<(R, bool)> {
        let mut digest = self.digest.clone();
        digest.update(name.as_bytes());
        let path = self.folder.join(hex::encode(digest.finish()));
        let filed = fs::read(&path).ok().filter(|_| !self.fresh);
        if let Some(result) = filed.and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok((result, true));
        }
        let result = compute()?;
        faceio::write_atomically(&path, |file| Ok(serde_json::to_writer(file, &result)?))?;
        Ok((result, false))
    }
}
