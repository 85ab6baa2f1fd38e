//! The eigendecomposition of a symmetric tridiagonal matrix, by Cuppen's divide and conquer.
//!
//! Its halves and its products run through `rayon::join`, so it nests in a caller's parallel work.

use std::ops::Range;

use lowrank_core::{Real, Work, threads};
use nalgebra::{DMatrix, DMatrixViewMut, DVector};

use super::secular::rank_one_update;
use crate::backend::Wanted;
use crate::{Eigen, column_of, product_into, zeros};

/// The eigenvalues come in ascending order. `off_diagonal` is one shorter than `diagonal`.
pub fn eigh<T: Real>(
    diagonal: &mut [T],
    off_diagonal: &[T],
    wanted: Wanted<'_, T>,
) -> Option<Eigen<T>> {
    let largest = diagonal.iter().chain(off_diagonal).fold(T::zero(), |most, x| most.max(x.abs()));
    divide(diagonal, off_diagonal, T::of(4.0) * T::EPSILON * largest, wanted)
}

/// Cuts the matrix at its middle, which leaves two halves and a correction of rank one.
fn divide<T: Real>(
    diagonal: &mut [T],
    off_diagonal: &[T],
    negligible: T,
    wanted: Wanted<'_, T>,
) -> Option<Eigen<T>> {
    if let [value] = *diagonal {
        let values = DVector::from_element(1, value);
        return Some(Eigen { values, vectors: DMatrix::identity(1, wanted(diagonal)) });
    }
    let half = diagonal.len() / 2;
    let link = off_diagonal[half - 1];
    let (upper, lower) = diagonal.split_at_mut(half);
    upper[half - 1] -= link.abs();
    lower[0] -= link.abs();
    let upper = || divide(upper, &off_diagonal[..half - 1], negligible, &<[T]>::len);
    let lower = || divide(lower, &off_diagonal[half..], negligible, &<[T]>::len);
    let (upper, lower) = both(half, upper, lower)?;
    Merge::new(&upper, &lower, link).solve(negligible, wanted)
}

/// Does the work of two halves of this `order`.
fn both<R: Send>(
    order: usize,
    upper: impl FnOnce() -> Option<R> + Send,
    lower: impl FnOnce() -> Option<R> + Send,
) -> Option<(R, R)> {
    let is_large =
        Work::multiply_adds(order.saturating_pow(3).saturating_mul(5)).is_worth_splitting();
    let (upper, lower) = if is_large { threads::join(upper, lower) } else { (upper(), lower()) };
    upper.zip(lower)
}

/// The rows in which a column of the two halves' eigenvectors can be other than zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rows {
    Upper,
    All,
    Lower,
}

/// An eigenpair of one half, with its entry of `z`.
#[derive(Clone, Copy)]
struct Pole<T> {
    value: T,
    weight: T,
    column: usize,
    rows: Rows,
}

/// `Q (diag(values) + strength z z') Q'`, with `z` of unit length.
struct Merge<T: Real> {
    poles: Vec<Pole<T>>,
    strength: T,
    vectors: DMatrix<T>,
    half: usize,
}

impl<T: Real> Merge<T> {
    fn new(upper: &Eigen<T>, lower: &Eigen<T>, link: T) -> Self {
        let half = upper.values.len();
        let order = half + lower.values.len();
        let mut vectors = zeros(order, order);
        let mut poles = Vec::with_capacity(order);
        let halves = [
            (upper, 0, half - 1, T::one(), Rows::Upper),
            (lower, half, 0, link.signum(), Rows::Lower),
        ];
        for (part, first, linked_row, sign, rows) in halves {
            let columns = part.vectors.as_slice().chunks_exact(part.values.len());
            for ((column, vector), &value) in (first..).zip(columns).zip(&part.values) {
                let start = column * order + first;
                vectors.as_mut_slice()[start..start + vector.len()].copy_from_slice(vector);
                let weight = sign * vector[linked_row] * T::of(std::f64::consts::FRAC_1_SQRT_2);
                poles.push(Pole { value, weight, column, rows });
            }
        }
        poles.sort_by(|a, b| a.value.as_f64().total_cmp(&b.value.as_f64()));
        Self { poles, strength: link.abs() + link.abs(), vectors, half }
    }

    fn solve(mut self, negligible: T, wanted: Wanted<'_, T>) -> Option<Eigen<T>> {
        let (moving, settled) = self.deflate(negligible);
        let (values, weights): (Vec<T>, Vec<T>) =
            moving.iter().map(|p| (p.value, p.weight)).unzip();
        let update = rank_one_update(&values, &weights, self.strength)?;
        if settled.is_empty() {
            let count = wanted(update.values.as_slice());
            let vectors = self.rotate(&moving, &update.vectors, count)?;
            return Some(Eigen { vectors, ..update });
        }
        // Each value with its place among the moved ones and then the settled ones.
        let values = update.values.iter().copied().chain(settled.iter().map(|pole| pole.value));
        let mut pairs: Vec<(T, usize)> = values.zip(0..).collect();
        pairs.sort_by(|a, b| a.0.as_f64().total_cmp(&b.0.as_f64()));
        let (values, mut places): (Vec<T>, Vec<usize>) = pairs.into_iter().unzip();
        places.truncate(wanted(&values));

        let last_moved = places.iter().filter(|&&place| place < moving.len()).max();
        let moved = self.rotate(&moving, &update.vectors, last_moved.map_or(0, |last| last + 1))?;
        let mut vectors = zeros(values.len(), places.len());
        for (out, place) in vectors.as_mut_slice().chunks_exact_mut(values.len()).zip(places) {
            out.copy_from_slice(match place.checked_sub(moving.len()) {
                Some(at) => self.column(&settled[at]),
                None => column_of(moved.as_view(), place),
            });
        }
        Some(Eigen { values: values.into(), vectors })
    }

    /// Separates the poles that the correction moves from those that it leaves: the ones of
    /// negligible weight, and one of each close pair once a rotation has taken its weight.
    fn deflate(&mut self, negligible: T) -> (Vec<Pole<T>>, Vec<Pole<T>>) {
        let (mut moving, mut settled) =
            (Vec::<Pole<T>>::with_capacity(self.poles.len()), Vec::new());
        for index in 0..self.poles.len() {
            let mut pole = self.poles[index];
            if (self.strength * pole.weight).abs() <= negligible {
                settled.push(pole);
                continue;
            }
            let is_close = |last: &mut Pole<T>| {
                let coupling = (pole.value - last.value) * pole.weight * last.weight;
                coupling.abs() <= negligible * (pole.weight.powi(2) + last.weight.powi(2))
            };
            if let Some(mut last) = moving.pop_if(is_close) {
                self.move_weight(&mut last, &mut pole);
                settled.push(last);
            }
            moving.push(pole);
        }
        (moving, settled)
    }

    fn move_weight(&mut self, from: &mut Pole<T>, to: &mut Pole<T>) {
        let length = from.weight.hypot(to.weight);
        let (cosine, sine) = (to.weight / length, from.weight / length);
        let (mut a, mut b) = self.vectors.columns_range_pair_mut(from.column, to.column);
        for (a, b) in a.as_mut_slice().iter_mut().zip(b.as_mut_slice()) {
            (*a, *b) = (cosine * *a - sine * *b, sine * *a + cosine * *b);
        }
        let shift = (to.value - from.value) * sine * sine;
        (from.value, to.value, to.weight) = (from.value + shift, to.value - shift, length);
        if from.rows != to.rows {
            to.rows = Rows::All;
        }
    }

    /// The poles' columns of `Q` times `count` columns of `rotation`, without the blocks of zeros.
    fn rotate(&self, poles: &[Pole<T>], rotation: &DMatrix<T>, count: usize) -> Option<DMatrix<T>> {
        let order = self.poles.len();
        let mut out = zeros(order, count);
        let fill = |out: DMatrixViewMut<'_, T>, rows: Range<usize>, zero_in: Rows| {
            let used: Vec<usize> =
                (0..poles.len()).filter(|&at| poles[at].rows != zero_in).collect();
            let mut left = Vec::with_capacity(rows.len() * used.len());
            used.iter()
                .for_each(|&at| left.extend_from_slice(&self.column(&poles[at])[rows.clone()]));
            let mut right = Vec::with_capacity(used.len() * count);
            for column in rotation.as_slice().chunks_exact(poles.len().max(1)).take(count) {
                right.extend(used.iter().map(|&at| column[at]));
            }
            let left = DMatrix::from_vec(rows.len(), used.len(), left);
            let right = DMatrix::from_vec(used.len(), count, right);
            product_into(out, &left, &right).ok()
        };
        if count > 0 {
            let (upper, lower) = out.rows_range_pair_mut(..self.half, self.half..);
            let upper = || fill(upper, 0..self.half, Rows::Lower);
            let lower = || fill(lower, self.half..order, Rows::Upper);
            both(self.half, upper, lower)?;
        }
        Some(out)
    }

    fn column(&self, pole: &Pole<T>) -> &[T] {
        &self.vectors.as_slice()[pole.column * self.poles.len()..][..self.poles.len()]
    }
}
