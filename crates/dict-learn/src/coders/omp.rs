use lowrank_core::{Real, check};
use lowrank_linalg::{column_of, larger, length};
use nalgebra::DMatrixView;

use super::active_set::ActiveSet;
use super::batches::{Group, Solver, code_all};
use super::rows::{Block, highest};
use crate::codes::Draft;
use crate::{Coder, Codes, Error};

/// Which atom [`Omp`] takes next.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Selection {
    /// The one that leaves the least residual after refitting, as in SPAMS.
    #[default]
    LeastResidual,
    /// The one at the smallest angle to the residual, as in scikit-learn.
    Correlation,
}

/// Orthogonal matching pursuit: takes one atom after another, and refits them all each time.
///
/// It stops at the first limit that it meets, or when the atoms explain the sample. A code of `s`
/// atoms out of `k` costs `s^2 k` operations, after the sample's product with the atoms.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Omp {
    /// The most atoms in a code.
    pub max_atoms: usize,
    /// A residual of this length is good enough. It is not squared.
    pub error: f64,
    /// Which atom comes next.
    pub selection: Selection,
    /// Above 1, this many consecutive samples share their atoms: simultaneous OMP. The error then
    /// applies to the whole group's residual.
    pub group_size: usize,
}

impl Omp {
    /// Codes of at most `max_atoms` atoms.
    pub fn by_count(max_atoms: usize) -> Self {
        Self { max_atoms, error: 0.0, selection: Selection::default(), group_size: 1 }
    }

    /// Codes that leave a residual no longer than `error`.
    pub fn by_error(error: f64) -> Self {
        Self { error, ..Self::by_count(usize::MAX) }
    }
}

impl<T: Real> Coder<T> for Omp {
    fn encode(
        &self,
        dictionary: DMatrixView<'_, T>,
        samples: DMatrixView<'_, T>,
        observed: Option<DMatrixView<'_, bool>>,
    ) -> Result<Codes<T>, Error> {
        check::count("the most atoms in a code", self.max_atoms)?;
        check::non_negative("the error", self.error)?;
        let solver = || Pursuit { settings: *self, state: State::default() };
        code_all(dictionary, samples, observed, self.group_size, solver)
    }

    fn group_size(&self) -> usize {
        self.group_size
    }
}

struct Pursuit<T> {
    settings: Omp,
    state: State<T>,
}

/// The group is scaled to length 1, so that no square overflows or vanishes.
#[derive(Default)]
struct State<T> {
    active: ActiveSet<T>,
    /// For each atom: its squared length outside the active ones, and what it would gain.
    outside: Vec<Block<T>>,
    gains: Vec<Block<T>>,

    /// For each direction, each sample's coordinate.
    coordinates: Vec<T>,
    code: Vec<T>,
}

impl<T: Real> Solver<T> for Pursuit<T> {
    #[inline(always)]
    fn solve(&mut self, mut group: Group<'_, T>, out: &mut Draft<T>) -> bool {
        let (Omp { max_atoms, error, selection, .. }, state) = (self.settings, &mut self.state);
        let size = state.start(&mut group);
        let (goal, rounding) = ((T::of(error) / size).powi(2), (T::EPSILON * T::of(32.0)).powi(2));
        let mut unexplained = T::one();
        while unexplained > goal {
            let Some((atom, _)) = highest(&state.gains).filter(|&(_, gain)| gain > rounding) else {
                break;
            };
            state.outside.as_flattened_mut()[atom] = T::of(f64::INFINITY);
            state.gains.as_flattened_mut()[atom] = T::zero();
            if state.active.push(atom, &group.atoms, T::zero()) {
                unexplained -= state.note_coordinates(atom, &group);
                if state.active.atoms().len() == max_atoms || unexplained <= goal {
                    break;
                }
                state.project_out(&mut group, selection);
            }
        }
        for sample in 0..group.samples.ncols() {
            let own = state.coordinates.iter().skip(sample).step_by(group.samples.ncols());
            state.code.clear();
            state.code.extend(own.map(|&coordinate| coordinate * size));
            state.active.back_substitute(&mut state.code);
            out.push(state.active.atoms().iter().copied().zip(state.code.iter().copied()));
        }
        true
    }
}

impl<T: Real> State<T> {
    /// Returns the group's length.
    #[inline(always)]
    fn start(&mut self, group: &mut Group<'_, T>) -> T {
        let mut size = length(column_of(group.samples, 0));
        for sample in 1..group.samples.ncols() {
            size = size.hypot(length(column_of(group.samples, sample)));
        }
        let (size, blocks) = (size.max(T::MIN_POSITIVE), group.atoms.squares.len());
        self.active.clear(blocks);
        self.coordinates.clear();
        self.outside.clear();
        self.outside.extend_from_slice(group.atoms.squares);
        self.gains.resize(blocks, Default::default());
        let inverse = size.recip();
        let (outside, gains) = (&mut self.outside[..], &mut self.gains[..]);
        rescore(group.correlations, group.atoms.squares, outside, gains, T::zero(), |_| {
            (inverse, T::zero())
        });
        size
    }

    /// Keeps each sample's coordinate along the newest direction. Returns what they explain.
    #[inline(always)]
    fn note_coordinates(&mut self, atom: usize, group: &Group<'_, T>) -> T {
        let ((direction, inverse), mut explained) = (self.active.newest(), T::zero());
        for sample in 0..group.samples.ncols() {
            let coordinate =
                group.correlations[sample * direction.len()..].as_flattened()[atom] * inverse;
            self.coordinates.push(coordinate);
            explained += coordinate * coordinate;
        }
        explained
    }

    /// Takes the newest direction out of the residuals, and out of the atoms if they are judged so.
    #[inline(always)]
    fn project_out(&mut self, group: &mut Group<'_, T>, selection: Selection) {
        let shortening = T::of(f64::from(selection == Selection::LeastResidual));
        let newest = &self.coordinates[self.coordinates.len() - group.samples.ncols()..];
        let (direction, change) =
            (self.active.newest().0, |sample: usize| (T::one(), newest[sample]));
        rescore(
            group.correlations,
            direction,
            &mut self.outside,
            &mut self.gains,
            shortening,
            change,
        );
    }
}

/// Changes each sample's correlations to `scale c - amount direction`, by its `change`. Then finds
/// the atoms' gains: their squared correlations over their squared lengths `outside`.
///
/// The first sample's pass does all of that, so that its loads and stores hide the divisions.
#[inline(always)]
fn rescore<T: Real>(
    correlations: &mut [Block<T>],
    direction: &[Block<T>],
    outside: &mut [Block<T>],
    gains: &mut [Block<T>],
    shortening: T,
    change: impl Fn(usize) -> (T, T),
) {
    let (first, others) = correlations.split_at_mut(direction.len());
    let (direction, gains) = (direction.as_flattened(), gains.as_flattened_mut());
    let is_alone = others.is_empty();
    if !is_alone {
        gains.fill(T::zero());
        for (sample, row) in (1..).zip(others.as_flattened_mut().chunks_exact_mut(direction.len()))
        {
            let (scale, amount) = change(sample);
            for ((c, gain), &along) in row.iter_mut().zip(&mut *gains).zip(direction) {
                *c = scale * *c - amount * along;
                *gain += *c * *c;
            }
        }
    }
    let (scale, amount) = change(0);
    let atoms = first.as_flattened_mut().iter_mut().zip(gains).zip(outside.as_flattened_mut());
    for (((c, gain), square), &along) in atoms.zip(direction) {
        let (new, shorter) = (scale * *c - amount * along, *square - shortening * along * along);
        let pull = if is_alone { new * new } else { *gain + new * new };
        (*c, *square, *gain) = (new, shorter, pull / larger(shorter, T::MIN_POSITIVE));
    }
}
