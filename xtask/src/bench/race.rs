//! Times one piece of work on both sides, in turns.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use nalgebra::DMatrix;

use super::peer::{Identity, Peer};
use super::synthetic::Draw;
use super::timing::{Runs, Timing};

/// A peer that takes longer than this runs three times instead of five.
pub const SLOW_SECONDS: f64 = 20.0;
/// In a quick race, a peer that takes longer than this runs once.
pub const QUICK_SECONDS: f64 = 60.0;

/// OpenBLAS's threads spin for a moment after their work.
const SETTLE: Duration = Duration::from_millis(150);

/// The folder that both sides read their input from.
pub struct Track<'a> {
    pub python: &'a Path,
    pub folder: PathBuf,
    pub is_quick: bool,
    pub seed: u64,
}

/// What a race shows.
pub struct Finish {
    pub identity: Identity,
    pub theirs: Runs,
    pub ours: Runs,
    /// Our time on one thread over our time on all.
    pub thread_gain: f64,
    /// How the answers compare, in words.
    pub agreement: String,
}

impl Track<'_> {
    pub fn draw(&self) -> Draw {
        Draw::new(self.seed)
    }

    /// Saves an input for the peer.
    pub fn share(&self, name: &str, samples: &DMatrix<f64>) -> Result<()> {
        Ok(matrix_files::write_matrix(&self.folder.join(format!("{name}.npy")), samples)?)
    }

    /// `call` names the peer and its arguments. `compare` gets our answer and the peer's, and fails
    /// unless ours is as accurate.
    pub fn race<A: Send>(
        &self,
        call: &[&dyn ToString],
        ours: impl Fn() -> Result<A> + Sync,
        compare: impl FnOnce(A, DMatrix<f64>) -> Result<String>,
    ) -> Result<Finish> {
        let call: Vec<String> = call.iter().map(|word| word.to_string()).collect();
        let (mut peer, first) = Peer::fastest(self.python, &self.folder, &call)?;
        let (mut their_runs, mut our_runs) = (vec![first], Vec::new());
        let runs = match first.seconds {
            seconds if self.is_quick && seconds > QUICK_SECONDS => 1,
            seconds if seconds > SLOW_SECONDS => 3,
            _ => 5,
        };
        thread::sleep(SETTLE);
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        let alone = one_thread.install(|| Timing::of(&ours))?.0;
        let answer = loop {
            let (timing, answer) = Timing::of(&ours)?;
            our_runs.push(timing);
            if our_runs.len() == runs {
                break answer;
            }
            drop(answer);
            their_runs.push(peer.ask("run")?);
            thread::sleep(SETTLE);
        };
        peer.ask("answer")?;
        let options = matrix_files::MatrixOptions::default();
        let their_answer = matrix_files::read_matrix(&self.folder.join("answer.npy"), &options)?;
        let ours = Runs::new(our_runs);
        Ok(Finish {
            identity: peer.identity.clone(),
            theirs: Runs::new(their_runs),
            thread_gain: alone.seconds / ours.median(),
            ours,
            agreement: compare(answer, their_answer)?,
        })
    }
}

impl Finish {
    pub fn ratio(&self) -> f64 {
        self.theirs.median() / self.ours.median()
    }

    /// Adds the time of the `work` that neither side can avoid.
    pub fn beside<A>(mut self, what: &str, work: impl Fn() -> Result<A>) -> Result<Self> {
        let runs = (0..3).map(|_| Ok(Timing::of(&work)?.0)).collect::<Result<_>>()?;
        self.agreement += &format!(". {what} alone: {} ms", Runs::new(runs));
        Ok(self)
    }
}

/// Requires that two answers are within `tolerance` of each other, relative to the peer's.
pub fn agree(ours: &DMatrix<f64>, theirs: &DMatrix<f64>, tolerance: f64) -> Result<String> {
    ensure!(ours.shape() == theirs.shape(), "the answers differ in shape");
    let distance = (ours - theirs).norm() / theirs.norm();
    ensure!(distance <= tolerance, "the answers differ by {distance:.1e}");
    Ok(format!("within {distance:.0e}"))
}

/// Requires that our `measure`, of which less is better, is at most `slack` above the peer's.
pub fn as_low(measure: &str, ours: f64, theirs: f64, slack: f64) -> Result<String> {
    let both = format!("{measure} {ours:.5e}; the peer {theirs:.5e}");
    ensure!(ours <= theirs * (1.0 + slack), "{both}");
    Ok(both)
}
