//! The solvers' arithmetic on whole points. Norms are in `f64`, and no square leaves the range.

use lowrank_core::Real;
use lowrank_linalg::{l2_norm, vectorised};
use nalgebra::DMatrix;

use crate::passes::columns;

/// The entries of a difference that are held at one time.
const PIECE: usize = 512;

/// `out = a A + b B`.
pub fn combine<T: Real>(out: &mut DMatrix<T>, [(a, left), (b, right)]: [(T, &DMatrix<T>); 2]) {
    let terms = left.as_slice().iter().zip(right.as_slice());
    for (out, (&left, &right)) in out.as_mut_slice().iter_mut().zip(terms) {
        *out = a * left + b * right;
    }
}

/// `out = to + factor (to - from)`.
pub fn extrapolate<T: Real>(out: &mut DMatrix<T>, from: &DMatrix<T>, to: &DMatrix<T>, factor: T) {
    let ends = from.as_slice().iter().zip(to.as_slice());
    for (out, (&from, &to)) in out.as_mut_slice().iter_mut().zip(ends) {
        *out = to + factor * (to - from);
    }
}

/// `a / b`, where 0 over 0 is 0.
pub fn ratio(a: f64, b: f64) -> f64 {
    if a == 0.0 { 0.0 } else { a / b }
}

/// The Frobenius norm, with each row times its scale if there are scales.
#[derive(Clone, Copy)]
pub struct Metric<'a>(pub Option<&'a [f64]>);

impl Metric<'_> {
    pub const PLAIN: Self = Self(None);

    pub fn norm<T: Real>(self, matrix: &DMatrix<T>) -> f64 {
        self.of(matrix.as_slice(), None)
    }

    pub fn distance<T: Real>(self, a: &DMatrix<T>, b: &DMatrix<T>) -> f64 {
        self.of(a.as_slice(), Some(b.as_slice()))
    }

    /// The largest distance between columns of `a` and `b`, relative to the same column of any of
    /// the `references`. One huge column cannot hide the others from it.
    pub fn worst_column<T: Real>(
        self,
        [a, b]: [&DMatrix<T>; 2],
        references: &[&DMatrix<T>],
    ) -> f64 {
        let pairs = columns(a.as_view()).zip(columns(b.as_view())).enumerate();
        let relative = pairs.map(|(at, (a, b))| {
            let norm = |matrix: &&DMatrix<T>| self.of(matrix.column(at).as_slice(), None);
            ratio(self.of(a, Some(b)), references.iter().map(norm).fold(0.0, f64::max))
        });
        relative.fold(0.0, f64::max)
    }

    /// The norm of `entries - minus`, which are whole columns.
    fn of<T: Real>(self, entries: &[T], minus: Option<&[T]>) -> f64 {
        let (mut buffer, mut norm) = ([0.0; PIECE], 0.0f64);
        for (piece, first) in entries.chunks(PIECE).zip((0..).step_by(PIECE)) {
            let terms = &mut buffer[..piece.len()];
            norm = norm.hypot(vectorised(
                #[inline(always)]
                || {
                    terms.iter_mut().zip(piece).for_each(|(term, entry)| *term = entry.as_f64());
                    if let Some(minus) = minus {
                        let pairs = terms.iter_mut().zip(&minus[first..]);
                        pairs.for_each(|(term, other)| *term -= other.as_f64());
                    }
                    if let Some(scales) = self.0 {
                        let own =
                            scales[first % scales.len()..].iter().chain(scales.iter().cycle());
                        terms.iter_mut().zip(own).for_each(|(term, scale)| *term *= scale);
                    }
                    l2_norm(terms)
                },
            ));
        }
        norm
    }
}
