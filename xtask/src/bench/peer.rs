//! Python peers, in an environment of their own.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::timing::Timing;
use crate::output;

/// Installs the pinned peers unless they are there. Returns the interpreter.
pub fn install() -> Result<PathBuf> {
    let folder = output::scratch("bench/python")?;
    let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let (pins, installed) = (scripts().join("requirements.txt"), folder.join("requirements.txt"));
    if fs::read(&installed).ok() != Some(fs::read(&pins)?) {
        eprintln!("Installing the peers in {}", folder.display());
        succeed(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
        succeed(Command::new(&python).args(["-m", "pip", "install", "-qr"]).arg(&pins))?;
        fs::copy(pins, installed)?;
    }
    Ok(python)
}

fn scripts() -> PathBuf {
    output::workspace().join("xtask/peers")
}

pub fn succeed(command: &mut Command) -> Result<()> {
    let status = command.stdout(io::stderr()).status();
    ensure!(
        status.with_context(|| format!("cannot run {command:?}"))?.success(),
        "{command:?} failed"
    );
    Ok(())
}

#[derive(Clone, Default, Deserialize)]
pub struct Identity {
    pub peer: String,
    /// The BLAS kernel in use.
    pub kernel: String,
}

/// A process that holds its inputs and runs on request, so that its runs can alternate with ours.
pub struct Peer {
    pub identity: Identity,
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Peer {
    /// Starts a peer on its fastest BLAS kernel. Also returns the run that showed that.
    pub fn fastest(python: &Path, folder: &Path, call: &[String]) -> Result<(Self, Timing)> {
        let mut best = Self::start(python, folder, call, None)?;
        let mut timing: Timing = best.reply()?;
        // An old OpenBLAS takes a new processor for one without AVX2.
        let modern = ["", "Haswell", "Zen", "SkylakeX", "Cooperlake", "SapphireRapids"];
        if has_avx2() && !best.identity.kernel.split(", ").all(|kernel| modern.contains(&kernel)) {
            let mut other = Self::start(python, folder, call, Some("Haswell"))?;
            let other_timing: Timing = other.reply()?;
            if other_timing.seconds < timing.seconds {
                (best, timing) = (other, other_timing);
            }
        }
        Ok((best, timing))
    }

    fn start(python: &Path, folder: &Path, call: &[String], kernel: Option<&str>) -> Result<Self> {
        let threads = rayon::current_num_threads().to_string();
        let mut process = Command::new(python)
            .arg("-B")
            .arg(scripts().join("serve.py"))
            .arg(&call[0])
            .arg(folder)
            .args(&call[1..])
            .env_remove("OPENBLAS_CORETYPE")
            .env_remove("OPENBLAS_L2_SIZE")
            .envs(kernel.map(|kernel| ("OPENBLAS_CORETYPE", kernel)))
            .envs(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"].map(|name| (name, &threads)))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let lines =
            BufReader::new(process.stdout.take().context("the peer has no output")?).lines();
        let mut peer = Self { identity: Identity::default(), process, lines };
        peer.identity = peer.reply()?;
        Ok(peer)
    }

    pub fn ask(&mut self, request: &str) -> Result<Timing> {
        writeln!(self.process.stdin.as_mut().context("the peer has no input")?, "{request}")?;
        self.reply()
    }

    fn reply<T: DeserializeOwned>(&mut self) -> Result<T> {
        Ok(serde_json::from_str(&self.lines.next().context("the peer failed")??)?)
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}

fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
