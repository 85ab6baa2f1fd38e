use lowrank_core::{Input, Iteration, Observer, Real, Run, Stopping, check, threads, unobserved};
use lowrank_linalg::{column_of, unit_columns};
use nalgebra::{DMatrix, DMatrixView};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::moments::Moments;
use super::seeds::{first_atoms, seed_atoms};
use super::{mean_cost, relative_change};
use crate::compiled::compiled;
use crate::{Coder, Codes, Error, Learned, update_atoms};

/// An atom is dead if it is unused after this many samples for each atom.
const PATIENCE: usize = 4;

/// Online dictionary learning (Mairal, Bach, Ponce and Sapiro, 2009), on samples in memory.
///
/// It shuffles the samples and feeds them to a [`Stream`], a batch at a time. A round is one pass.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Online<C> {
    /// K: how many atoms to learn.
    #[doc(alias = "n_components")]
    pub atoms: usize,
    /// How samples are coded.
    pub coder: C,
    /// η: the samples in a batch.
    pub batch_size: usize,
    /// How often each sample is visited.
    #[doc(alias("max_iter", "epochs"))]
    pub passes: usize,
    /// Seeds the first atoms and the order of the samples.
    pub seed: u64,
}

impl<C> Online<C> {
    /// Ten passes, in batches of 256.
    pub fn new(atoms: usize, coder: C) -> Self {
        Self { atoms, coder, batch_size: 256, passes: 10, seed: 0 }
    }

    /// Learns from samples that are columns.
    pub fn fit<'a, T: Real>(&self, samples: impl Into<Input<'a, T>>) -> Result<Learned<T>, Error>
    where
        C: Coder<T>,
    {
        Ok(self.run(samples, unobserved)?.converged()?)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each pass and may cancel.
    pub fn run<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
        mut observer: impl Observer,
    ) -> Result<Run<Learned<T>>, Error>
    where
        C: Coder<T>,
    {
        let &Self { atoms, ref coder, batch_size, passes, seed } = self;
        let settings = Online { atoms, coder: coder as &dyn Coder<T>, batch_size, passes, seed };
        compiled!(learn, Learn<T>)(settings, samples.into().view(), &mut observer)
    }
}

type Learn<T> = fn(
    Online<&dyn Coder<T>>,
    DMatrixView<'_, T>,
    &mut dyn Observer,
) -> Result<Run<Learned<T>>, Error>;

fn learn<T: Real>(
    settings: Online<&dyn Coder<T>>,
    samples: DMatrixView<'_, T>,
    observer: &mut dyn Observer,
) -> Result<Run<Learned<T>>, Error> {
    let _span = tracing::debug_span!("online dictionary", atoms = settings.atoms).entered();
    check::count("the batch size", settings.batch_size)?;
    check::count("the group size", settings.coder.group_size())?;
    let stream = Stream::seeded(settings.atoms, samples, settings.seed)?;
    let mut passes = Passes { settings, samples, stream, last: None };
    let report = Stopping::iterate_exactly(settings.passes, &mut passes, observer)?;
    let Stream { dictionary, reseeded, .. } = passes.stream;
    Ok(Run::new(Learned { dictionary, reseeded, report }, report))
}

struct Passes<'c, 'a, T: Real> {
    settings: Online<&'c dyn Coder<T>>,
    samples: DMatrixView<'a, T>,
    stream: Stream<T>,
    last: Option<(DMatrix<T>, Codes<T>)>,
}

impl<T: Real> Iteration for Passes<'_, '_, T> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        let (Online { coder, batch_size, .. }, (features, count)) =
            (self.settings, self.samples.shape());
        let (group, before) = (coder.group_size().min(count), self.stream.dictionary.clone());
        // A last group that is short stays last, so that the others stay whole.
        let mut firsts: Vec<usize> = (0..count).step_by(group).collect();
        firsts[..count / group].shuffle(&mut self.stream.rng());
        for firsts in firsts.chunks(batch_size.div_ceil(group)) {
            let mut entries = Vec::with_capacity(features * group * firsts.len());
            for at in firsts.iter().flat_map(|&first| first..count.min(first + group)) {
                entries.extend_from_slice(column_of(self.samples, at));
            }
            let batch = DMatrix::from_vec(features, entries.len() / features, entries);
            let codes = self.stream.learn_from(coder, batch.as_view())?;
            self.last = Some((batch, codes));
        }
        Ok(relative_change(&before, &self.stream.dictionary))
    }

    fn objective(&self) -> Result<f64, Error> {
        let Some((batch, codes)) = &self.last else { return Ok(0.0) };
        let residual = codes.residual(&self.stream.dictionary, batch.as_view())?;
        Ok(mean_cost(&residual, codes, self.settings.coder))
    }
}

/// A dictionary that learns from batches as they come, in memory that does not grow.
///
/// Each batch is coded, added to running sums in which later batches weigh more, and followed by
/// one sweep of [`update_atoms`]. A clone, or a copy saved through serde, resumes exactly.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Stream<T: Real> {
    dictionary: DMatrix<T>,
    moments: Moments<T>,
    seed: u64,
    batches: u64,
    since_reseeding: usize,
    reseeded: usize,
}

impl<T: Real> Stream<T> {
    /// Starts from these atoms, scaled to unit norm. `seed` draws the samples that replace dead ones.
    pub fn new<'a>(dictionary: impl Into<Input<'a, T>>, seed: u64) -> Result<Self, Error> {
        let dictionary = dictionary.into().into_owned();
        check::data("the dictionary", dictionary.as_view())?;
        Self::of_unit_atoms(unit_columns(dictionary), seed)
    }

    fn of_unit_atoms(dictionary: DMatrix<T>, seed: u64) -> Result<Self, Error> {
        let moments = Moments::zeros(dictionary.shape())?;
        Ok(Self { dictionary, moments, seed, batches: 0, since_reseeding: 0, reseeded: 0 })
    }

    /// Starts from as many of these `samples` as there are `atoms`.
    pub fn seeded<'a>(
        atoms: usize,
        samples: impl Into<Input<'a, T>>,
        seed: u64,
    ) -> Result<Self, Error> {
        Self::of_unit_atoms(first_atoms(atoms, samples.into().view(), seed)?, seed)
    }

    /// Learns from one more batch. Returns its codes in the dictionary as it was before.
    pub fn feed<'a>(
        &mut self,
        coder: impl Coder<T>,
        batch: impl Into<Input<'a, T>>,
    ) -> Result<Codes<T>, Error> {
        type Feed<T> =
            fn(&mut Stream<T>, &dyn Coder<T>, DMatrixView<'_, T>) -> Result<Codes<T>, Error>;
        compiled!(Stream::learn_in_pool, Feed<T>)(self, &coder, batch.into().view())
    }

    /// The steps are too short to wake the pool for each.
    fn learn_in_pool(
        &mut self,
        coder: &dyn Coder<T>,
        batch: DMatrixView<'_, T>,
    ) -> Result<Codes<T>, Error> {
        check::not_empty("the batch", batch)?;
        threads::in_pool(|| self.learn_from(coder, batch))
    }

    fn learn_from(
        &mut self,
        coder: &dyn Coder<T>,
        batch: DMatrixView<'_, T>,
    ) -> Result<Codes<T>, Error> {
        let codes = coder.encode(self.dictionary.as_view(), batch, None)?;
        self.moments.add(batch, &codes, T::of((self.batches + 1) as f64))?;
        self.batches += 1;
        update_atoms(&mut self.dictionary, &self.moments.gram, &self.moments.cross, 1)?;

        self.since_reseeding += batch.ncols();
        if self.since_reseeding >= PATIENCE * self.dictionary.ncols() {
            let (dead, mut rng) = (self.moments.unused(), self.rng());
            seed_atoms(&mut self.dictionary, &dead, batch, &mut rng);
            (self.since_reseeding, self.reseeded) = (0, self.reseeded + dead.len());
        }
        Ok(codes)
    }

    /// The atoms so far.
    pub fn dictionary(&self) -> &DMatrix<T> {
        &self.dictionary
    }

    /// How often an atom that no code had used was replaced by a sample.
    pub fn reseeded(&self) -> usize {
        self.reseeded
    }

    /// A stream of its own for each batch, so that no generator has to be saved.
    fn rng(&self) -> ChaCha8Rng {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(self.batches + 1);
        rng
    }
}
