//! Singular values from the Gram matrix of the short side.
//!
//! That is several times cheaper than an SVD, but it squares the condition number: a value `s`
//! is off by about `eps s1^2 / s`. Where that is too much, the work falls back on QR and the SVD.

use lowrank_core::{Input, Real, check};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut, DVector};

use crate::decompose::checked_magnitude;
use crate::slices::is_moderate;
use crate::tall::BLOCK_ROWS;
use crate::{
    Error, Operand, Svd, cholesky, converted, eigh_leading, gram, product, product_into,
    qr_triangle, scale_columns, scaled_copy, svd, transposed,
};

/// From this rank on, a product takes longer than converting its factors.
const LONG_PRODUCT: usize = 100;

/// `A'A` of a tall matrix, or `A A'` of a wide one.
#[derive(Debug, Clone)]
pub struct ShortGram<'a, T: Real> {
    matrix: DMatrixView<'a, T>,
    /// The Gram matrix of `A / scale`.
    gram: DMatrix<T>,
    scale: T,
}

impl<'a, T: Real> ShortGram<'a, T> {
    /// Forms the Gram matrix. Refuses an empty matrix, NaN and infinity.
    pub fn new(matrix: DMatrixView<'a, T>) -> Result<Self, Error> {
        check::not_empty("the matrix", matrix)?;
        let plain = gram(upright(matrix));
        // A bad entry reaches the trace, so the usual case needs no pass of its own.
        if is_moderate(plain.trace()) {
            return Ok(Self { matrix, gram: plain, scale: T::one() });
        }
        let scale = checked_magnitude(matrix)?;
        let scaled = scaled_copy(matrix, scale.recip());
        Ok(Self { matrix, gram: gram(upright(scaled.as_view())), scale })
    }

    /// Whether every singular value is below `bound`. Far cheaper than finding them.
    pub fn is_below(&self, bound: T) -> bool {
        let square = (bound / self.scale).powi(2);
        if self.gram.trace() < square {
            return true;
        }
        let diagonal = self.gram.diagonal();
        diagonal.max() < square && {
            let mut margin = -&self.gram;
            margin.set_diagonal(&diagonal.map(|entry| square - entry));
            cholesky(&margin).is_ok()
        }
    }

    /// The singular values above `floor`, to within `tolerance` times the largest, and some more.
    pub fn spectrum(self, floor: T, tolerance: T) -> Result<Spectrum<'a, T>, Error> {
        let square = (floor / self.scale).powi(2);
        let estimate = self.estimate_leading(|squares| {
            with_guard(squares.iter().take_while(|&&other| other > square).count())
        })?;
        let weakest = floor.max(estimate.values.min());
        if T::EPSILON * estimate.values[0] <= tolerance * weakest {
            Ok(estimate)
        } else {
            Spectrum::exact(self.matrix)
        }
    }

    /// The singular values as the Gram matrix gives them: `s` is off by about `eps s1^2 / s`.
    pub fn estimate(&self) -> Result<Spectrum<'a, T>, Error> {
        self.estimate_leading(<[T]>::len)
    }

    /// The first few of those: as many as `wanted` asks for, given the Gram matrix's eigenvalues.
    fn estimate_leading(
        &self,
        wanted: impl Fn(&[T]) -> usize + Sync,
    ) -> Result<Spectrum<'a, T>, Error> {
        let eigen = eigh_leading(&self.gram, wanted)?;
        let squares = eigen.values.rows(0, eigen.vectors.ncols());
        let values = squares.map(|square| square.max(T::zero()).sqrt() * self.scale);
        Ok(Spectrum { matrix: self.matrix, values, vectors: eigen.vectors })
    }
}

/// A matrix with its singular values and the singular vectors of its short side.
#[derive(Debug, Clone)]
pub struct Spectrum<'a, T: Real> {
    pub(crate) matrix: DMatrixView<'a, T>,
    pub(crate) values: DVector<T>,
    pub(crate) vectors: DMatrix<T>,
}

impl<'a, T: Real> Spectrum<'a, T> {
    /// The spectrum to working precision, by QR and the SVD of its triangle.
    pub fn exact(matrix: DMatrixView<'a, T>) -> Result<Self, Error> {
        check::data("the matrix", matrix)?;
        let triangle =
            if is_tall(matrix) { qr_triangle(matrix) } else { qr_triangle(matrix.transpose()) };
        let Svd { values, right, .. } = svd(&triangle?)?;
        Ok(Self { matrix, values, vectors: right })
    }

    /// The singular values, largest first.
    pub fn values(&self) -> &[T] {
        self.values.as_slice()
    }

    /// `value - floor`, for each singular value above `floor`.
    pub fn excess_over(&self, floor: T) -> Vec<T> {
        self.values()[..self.count_above(floor)].iter().map(|&value| value - floor).collect()
    }

    pub(crate) fn count_above(&self, floor: T) -> usize {
        self.values.iter().take_while(|&&value| value > floor).count()
    }

    /// Writes the matrix that has the same singular vectors, these leading singular `values`, and
    /// zeros for the rest. No value may exceed the one that it replaces.
    pub fn shrink_into(&self, values: &[T], out: DMatrixViewMut<'_, T>) -> Result<(), Error> {
        // A V diag(new / old) V' is H H' applied to A, with H = V sqrt(diag(new / old)).
        let ratios = values
            .iter()
            .zip(&self.values)
            .map(|(&new, &old)| if old > T::zero() { (new / old).sqrt() } else { T::zero() });
        let half = scale_columns(self.leading_vectors(values.len()), ratios);
        if 2 * half.ncols() > half.nrows() {
            return apply_on_short_side(self.matrix, &gram(transposed(&half)), out);
        }
        let long = product(upright(self.matrix), &half)?;
        let (left, right) = if is_tall(self.matrix) { (&long, &half) } else { (&half, &long) };
        product_into(out, left, transposed(right))
    }

    /// Like [`shrink_into`](Self::shrink_into), but it may err by `tolerance` times the matrix's
    /// norm. Where that leaves room, a long product runs in single precision, at twice the rate.
    pub fn shrink_roughly_into(
        &self,
        values: &[T],
        tolerance: T,
        mut out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        let single = T::of(f32::EPSILON.into());
        let is_in_range = is_moderate(self.values[0].as_f64().powi(2) as f32);
        let has_room = T::EPSILON < single && single + single < tolerance;
        if !(has_room
            && is_in_range
            && values.len() > LONG_PRODUCT
            && out.shape() == self.matrix.shape())
        {
            return self.shrink_into(values, out);
        }
        let narrow = |entry: T| entry.as_f64() as f32;
        let (matrix, mut rough) =
            (converted(self.matrix), DMatrix::zeros(out.nrows(), out.ncols()));
        let (own, vectors) = (self.values.map(narrow), converted(&self.vectors));
        let values: Vec<f32> = values.iter().copied().map(narrow).collect();
        Spectrum { matrix: matrix.as_view(), values: own, vectors }
            .shrink_into(&values, rough.as_view_mut())?;
        for (mut out, rough) in out.column_iter_mut().zip(rough.column_iter()) {
            let pairs = out.as_mut_slice().iter_mut().zip(rough.as_slice());
            pairs.for_each(|(out, &rough)| *out = T::of(rough.into()));
        }
        Ok(())
    }

    /// The leading `rank` terms of the SVD, whose values must all be above zero.
    pub fn to_svd(&self, rank: usize) -> Result<Svd<T>, Error> {
        let right = self.leading_vectors(rank);
        let values = self.values.rows(0, right.ncols()).into_owned();
        let inverse = scale_columns(right.clone(), values.iter().map(|value| value.recip()));
        let found = Svd { left: product(upright(self.matrix), &inverse)?, values, right };
        Ok(if is_tall(self.matrix) { found } else { found.transposed() })
    }

    /// The first `count` singular vectors of the short side, or all if there are fewer.
    pub fn leading_vectors(&self, count: usize) -> DMatrix<T> {
        let (order, count) = (self.vectors.nrows(), count.min(self.vectors.ncols()));
        DMatrix::from_vec(order, count, self.vectors.as_slice()[..order * count].to_vec())
    }
}

/// The leading `rank` terms of the SVD, or fewer where the numerical rank is lower. The vectors
/// are orthonormal to at least half the working digits. No square of the long side is formed.
pub fn leading_svd<'a, T: Real>(
    matrix: impl Into<Input<'a, T>>,
    rank: usize,
) -> Result<Svd<T>, Error> {
    let matrix = matrix.into();
    let matrix = matrix.view();
    let estimate = ShortGram::new(matrix)?.estimate_leading(|_| rank.max(1))?;
    let reliable = estimate.values[0] * T::EPSILON.sqrt().sqrt();
    if estimate.values.iter().take(rank).all(|&value| value > reliable) {
        return estimate.to_svd(rank);
    }
    Ok(numerical_svd(matrix)?.truncated(rank))
}

/// Given all of a matrix's singular values, largest first, the level up to which they are only
/// rounding error. It stops growing with the long side at one block of the QR decomposition.
pub fn rounding_level<T: Real>(values: &[T], (rows, columns): (usize, usize)) -> T {
    // Within a block, the errors of equal entries add up instead of cancelling.
    let block = rows.max(columns).min(BLOCK_ROWS) as f64;
    let factor = T::EPSILON * T::of(16.0 + block / 16.0 + 4.0 * (values.len() as f64).sqrt());
    values.first().map_or(T::zero(), |&largest| largest * factor)
}

/// The SVD without the terms that are only rounding.
pub fn numerical_svd<'a, T: Real>(matrix: impl Into<Input<'a, T>>) -> Result<Svd<T>, Error> {
    let matrix = matrix.into();
    let matrix = matrix.view();
    let exact = svd(matrix)?;
    let noise = rounding_level(exact.values.as_slice(), matrix.shape());
    let numerical_rank = exact.values.iter().take_while(|&&value| value > noise).count();
    Ok(exact.truncated(numerical_rank))
}

impl<T: Real> Svd<T> {
    /// The SVD of a matrix whose short side lies in the span of an orthonormal `basis`.
    pub fn within<'a, 'b>(
        matrix: impl Into<Input<'a, T>>,
        basis: impl Into<Input<'b, T>>,
    ) -> Result<Self, Error> {
        let (matrix, basis) = (matrix.into(), basis.into());
        let (matrix, basis) = (matrix.view(), basis.view());
        let left = product(upright(matrix), basis)?;
        let found = if left.is_empty() {
            Self { left, values: DVector::zeros(0), right: basis.into_owned() }
        } else {
            let small = svd(&left)?;
            Self { right: product(basis, &small.right)?, ..small }
        };
        Ok(if is_tall(matrix) { found } else { found.transposed() })
    }
}

/// Vectors beyond the wanted ones speed the iteration up, and catch values that rise.
pub(crate) fn with_guard(count: usize) -> usize {
    count + 6 + count / 10
}

fn is_tall<T: Real>(matrix: DMatrixView<'_, T>) -> bool {
    matrix.nrows() >= matrix.ncols()
}

/// The matrix or its transpose, whichever is tall.
pub(crate) fn upright<T: Real>(matrix: DMatrixView<'_, T>) -> Operand<'_, T> {
    if is_tall(matrix) { matrix.into() } else { transposed(matrix) }
}

/// `out = A S` for a tall `A`, and `S A` for a wide one.
pub(crate) fn apply_on_short_side<T: Real>(
    matrix: DMatrixView<'_, T>,
    symmetric: &DMatrix<T>,
    out: DMatrixViewMut<'_, T>,
) -> Result<(), Error> {
    if is_tall(matrix) {
        product_into(out, matrix, symmetric)
    } else {
        product_into(out, symmetric, matrix)
    }
}
