use lowrank_core::Real;

use super::atoms::Atoms;
use super::rows::{Block, Rows, lanes};

/// The atoms that a code uses. With their QR factors `D_A = Q L'`, it holds `L` and `Q'D`.
#[derive(Default)]
pub(super) struct ActiveSet<T> {
    atoms: Vec<usize>,
    /// A row for each column of `Q`, of its products with all atoms. Stale rows may follow.
    directions: Vec<Block<T>>,
    blocks: usize,
    /// The rows of `L` end to end, each stopping before the diagonal.
    factor: Vec<T>,
    inverse_diagonal: Vec<T>,
    scratch: Vec<Block<T>>,
}

impl<T: Real> ActiveSet<T> {
    pub fn atoms(&self) -> &[usize] {
        &self.atoms
    }

    pub fn directions(&self) -> Rows<'_, T> {
        Rows { blocks: &self.directions, width: self.blocks }
    }

    pub fn clear(&mut self, blocks: usize) {
        self.blocks = blocks;
        self.atoms.clear();
        self.factor.clear();
        self.inverse_diagonal.clear();
    }

    /// Adds `atom` last, unless it depends on the others. Returns one over its norm outside
    /// them. A `ridge` gives each atom a direction of its own.
    ///
    /// Before any further change, [`add_direction`](Self::add_direction) has to follow.
    #[inline(always)]
    pub fn push(&mut self, atom: usize, atoms: &Atoms<'_, T>, ridge: T) -> Option<T> {
        let (count, start) = (self.atoms.len(), self.factor.len());
        let square = atoms.squares.as_flattened()[atom] + ridge;
        let pivot = square - self.extend_factor(atom, count);
        if pivot <= square * T::EPSILON * T::of(1024.0) + T::MIN_POSITIVE / T::EPSILON {
            self.factor.truncate(start);
            return None;
        }
        let inverse = pivot.sqrt().recip();
        self.atoms.push(atom);
        self.inverse_diagonal.push(inverse);
        Some(inverse)
    }

    /// Finds the newest atom's row of `Q'D`. `visit` gets each block while it is in the registers,
    /// so that a coder's whole step is one pass.
    #[inline(always)]
    pub fn add_direction(
        &mut self,
        atoms: &Atoms<'_, T>,
        ridge: T,
        mut visit: impl FnMut(usize, Block<T>),
    ) {
        let (last, width) = (self.atoms.len() - 1, self.blocks);
        if self.directions.len() <= last * width {
            self.directions.resize((last + 1) * width, Default::default());
        }
        let (weights, inverse) =
            (&self.factor[self.factor.len() - last..], self.inverse_diagonal[last]);
        let (earlier, new) = self.directions.split_at_mut(last * width);
        let earlier = Rows { blocks: earlier, width };
        let products = atoms.products(self.atoms[last], ridge, &mut self.scratch);
        for (at, (new, &products)) in new.iter_mut().zip(products).enumerate() {
            let rest = earlier.subtracted_from(products, at, weights.iter().copied().enumerate());
            let direction = lanes(|lane| rest[lane] * inverse);
            *new = direction;
            visit(at, direction);
        }
    }

    /// Appends the products of `atom` with the first `count` directions. Returns their squares' sum.
    #[inline(always)]
    fn extend_factor(&mut self, atom: usize, count: usize) -> T {
        let (width, directions) =
            (self.blocks * super::rows::BLOCK, self.directions.as_flattened());
        let mut squares = T::zero();
        self.factor.extend((0..count).map(|row| {
            let product = directions[row * width + atom];
            squares += product * product;
            product
        }));
        squares
    }

    /// Removes the atom at `position`, by rotations that move its own direction to the end.
    #[inline(always)]
    pub fn remove(&mut self, position: usize) {
        self.atoms.remove(position);
        self.factor.truncate(position * position.saturating_sub(1) / 2);
        self.inverse_diagonal.truncate(position);
        for at in position..self.atoms.len() {
            let (atom, rows) = (self.atoms[at], &mut self.directions[at * self.blocks..]);
            let (upper, lower) = rows.split_at_mut(self.blocks);
            let (upper, lower) = (upper.as_flattened_mut(), lower.as_flattened_mut());
            let inverse = upper[atom].hypot(lower[atom]).recip();
            let (cosine, sine) = (upper[atom] * inverse, lower[atom] * inverse);
            for (x, y) in upper.iter_mut().zip(lower) {
                (*x, *y) = (cosine * *x + sine * *y, cosine * *y - sine * *x);
            }
            self.extend_factor(atom, at);
            self.inverse_diagonal.push(inverse);
        }
    }

    /// Sets `solution` to `L^-1 right_side`.
    pub fn solve_lower(&self, right_side: &[T], solution: &mut Vec<T>) {
        solution.clear();
        for (index, &entry) in right_side.iter().enumerate() {
            let known: T = self.row(index).iter().zip(&*solution).map(|(&a, &b)| a * b).sum();
            solution.push((entry - known) * self.inverse_diagonal[index]);
        }
    }

    /// Appends `L'^-1 coordinates` to `out`: the atoms' coefficients for that point of their span.
    #[inline(always)]
    pub fn solve_upper(&self, coordinates: impl Iterator<Item = T>, out: &mut Vec<T>) {
        let start = out.len();
        out.extend(coordinates);
        let values = &mut out[start..];
        for index in (0..values.len()).rev() {
            let solved = values[index] * self.inverse_diagonal[index];
            values[index] = solved;
            lowrank_linalg::add_scaled(values, -solved, self.row(index));
        }
    }

    #[inline(always)]
    fn row(&self, index: usize) -> &[T] {
        &self.factor[index * index.saturating_sub(1) / 2..][..index]
    }
}
