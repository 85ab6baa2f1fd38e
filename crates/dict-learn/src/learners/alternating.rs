use lowrank_core::{Input, Iteration, Observer, Real, Run, Stopping, check, unobserved};
use lowrank_linalg::{converted, row_norms, solve_shifted, unit_columns};
use nalgebra::{DMatrix, DMatrixView};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::moments::Moments;
use super::seeds::{dead_atoms, first_atoms, seed_atoms};
use super::{dual, ksvd, mean_cost, relative_change};
use crate::{Coder, Codes, Error, Learned};

/// How [`Alternating`] moves the atoms, given the codes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Update {
    /// K-SVD (Aharon, Elad and Bruckstein, 2006): each atom and its coefficients become the best
    /// term of rank one for the samples that use it.
    KSvd,
    /// The same with one power step in place of the SVD (Rubinstein, Zibulevsky and Elad, 2008).
    #[default]
    ApproximateKSvd,
    /// The method of optimal directions (Engan, Aase and Husøy, 1999): least squares for all atoms
    /// at once, and then unit norm.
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
    /// K: how many atoms to learn.
    #[doc(alias = "n_components")]
    pub atoms: usize,
    /// How samples are coded.
    pub coder: C,
    /// How the atoms move.
    pub update: Update,
    /// How many turns each takes.
    #[doc(alias = "max_iter")]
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
        Ok(self.run(samples, unobserved)?.converged()?)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each round and may cancel.
    pub fn run<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
        observer: impl Observer,
    ) -> Result<Run<Learned<T>>, Error>
    where
        C: Coder<T>,
    {
        let samples = samples.into();
        self.run_from(first_atoms(self.atoms, samples.view(), self.seed)?, samples.view(), observer)
    }

    /// Like [`run`](Self::run), but from this dictionary.
    pub fn run_from<'d, 'a, T: Real>(
        &self,
        start: impl Into<Input<'d, T>>,
        samples: impl Into<Input<'a, T>>,
        mut observer: impl Observer,
    ) -> Result<Run<Learned<T>>, Error>
    where
        C: Coder<T>,
    {
        let &Self { atoms, ref coder, update, rounds, seed } = self;
        let settings = Alternating { atoms, coder: coder as &dyn Coder<T>, update, rounds, seed };
        alternate(settings, start.into().into_owned(), samples.into().view(), &mut observer)
    }
}

fn alternate<T: Real>(
    settings: Alternating<&dyn Coder<T>>,
    start: DMatrix<T>,
    samples: DMatrixView<'_, T>,
    observer: &mut dyn Observer,
) -> Result<Run<Learned<T>>, Error> {
    let _span = tracing::debug_span!("dictionary", atoms = settings.atoms).entered();
    check::not_empty("the samples", samples)?;
    check::shape("the first dictionary", (samples.nrows(), settings.atoms), start.shape())?;
    let mut rng = ChaCha8Rng::seed_from_u64(settings.seed);
    rng.set_stream(1);
    let dictionary = unit_columns(start);
    let mut turns = Turns { settings, samples, dictionary, codes: None, rng, reseeded: 0 };
    let report = Stopping::iterate_exactly(settings.rounds, &mut turns, observer)?;
    let Turns { dictionary, reseeded, .. } = turns;
    Ok(Run::new(Learned { dictionary, reseeded, report }, report))
}

struct Turns<'c, 'a, T: Real> {
    settings: Alternating<&'c dyn Coder<T>>,
    samples: DMatrixView<'a, T>,
    dictionary: DMatrix<T>,
    codes: Option<Codes<T>>,
    rng: ChaCha8Rng,
    reseeded: usize,
}

impl<T: Real> Iteration for Turns<'_, '_, T> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        let before = self.dictionary.clone();
        self.reseed()?;
        let codes = self.settings.coder.encode(self.dictionary.as_view(), self.samples, None)?;
        self.codes = Some(self.update(codes)?);
        Ok(relative_change(&before, &self.dictionary))
    }

    fn objective(&self) -> Result<f64, Error> {
        let Some(codes) = &self.codes else { return Ok(0.0) };
        Ok(mean_cost(&codes.residual(&self.dictionary, self.samples)?, codes, self.settings.coder))
    }
}

impl<T: Real> Turns<'_, '_, T> {
    fn reseed(&mut self) -> Result<(), Error> {
        let Some(codes) = &self.codes else { return Ok(()) };
        let dead = dead_atoms(&self.dictionary, self.samples, codes)?;
        seed_atoms(&mut self.dictionary, &dead, self.samples, &mut self.rng);
        self.reseeded += dead.len();
        Ok(())
    }

    /// Moves the atoms. Returns the codes that go with them.
    fn update(&mut self, mut codes: Codes<T>) -> Result<Codes<T>, Error> {
        let update = self.settings.update;
        if matches!(update, Update::KSvd | Update::ApproximateKSvd) {
            return ksvd::sweep(&mut self.dictionary, self.samples, &codes, update == Update::KSvd);
        }
        let mut moments = Moments::zeros(self.dictionary.shape())?;
        moments.add(self.samples, &codes, T::one())?;
        let present = converted(&self.dictionary);
        let moments = moments.anchored(&present);
        if update == Update::LagrangeDual {
            self.dictionary = converted(dual::best_atoms(&moments, &present)?);
            return Ok(codes);
        }
        let free = solve_shifted(moments.gram, 0.0, moments.cross.transpose())?;
        let norms = row_norms(&free);
        codes.0.triplet_iter_mut().for_each(|(atom, _, value)| *value *= T::of(norms[atom]));
        self.dictionary = converted(unit_columns(free.transpose()));
        Ok(codes)
    }
}
