use lowrank_core::Real;
use lowrank_linalg::add_scaled;
use nalgebra::DMatrix;

/// The atoms that a code uses, with the Cholesky factor of their Gram matrix.
pub(crate) struct ActiveSet<'a, T: Real> {
    gram: &'a DMatrix<T>,
    atoms: Vec<usize>,
    /// The factor's rows end to end, each stopping at the diagonal.
    factor: Vec<T>,
}

impl<'a, T: Real> ActiveSet<'a, T> {
    pub fn new(gram: &'a DMatrix<T>) -> Self {
        Self { gram, atoms: Vec::new(), factor: Vec::new() }
    }

    pub fn atoms(&self) -> &[usize] {
        &self.atoms
    }

    pub fn clear(&mut self) {
        self.atoms.clear();
        self.factor.clear();
    }

    /// Adds `atom` last, unless it depends on the others. Says whether it did.
    #[inline(always)]
    pub fn push(&mut self, atom: usize) -> bool {
        let start = self.factor.len();
        self.factor.extend(self.atoms.iter().map(|&other| self.gram[(other, atom)]));
        let (factor, row) = self.factor.split_at_mut(start);
        forward_substitute(factor, row);
        let square = self.gram[(atom, atom)];
        let pivot = square - row.iter().map(|&entry| entry * entry).sum();
        let independent = pivot > square * T::EPSILON * T::of(64.0);
        if independent {
            self.factor.push(pivot.sqrt());
            self.atoms.push(atom);
        } else {
            self.factor.truncate(start);
        }
        independent
    }

    /// Removes the atom at `position`, and rotates the later rows back into a triangle.
    pub fn remove(&mut self, position: usize) {
        self.atoms.remove(position);
        let count = self.atoms.len();
        for column in position..count {
            let pivot = row_start(column + 1) + column;
            let (a, b) = (self.factor[pivot], self.factor[pivot + 1]);
            let (cosine, sine) = (a / a.hypot(b), b / a.hypot(b));
            for at in (column + 1..=count).map(|row| row_start(row) + column) {
                let (x, y) = (self.factor[at], self.factor[at + 1]);
                self.factor[at] = cosine * x + sine * y;
                self.factor[at + 1] = cosine * y - sine * x;
            }
        }
        for row in position..count {
            let source = row_start(row + 1);
            self.factor.copy_within(source..=source + row, row_start(row));
        }
        self.factor.truncate(row_start(count));
    }

    /// Replaces `values` by the solution of `gram[atoms, atoms] x = values`.
    #[inline(always)]
    pub fn solve(&self, values: &mut [T]) {
        forward_substitute(&self.factor, values);
        for index in (0..values.len()).rev() {
            let row = &self.factor[row_start(index)..=row_start(index) + index];
            let solved = values[index] / row[index];
            values[index] = solved;
            add_scaled(&mut values[..index], -solved, row);
        }
    }

    /// `out = gram[:, atoms] weights`.
    #[inline(always)]
    pub fn combine(&self, weights: &[T], out: &mut [T]) {
        out.fill(T::zero());
        for (&atom, &weight) in self.atoms.iter().zip(weights) {
            add_scaled(out, weight, &self.gram.as_slice()[atom * self.gram.nrows()..]);
        }
    }
}

fn row_start(row: usize) -> usize {
    row * (row + 1) / 2
}

#[inline(always)]
fn forward_substitute<T: Real>(factor: &[T], values: &mut [T]) {
    for index in 0..values.len() {
        let row = &factor[row_start(index)..=row_start(index) + index];
        let known: T = row.iter().zip(&values[..index]).map(|(&a, &b)| a * b).sum();
        values[index] = (values[index] - known) / row[index];
    }
}
