use lowrank_core::{Real, check};
use lowrank_linalg::{column_of, fold_lanes, l2_norm, larger};
use nalgebra::DMatrixView;

use super::active_set::ActiveSet;
use super::batches::{Group, Solver, code_all};
use super::rows::{BLOCK, Block, any_negative, lanes, lanes_where};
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

#[derive(Default)]
struct State<T> {
    active: ActiveSet<T>,
    /// Each atom's squared length outside the active ones. Infinity bars it.
    outside: Vec<Block<T>>,
    /// For each direction, each sample's coordinate.
    coordinates: Vec<T>,
    code: Vec<T>,
}

impl<T: Real> Solver<T> for Pursuit<T> {
    /// An atom's gain is its squared correlations over its squared length outside.
    #[inline(always)]
    fn solve(&mut self, group: Group<'_, T>, out: &mut Draft<T>) -> bool {
        let Omp { max_atoms, error, selection, .. } = self.settings;
        let State { active, outside, coordinates, code } = &mut self.state;
        let Group { atoms, samples, correlations } = group;
        let (size, blocks) = (scale_to_unit_length(samples, correlations), atoms.squares.len());
        active.clear(blocks);
        coordinates.clear();
        outside.clear();
        outside.extend_from_slice(&atoms.squares);

        let (goal, rounding) = ((T::of(error) / size).powi(2), (T::EPSILON * T::of(32.0)).powi(2));
        let shortening = T::of(f64::from(selection == Selection::LeastResidual));
        let (mut unexplained, mut best) = (T::one(), best_gain(correlations, outside, rounding));
        while let Some(atom) = best.atom.filter(|_| unexplained > goal) {
            outside.as_flattened_mut()[atom] = T::of(f64::INFINITY);
            let Some(inverse) = active.push(atom, atoms, T::zero()) else {
                best = best_gain(correlations, outside, rounding);
                continue;
            };
            let known = coordinates.len();
            for sample in 0..samples.ncols() {
                let coordinate = correlations[sample * blocks..].as_flattened()[atom] * inverse;
                coordinates.push(coordinate);
                unexplained -= coordinate * coordinate;
            }
            if active.atoms().len() == max_atoms || unexplained <= goal {
                break;
            }
            best = Leader::above(rounding);
            let (newest, outside) = (&coordinates[known..], &mut outside[..]);
            active.add_direction(
                atoms,
                T::zero(),
                #[inline(always)]
                |at, along| {
                    let mut pulls = project_out(&mut correlations[at], newest[0], along);
                    for (sample, &coordinate) in newest.iter().enumerate().skip(1) {
                        let more =
                            project_out(&mut correlations[sample * blocks + at], coordinate, along);
                        pulls = lanes(|lane| pulls[lane] + more[lane]);
                    }
                    let own = &mut outside[at];
                    let shorter = lanes(|lane| own[lane] - shortening * along[lane] * along[lane]);
                    *own = shorter;
                    best.offer(at, pulls, shorter);
                },
            );
        }
        for sample in 0..samples.ncols() {
            let own = coordinates.iter().skip(sample).step_by(samples.ncols());
            code.clear();
            code.extend(own.map(|&coordinate| coordinate * size));
            active.back_substitute(code);
            out.push(active.atoms().iter().copied().zip(code.iter().copied()));
        }
        true
    }
}

/// Scales the correlations to those of a group of length 1, so that no square overflows or
/// vanishes. Returns the group's length.
#[inline(always)]
fn scale_to_unit_length<T: Real>(samples: DMatrixView<'_, T>, correlations: &mut [Block<T>]) -> T {
    let mut size = l2_norm(column_of(samples, 0)).max(T::MIN_POSITIVE);
    for sample in 1..samples.ncols() {
        size = size.hypot(l2_norm(column_of(samples, sample)));
    }
    let inverse = size.recip();
    correlations.as_flattened_mut().iter_mut().for_each(|correlation| *correlation *= inverse);
    size
}

#[inline(always)]
fn best_gain<T: Real>(correlations: &[Block<T>], outside: &[Block<T>], least: T) -> Leader<T> {
    let mut best = Leader::above(least);
    for (at, &own) in outside.iter().enumerate() {
        let mut pulls = Block::<T>::default();
        for block in correlations[at..].chunks(outside.len()).map(|rest| &rest[0]) {
            pulls = lanes(|lane| pulls[lane] + block[lane] * block[lane]);
        }
        best.offer(at, pulls, own);
    }
    best
}

/// Takes a `direction` out of a sample's correlations, by its `coordinate`. Returns their squares.
#[inline(always)]
fn project_out<T: Real>(
    correlations: &mut Block<T>,
    coordinate: T,
    direction: Block<T>,
) -> Block<T> {
    let rest = lanes(|lane| correlations[lane] - coordinate * direction[lane]);
    *correlations = rest;
    lanes(|lane| rest[lane] * rest[lane])
}

/// The atom that gains most, among those offered so far. The first wins a tie.
struct Leader<T> {
    gain: T,
    atom: Option<usize>,
}

impl<T: Real> Leader<T> {
    #[inline(always)]
    fn above(least: T) -> Self {
        Self { gain: least, atom: None }
    }

    /// Few blocks hold a new leader, and only those need the slow divisions.
    #[inline(always)]
    fn offer(&mut self, at: usize, pulls: Block<T>, outside: Block<T>) {
        if any_negative(lanes(|lane| self.gain * outside[lane] - pulls[lane])) {
            self.replace(at, &lanes(|lane| pulls[lane] / larger(outside[lane], T::MIN_POSITIVE)));
        }
    }

    /// Inlined, it would spoil the vector code of the whole pass.
    #[inline(never)]
    fn replace(&mut self, at: usize, gains: &Block<T>) {
        let gain = fold_lanes(gains, T::zero(), |gain| gain, larger);
        if gain > self.gain {
            let lane = lanes_where(|lane| gains[lane] == gain).next();
            *self = Self { gain, atom: lane.map(|lane| at * BLOCK + lane) };
        }
    }
}
