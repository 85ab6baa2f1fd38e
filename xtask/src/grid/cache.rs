//! Finished fits, so that an interrupted run resumes.
//!
//! A result is filed under a digest of all that could change it: this program's own bytes, the
//! threads, every pixel and label of the trial, the method and the seed.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::Result;
use multiview::Trial;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

#[derive(Clone)]
pub struct Cache {
    folder: PathBuf,
    digest: Sha256,
    /// Whether to ignore what is there.
    fresh: bool,
}

impl Cache {
    pub fn open(folder: PathBuf, fresh: bool) -> Result<Self> {
        let mut digest = Sha256::new_with_prefix(fs::read(env::current_exe()?)?);
        digest.update(format!("{} {}", rayon::current_num_threads(), crate::output::machine()));
        Ok(Self { folder, digest, fresh })
    }

    /// The part of the cache that belongs to this trial and seed.
    pub fn of(&self, trial: &Trial, seed: u64) -> Self {
        let mut part = self.clone();
        part.digest.update(seed.to_le_bytes());
        for set in [Some(&trial.train), trial.gallery.as_ref(), Some(&trial.probes)] {
            let labels = set.map(|set| (set.size(), set.classes(), set.views()));
            part.digest.update(format!("{labels:?}"));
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
        let path = self.folder.join(hex::encode(self.digest.clone().chain_update(name).finalize()));
        let filed = fs::read(&path).ok().filter(|_| !self.fresh);
        if let Some(result) = filed.and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok((result, true));
        }
        let result = compute()?;
        faceio::write_atomically(&path, |file| Ok(serde_json::to_writer(file, &result)?))?;
        Ok((result, false))
    }
}

#[cfg(test)]
mod tests {
    use eval::Pick;

    use super::*;

    #[test]
    fn a_result_is_reused_only_for_the_same_work() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::open(folder.path().into(), false).unwrap();
        let faces = facesynth::Studio { subjects: 2, lights: 3, ..Default::default() }.render();
        let trial = Trial::split(&faces, Pick::First(2), 0).unwrap();
        let get = |cache: &Cache, trial, seed, name, new: u8| {
            cache.of(trial, seed).get_or(name, || Ok(new)).unwrap().0
        };
        assert_eq!(get(&cache, &trial, 0, "pca", 1), 1);
        assert_eq!(get(&cache, &trial, 0, "pca", 2), 1);

        let mut retouched = trial.clone();
        retouched.probes.images_mut().last().unwrap()[7] += 0.01;
        let other_code = Cache { digest: Sha256::new(), ..cache.clone() };
        assert_eq!(get(&cache, &retouched, 0, "pca", 3), 3);
        assert_eq!(get(&cache, &trial, 1, "pca", 4), 4);
        assert_eq!(get(&cache, &trial, 0, "lda", 5), 5);
        assert_eq!(get(&other_code, &trial, 0, "pca", 6), 6);
        assert_eq!(get(&Cache { fresh: true, ..cache }, &trial, 0, "pca", 7), 7);
    }
}
