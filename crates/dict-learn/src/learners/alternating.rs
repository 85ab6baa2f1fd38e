use lowrank_core::{Input, Iteration, Observer, Real, Run, Stopping, check, unobserved};
use lowrank_linalg::{gram, solve_shifted, unit_columns};
use nalgebra::{DMatrix, DMatrixView};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::moments::Moments;
use super::seeds::seed_atoms;
use super::{dual, ksvd, mean_cost, relative_change};
use crate::{Coder, Codes, Error, Learned, Stream};

/// Two atoms at a cosine above this are one.
const DUPLICATE: f64 = 0.99;

/// How [`Alternating`] moves the atoms, given the codes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Update {
    /// K-SVD (Aharon, Elad and Bruckstein, 2006): each atom and its coefficients become the best
    /// term of rank one for the samples that use it.
    KSvd,
    /// The same with one power step in place of the SVD (Rubinstein, Zibulevsky and Elad, 2008).
    #[default]
    ApproximateKSvd,
    /// The method of optimal directions (Engan, Aase and Husøy, 1999): least squares for all atoms
    /// at once, and then unit length.
    Mod,
    /// The best atoms within the unit ball, by Newton's method on the Lagrange dual (Lee, Battle,
    /// Raina and Ng, 2006).
    LagrangeDual,
}

/// Learns a dictionary by coding all samples and updating all atoms, in turns.
///
/// Between rounds, atoms that are unused or duplicates are replaced by samples.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Alternating<C> {
    /// How many atoms to learn.
    pub atoms: usize,
    /// How samples are coded.
    pub coder: C,
    /// How the atoms move.
    pub update: Update,
    /// How many turns each takes.
    pub rounds: usize,
    /// Draws the samples that become atoms.
    pub seed: u64,
}

impl<C> Alternating<C> {
    /// Thirty rounds.
    pub fn new(atoms: usize, coder: C, update: Update) -> Self {
        Self { atoms, coder, update, rounds: 30, seed: 0 }
    }

    /// Learns from samples that are columns, some of which are the first atoms.
    pub fn fit<'a, T: Real>(&self, samples: impl Into<Input<'a, T>>) -> Result<Learned<T>, Error>
    where
        C: Coder<T>,
    {
        let samples = samples.into();
        let samples = samples.view();
        let start = Stream::seeded(self.atoms, samples, self.seed)?.dictionary().clone();
        Ok(self.run_from(start, samples, unobserved)?.partial())
    }

    /// Like [`fit`](Self::fit), but from this dictionary. `observer` sees each round and may cancel.
    pub fn run_from<'a, T: Real>(
        &self,
        start: DMatrix<T>,
        samples: impl Into<Input<'a, T>>,
        observer: impl Observer,
    ) -> Result<Run<Learned<T>>, Error>
    where
        C: Coder<T>,
    {
        let samples = samples.into();
        let samples = samples.view();
        let _span = tracing::debug_span!("dictionary", atoms = self.atoms).entered();
        check::not_empty("the samples", samples)?;
        check::shape("the first dictionary", (samples.nrows(), self.atoms), start.shape())?;
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(1);
        let dictionary = unit_columns(start);
        let mut turns =
            Turns { settings: self, samples, dictionary, codes: None, rng, reseeded: 0 };
        let report = Stopping::iterate_exactly(self.rounds, &mut turns, observer)?;
        let Turns { dictionary, reseeded, .. } = turns;
        Ok(Run::new(Learned { dictionary, reseeded, report }, report))
    }
}

struct Turns<'a, T: Real, C> {
    settings: &'a Alternating<C>,
    samples: DMatrixView<'a, T>,
    dictionary: DMatrix<T>,
    codes: Option<Codes<T>>,
    rng: ChaCha8Rng,
    reseeded: usize,
}

impl<T: Real, C: Coder<T>> Iteration for Turns<'_, T, C> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        let before = self.dictionary.clone();
        self.reseed();
        let codes = self.settings.coder.code(&self.dictionary, self.samples)?;
        self.codes = Some(self.update(codes)?);
        Ok(relative_change(&before, &self.dictionary))
    }

    fn objective(&self) -> Result<f64, Error> {
        let Some(codes) = &self.codes else { return Ok(0.0) };
        Ok(mean_cost(&codes.residual(&self.dictionary, self.samples)?, codes, &self.settings.coder))
    }
}

impl<T: Real, C> Turns<'_, T, C> {
    fn reseed(&mut self) {
        let Some(codes) = &self.codes else { return };
        let mut is_used = vec![false; self.dictionary.ncols()];
        codes.0.row_indices().iter().for_each(|&atom| is_used[atom] = true);
        let cosines = gram(&unit_columns(self.dictionary.clone()));
        let repeats = |atom: usize| {
            (0..atom).any(|other| is_used[other] && cosines[(other, atom)].abs() > T::of(DUPLICATE))
        };
        let dead: Vec<usize> =
            (0..is_used.len()).filter(|&at| !is_used[at] || repeats(at)).collect();
        seed_atoms(&mut self.dictionary, &dead, self.samples, &mut self.rng);
        self.reseeded += dead.len();
    }

    /// Moves the atoms. Returns the codes that go with them.
    fn update(&mut self, mut codes: Codes<T>) -> Result<Codes<T>, Error> {
        let update = self.settings.update;
        if matches!(update, Update::KSvd | Update::ApproximateKSvd) {
            return ksvd::sweep(&mut self.dictionary, self.samples, &codes, update == Update::KSvd);
        }
        let mut moments = Moments::zeros(self.dictionary.shape());
        moments.add(self.samples, &codes, T::one())?;
        let moments = moments.anchored(&self.dictionary);
        if update == Update::LagrangeDual {
            self.dictionary = dual::best_atoms(&moments, &self.dictionary)?;
            return Ok(codes);
        }
        let free = solve_shifted(moments.gram, T::zero(), &moments.cross.transpose())?;
        let lengths = lowrank_linalg::row_norms(&free);
        codes.0.triplet_iter_mut().for_each(|(atom, _, value)| *value *= lengths[atom]);
        self.dictionary = unit_columns(free.transpose());
        Ok(codes)
    }
}
