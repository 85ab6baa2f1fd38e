//! Where results go.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

/// A folder under `target/`, made if need be.
pub fn scratch(name: &str) -> Result<PathBuf> {
    let target = env::var_os("CARGO_TARGET_DIR").map_or(workspace().join("target"), PathBuf::from);
    make_folder(target.join(name))
}

pub fn make_folder(path: PathBuf) -> Result<PathBuf> {
    fs::create_dir_all(&path).with_context(|| format!("cannot make {}", path.display()))?;
    Ok(std::path::absolute(path)?)
}

/// The path of a file in `docs/results`.
pub fn published(name: &str) -> PathBuf {
    workspace().join("docs/results").join(name)
}

/// Replaces that file.
pub fn publish(name: &str, text: &str) -> Result<()> {
    faceio::write_atomically(&published(name), |file| file.write_all(text.as_bytes()))?;
    eprintln!("Wrote docs/results/{name}");
    Ok(())
}

pub fn print(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{}", text.trim_end()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

/// The processor and the threads in use, to stand beside any time.
pub fn machine() -> String {
    format!("{} threads of {}", rayon::current_num_threads(), processor())
}

pub fn processor() -> String {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let model = model.map_or(env::consts::ARCH, |(_, model)| model);
    format!("an {} processor ({model})", env::consts::ARCH)
}
