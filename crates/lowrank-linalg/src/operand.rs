use lowrank_core::Real;
use nalgebra::{DMatrix, DMatrixView};

/// Which entries of a matrix can be other than zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Structure {
    Dense,
    Lower,
    Upper,
}

/// A factor of a product: a matrix that may be transposed or triangular, without a copy.
#[derive(Debug, Clone, Copy)]
pub struct Operand<'a, T: Real> {
    pub(crate) stored: DMatrixView<'a, T>,
    pub(crate) is_transposed: bool,
    /// Of the operand, after any transposition.
    pub(crate) structure: Structure,
}

impl<T: Real> Operand<'_, T> {
    /// Its rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        let (rows, columns) = self.stored.shape();
        if self.is_transposed { (columns, rows) } else { (rows, columns) }
    }
}

impl<'a, T: Real> From<DMatrixView<'a, T>> for Operand<'a, T> {
    fn from(stored: DMatrixView<'a, T>) -> Self {
        Self { stored, is_transposed: false, structure: Structure::Dense }
    }
}

impl<'a, T: Real> From<&'a DMatrix<T>> for Operand<'a, T> {
    fn from(matrix: &'a DMatrix<T>) -> Self {
        DMatrixView::from(matrix).into()
    }
}

/// The transpose of `matrix`, as a factor of a product.
pub fn transposed<'a, T: Real>(matrix: impl Into<Operand<'a, T>>) -> Operand<'a, T> {
    let operand = matrix.into();
    let structure = match operand.structure {
        Structure::Dense => Structure::Dense,
        Structure::Lower => Structure::Upper,
        Structure::Upper => Structure::Lower,
    };
    Operand { is_transposed: !operand.is_transposed, structure, ..operand }
}

/// Marks a matrix as holding zeros above its diagonal. If it is square, products skip them.
pub fn lower_triangle<T: Real>(matrix: &DMatrix<T>) -> Operand<'_, T> {
    triangle(matrix.as_view(), Structure::Lower)
}

/// The same for zeros below the diagonal.
pub fn upper_triangle<T: Real>(matrix: &DMatrix<T>) -> Operand<'_, T> {
    triangle(matrix.as_view(), Structure::Upper)
}

fn triangle<T: Real>(stored: DMatrixView<'_, T>, structure: Structure) -> Operand<'_, T> {
    let structure = if stored.is_square() { structure } else { Structure::Dense };
    Operand { stored, is_transposed: false, structure }
}
