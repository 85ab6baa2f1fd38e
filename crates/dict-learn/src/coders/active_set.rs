use lowrank_core::Real;

use super::batches::Atoms;
use super::rows::{Block, subtract_rows};

/// The atoms that a code uses. With their QR factors `D_A = Q L'`, it holds `L` and `Q'D`.
#[derive(Default)]
pub(super) struct ActiveSet<T> {
    atoms: Vec<usize>,
    /// A row for each column of `Q`, of its products with all atoms.
    directions: Vec<Block<T>>,
    blocks: usize,
    /// The rows of `L` end to end, each stopping before the diagonal.
    factor: Vec<T>,
    inverse_diagonal: Vec<T>,
}

impl<T: Real> ActiveSet<T> {
    pub fn atoms(&self) -> &[usize] {
        &self.atoms
    }

    pub fn directions(&self) -> &[Block<T>] {
        &self.directions
    }

    /// The row of `Q'D` that came last, and one over its atom's length outside the earlier ones.
    #[inline(always)]
    pub fn newest(&self) -> (&[Block<T>], T) {
        let last = self.atoms.len() - 1;
        (&self.directions[last * self.blocks..], self.inverse_diagonal[last])
    }

    pub fn clear(&mut self, blocks: usize) {
        self.blocks = blocks;
        self.atoms.clear();
        self.directions.clear();
        self.factor.clear();
        self.inverse_diagonal.clear();
    }

    /// Adds `atom` last, unless it depends on the others. Says whether it did. A `ridge` gives
    /// each atom a direction of its own.
    #[inline(always)]
    pub fn push(&mut self, atom: usize, atoms: &Atoms<'_, T>, ridge: T) -> bool {
        let (count, start) = (self.atoms.len(), self.factor.len());
        let square = atoms.squares.as_flattened()[atom] + ridge;
        let pivot = square - self.extend_factor(atom, count);
        if pivot <= square * T::EPSILON * T::of(1024.0) {
            self.factor.truncate(start);
            return false;
        }
        let inverse = pivot.sqrt().recip();
        atoms.append_products(atom, &mut self.directions);
        let (earlier, new) = self.directions.split_at_mut(count * self.blocks);
        subtract_rows(new, earlier, self.factor[start..].iter().copied().enumerate(), inverse);
        if ridge > T::zero() {
            new.as_flattened_mut()[atom] += ridge * inverse;
        }
        self.atoms.push(atom);
        self.inverse_diagonal.push(inverse);
        true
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
        self.directions.truncate(self.atoms.len() * self.blocks);
    }

    /// Replaces `values` by `L^-1 values`.
    pub fn forward_substitute(&self, values: &mut [T]) {
        for index in 0..values.len() {
            let known: T = self.row(index).iter().zip(&*values).map(|(&a, &b)| a * b).sum();
            values[index] = (values[index] - known) * self.inverse_diagonal[index];
        }
    }

    /// Replaces coordinates along the directions by coefficients of the atoms.
    #[inline(always)]
    pub fn back_substitute(&self, values: &mut [T]) {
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
