//! Times one piece of work on both sides, in turns.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::Result;
use nalgebra::DMatrix;

use super::peer::{Identity, Peer, Timing};

/// A peer that takes longer than this runs three times instead of five.
pub const SLOW_SECONDS: f64 = 20.0;
/// In a quick race, a peer that takes longer than this runs once.
pub const QUICK_SECONDS: f64 = 60.0;

/// OpenBLAS's threads spin for a moment after their work.
const SETTLE: Duration = Duration::from_millis(300);

/// The folder that both sides read their input from.
pub struct Track<'a> {
    pub python: &'a Path,
    pub folder: PathBuf,
    pub is_quick: bool,
}

/// What a race shows.
pub struct Finish {
    pub identity: Identity,
    pub theirs: Times,
    pub ours: Times,
    /// How the answers compare, in words.
    pub agreement: String,
}

impl Track<'_> {
    /// Saves an input for the peer, a sample in each row.
    pub fn share(&self, name: &str, samples: &DMatrix<f64>) -> Result<()> {
        Ok(faceio::write_matrix(&self.folder.join(format!("{name}.npy")), samples)?)
    }

    /// `call` names the peer and its arguments. `compare` gets our answer, the peer's answer and
    /// the peer's rounds, and fails unless ours is as accurate.
    pub fn race<A>(
        &self,
        call: &[&dyn ToString],
        ours: impl Fn() -> Result<A>,
        compare: impl FnOnce(A, DMatrix<f64>, Option<usize>) -> Result<String>,
    ) -> Result<Finish> {
        let call: Vec<String> = call.iter().map(|word| word.to_string()).collect();
        let (mut peer, first) = Peer::fastest(self.python, &self.folder, &call)?;
        let Timing { seconds, rounds } = first;
        let (mut their_times, mut our_times) = (vec![seconds], Vec::new());
        let runs = match seconds {
            _ if self.is_quick && seconds > QUICK_SECONDS => 1,
            _ if seconds > SLOW_SECONDS => 3,
            _ => 5,
        };
        let answer = loop {
            thread::sleep(SETTLE);
            let start = Instant::now();
            let answer = ours()?;
            our_times.push(start.elapsed().as_secs_f64());
            if our_times.len() == runs {
                break answer;
            }
            their_times.push(peer.run()?.seconds);
        };
        let options = faceio::CsvOptions::default();
        let their_answer = faceio::read_matrix(&self.folder.join("answer.npy"), &options)?;
        Ok(Finish {
            identity: peer.identity.clone(),
            theirs: Times::new(their_times),
            ours: Times::new(our_times),
            agreement: compare(answer, their_answer, rounds)?,
        })
    }
}

impl Finish {
    pub fn ratio(&self) -> f64 {
        self.theirs.median() / self.ours.median()
    }
}

/// Seconds, in ascending order.
pub struct Times(Vec<f64>);

impl Times {
    fn new(mut seconds: Vec<f64>) -> Self {
        seconds.sort_by(f64::total_cmp);
        Self(seconds)
    }

    pub fn median(&self) -> f64 {
        self.0[self.0.len() / 2]
    }
}

impl fmt::Display for Times {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = (2.0 - self.median().log10().floor()).max(0.0) as usize;
        let (median, least, most) = (self.median(), self.0[0], self.0[self.0.len() - 1]);
        if self.0.len() == 1 {
            return write!(formatter, "{median:.digits$} (one run)");
        }
        write!(formatter, "{median:.digits$} ({least:.digits$} to {most:.digits$})")
    }
}
