use std::array::from_fn;

use lowrank_core::{Real, check};
use lowrank_linalg::{column_of, fold_lanes, larger, length};
use nalgebra::DMatrixView;

use super::active_set::ActiveSet;
use super::batches::{Group, Solver, code_all};
use super::rows::{BLOCK, Block};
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
    /// For each atom: its squared length outside the active ones.
    outside: Vec<Block<T>>,

    /// For each direction, each sample's coordinate.
    coordinates: Vec<T>,
    code: Vec<T>,
}

impl<T: Real> Solver<T> for Pursuit<T> {
    #[inline(always)]
    fn solve(&mut self, mut group: Group<'_, T>, out: &mut Draft<T>) -> bool {
        let (Omp { max_atoms, error, selection, .. }, state) = (self.settings, &mut self.state);
        let size = state.start(&mut group);
        let goal = (T::of(error) / size).powi(2);
        let mut unexplained = T::one();
        while unexplained > goal && state.active.atoms().len() < max_atoms {
            let Some(atom) = state.best_atom(&group) else { break };
            if state.active.push(atom, &group.atoms, T::zero()) {
                unexplained -= state.project_out(atom, &mut group, selection);
            }
            state.outside.as_flattened_mut()[atom] = T::of(f64::INFINITY);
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
        let size = size.max(T::MIN_POSITIVE);
        let inverse = size.recip();
        group.correlations.as_flattened_mut().iter_mut().for_each(|entry| *entry *= inverse);
        self.active.clear(group.atoms.squares.len());
        self.coordinates.clear();
        self.outside.clear();
        self.outside.extend_from_slice(group.atoms.squares);

        size
    }

    /// The atom that gains most, unless all that is left is rounding.
    #[inline(always)]
    fn best_atom(&self, group: &Group<'_, T>) -> Option<usize> {
        let (blocks, mut most) = (self.outside.len(), (T::EPSILON * T::of(32.0)).powi(2));
        let (first, others) = group.correlations.split_at(blocks);
        let (mut best, mut gains) = (None, [T::zero(); BLOCK]);
        for (block, (first, outside)) in first.iter().zip(&self.outside).enumerate() {
            let mut squares = first.map(|c| c * c);
            for row in others.iter().skip(block).step_by(blocks) {
                (0..BLOCK).for_each(|lane| squares[lane] += row[lane] * row[lane]);
            }
            // Few blocks beat the best so far, and only those pay for a division.
            if (0..BLOCK).fold(false, |any, lane| any | (squares[lane] > most * outside[lane])) {
                let own: Block<T> =
                    from_fn(|lane| squares[lane] / larger(outside[lane], T::MIN_POSITIVE));
                let top = fold_lanes(&own, T::zero(), |gain| gain, larger);
                if top > most {
                    (most, best, gains) = (top, Some(block), own);
                }
            }
        }
        Some(best? * BLOCK + gains.iter().position(|&gain| gain == most)?)
    }

    /// Takes the newest direction out of the residuals and the atoms. Returns what it explains.
    #[inline(always)]
    fn project_out(&mut self, atom: usize, group: &mut Group<'_, T>, selection: Selection) -> T {
        let (direction, inverse) = self.active.newest();
        let (direction, mut explained) = (direction.as_flattened(), T::zero());
        let mut shortens_atoms = selection == Selection::LeastResidual;
        for row in group.correlations.as_flattened_mut().chunks_exact_mut(direction.len()) {
            let coordinate = row[atom] * inverse;
            if std::mem::take(&mut shortens_atoms) {
                for ((c, square), &along) in
                    row.iter_mut().zip(self.outside.as_flattened_mut()).zip(direction)
                {
                    (*c, *square) = (*c - coordinate * along, *square - along * along);
                }
            } else {
                lowrank_linalg::add_scaled(row, -coordinate, direction);
            }
            self.coordinates.push(coordinate);
            explained += coordinate * coordinate;
        }

        explained
    }
}
