//! Orthogonal matching pursuit from the Gram matrix (Rubinstein, Zibulevsky and Elad, 2008).
//!
//! An atom's gain is its squared correlations over its squared norm outside the active atoms. The
//! samples are scaled to a norm of 1.

use lowrank_core::Real;
use lowrank_linalg::{fold_lanes, l2_norm, larger, vectorised};

use super::active_set::ActiveSet;
use super::group::{Group, Solver};
use super::omp::{Omp, Selection};
use super::rows::{BLOCK, Block, any_negative, lanes, lanes_where};
use crate::codes::Draft;

/// A squared residual is known well enough once it is this many times its rounding error.
const MARGIN: f64 = 16.0;

pub(super) struct Pursuit<T> {
    settings: Omp,
    active: ActiveSet<T>,
    /// Each atom's squared norm outside the active ones. Infinity bars it.
    outside: Vec<Block<T>>,
    /// For each orthonormal direction, each sample's coordinate.
    coordinates: Vec<T>,
    /// For each sample, each active atom's coefficient.
    codes: Vec<T>,
}

/// How the choice of atoms ended.
struct Ending<T> {
    /// The squared residual, as 1 less the squared coordinates. Cancellation can spoil it.
    unexplained: T,
    /// Whether it passed over an atom that correlates with the residual, because the Gram matrix
    /// cannot tell it from the active ones.
    has_skipped: bool,
}

impl<T: Real> Solver<T> for Pursuit<T> {
    fn solve(&mut self, mut group: Group<'_, T>, out: &mut Draft<T>) -> bool {
        vectorised(
            #[inline(always)]
            || {
                let goal = (T::of(self.settings.error) / group.norm).powi(2);
                let ending = self.choose_atoms(&mut group, goal);
                self.find_coefficients(&group);
                if !self.is_certain(&group, ending, goal) {
                    return false;
                }
                let atoms = self.active.atoms();
                for sample in 0..group.samples.ncols() {
                    let code = &self.codes[sample * atoms.len()..];
                    out.push(atoms.iter().copied().zip(code.iter().copied()));
                }
                true
            },
        )
    }
}

impl<T: Real> Pursuit<T> {
    pub fn new(settings: Omp) -> Self {
        let (outside, coordinates, codes) = Default::default();
        Self { settings, active: ActiveSet::default(), outside, coordinates, codes }
    }

    #[inline(always)]
    fn choose_atoms(&mut self, group: &mut Group<'_, T>, goal: T) -> Ending<T> {
        let Self { settings, active, outside, coordinates, .. } = self;
        let (atoms, samples) = (group.atoms, group.samples.ncols());
        let (correlations, blocks) = (&mut *group.correlations, atoms.squares.len());
        let scale = group.norm.recip();
        correlations.as_flattened_mut().iter_mut().for_each(|correlation| *correlation *= scale);
        active.clear(blocks);
        coordinates.clear();
        // These err on the low side, so that rounding cannot hide a nearly dependent atom's gain.
        let share = T::one() - atoms.roundoff();
        outside.clear();
        for squares in &atoms.squares {
            outside.push(lanes(|lane| squares[lane] * share));
        }

        // Rounding must not pass more atoms as independent than there are features.
        let most_atoms = settings.max_atoms.min(atoms.observed().len());
        let least_gain = (T::EPSILON * T::of(32.0)).powi(2);
        let shortening = T::of(f64::from(settings.selection == Selection::LeastResidual));
        let (mut unexplained, mut has_skipped) = (T::one(), false);
        let mut best = best_gain(correlations, outside, least_gain);
        while let Some(atom) = best.atom.filter(|_| unexplained > goal) {
            outside.as_flattened_mut()[atom] = T::of(f64::INFINITY);
            let Some(inverse) = active.push(atom, atoms, T::zero()) else {
                let own = correlations.as_flattened()[atom..].iter().step_by(blocks * BLOCK);
                let square: T = own.map(|&correlation| correlation * correlation).sum();
                has_skipped |= square > least_gain * atoms.squares.as_flattened()[atom];
                best = best_gain(correlations, outside, least_gain);
                continue;
            };
            let known = coordinates.len();
            for sample in 0..samples {
                let coordinate = correlations[sample * blocks..].as_flattened()[atom] * inverse;
                coordinates.push(coordinate);
                unexplained -= coordinate * coordinate;
            }
            if active.atoms().len() == most_atoms || unexplained <= goal {
                break;
            }
            best = Leader::above(least_gain);
            let (newest, outside) = (&coordinates[known..], &mut outside[..]);
            active.add_direction(
                atoms,
                T::zero(),
                #[inline(always)]
                |at, along| {
                    let mut squares = project_out(&mut correlations[at], newest[0], along);
                    for (sample, &coordinate) in newest.iter().enumerate().skip(1) {
                        let more =
                            project_out(&mut correlations[sample * blocks + at], coordinate, along);
                        squares = lanes(|lane| squares[lane] + more[lane]);
                    }
                    let own = &mut outside[at];
                    let shorter = lanes(|lane| own[lane] - shortening * along[lane] * along[lane]);
                    *own = shorter;
                    best.offer(at, squares, shorter);
                },
            );
        }
        Ending { unexplained, has_skipped }
    }

    #[inline(always)]
    fn find_coefficients(&mut self, group: &Group<'_, T>) {
        let samples = group.samples.ncols();
        self.codes.clear();
        for sample in 0..samples {
            let own = self.coordinates.iter().skip(sample).step_by(samples);
            self.active.solve_upper(own.map(|&along| along * group.norm), &mut self.codes);
        }
    }

    /// Whether the codes are those of exact arithmetic, to within rounding. Only where the estimate
    /// of the residual leaves that open is the true residual computed.
    #[inline(always)]
    fn is_certain(&self, group: &Group<'_, T>, ending: Ending<T>, goal: T) -> bool {
        let (atoms, squares) = (self.active.atoms(), group.atoms.squares.as_flattened());
        // The squared norms of the terms of `x - D a`, whose errors are independent.
        let mut terms = T::one();
        let scale = group.norm.recip();
        for code in self.codes.chunks_exact(atoms.len().max(1)) {
            for (&atom, &value) in atoms.iter().zip(code) {
                terms += (value * scale).powi(2) * squares[atom];
            }
        }
        let rounding = group.atoms.roundoff() * terms;
        let is_full = atoms.len() == self.settings.max_atoms.min(group.atoms.count());
        let is_within_error = ending.unexplained + rounding <= goal;
        let is_clear_of_rounding = ending.unexplained.max(goal) > rounding * T::of(MARGIN);
        let (error, exact_fit) = (self.settings.error, 16.0 * (T::EPSILON * group.norm).as_f64());
        if is_clear_of_rounding && !ending.has_skipped {
            is_within_error || is_full || self.stops_in_time(group, error)
        } else {
            self.stops_in_time(group, if error > 0.0 { error.min(exact_fit) } else { exact_fit })
        }
    }

    /// Whether the true residual is at most `enough`, and the last atom was needed.
    #[inline(never)]
    fn stops_in_time(&self, group: &Group<'_, T>, enough: f64) -> bool {
        let atoms = self.active.atoms();
        let squares = (0..group.samples.ncols()).map(|sample| {
            group.squared_residual(sample, atoms, &self.codes[sample * atoms.len()..])
        });
        let residual = squares.sum::<f64>().sqrt();
        let last =
            &self.coordinates[self.coordinates.len().saturating_sub(group.samples.ncols())..];
        let before_last = residual.hypot((l2_norm(last) * group.norm).as_f64());
        residual <= enough && before_last > enough.max(self.settings.error)
    }
}

#[inline(always)]
fn best_gain<T: Real>(correlations: &[Block<T>], outside: &[Block<T>], least: T) -> Leader<T> {
    let mut best = Leader::above(least);
    for (at, &own) in outside.iter().enumerate() {
        let mut squares = Block::<T>::default();
        for block in correlations[at..].chunks(outside.len()).map(|rest| &rest[0]) {
            squares = lanes(|lane| squares[lane] + block[lane] * block[lane]);
        }
        best.offer(at, squares, own);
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
    fn offer(&mut self, at: usize, squares: Block<T>, outside: Block<T>) {
        if any_negative(lanes(|lane| self.gain * outside[lane] - squares[lane])) {
            self.replace(at, &lanes(|lane| squares[lane] / larger(outside[lane], T::MIN_POSITIVE)));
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
