//! A caller's matrices, at any strides.
//!
//! The solvers read whole columns as slices. A matrix whose columns are contiguous is borrowed,
//! and any other is copied once.

#![allow(
    unsafe_code,
    reason = "nalgebra cannot change a view's stride types and keep its lifetime"
)]

use nalgebra::{
    DMatrix, DMatrixView, DMatrixViewMut, Dim, Dyn, Matrix, MatrixView, MatrixViewMut, RawStorage,
    RawStorageMut, Scalar, U1, ViewStorage, ViewStorageMut,
};

/// A view with any stride between rows and between columns.
type Strided<'a, T> = DMatrixView<'a, T, Dyn, Dyn>;

/// A matrix to read: any nalgebra matrix or view, or with the feature `ndarray`, any array of two
/// dimensions. Functions take `impl Into<Input>`, so pass `&matrix` or a view.
///
/// It is copied only if the entries of a column are not next to each other in memory.
#[derive(Debug, Clone)]
pub struct Input<'a, T: Scalar>(Stored<'a, T>);

#[derive(Debug, Clone)]
enum Stored<'a, T: Scalar> {
    Borrowed(DMatrixView<'a, T>),
    Owned(DMatrix<T>),
}

impl<'a, T: Scalar + Copy> Input<'a, T> {
    /// The matrix, with contiguous columns.
    pub fn view(&self) -> DMatrixView<'_, T> {
        match &self.0 {
            Stored::Borrowed(view) => view.columns_range(..),
            Stored::Owned(matrix) => matrix.as_view(),
        }
    }

    /// The matrix as one of its own, which copies it unless that has already happened.
    pub fn into_owned(self) -> DMatrix<T> {
        match self.0 {
            Stored::Borrowed(view) => view.into_owned(),
            Stored::Owned(matrix) => matrix,
        }
    }

    /// Converts each of several matrices.
    pub fn all(matrices: impl IntoIterator<Item = impl Into<Self>>) -> Vec<Self> {
        matrices.into_iter().map(Into::into).collect()
    }

    /// The [`view`](Self::view) of each of several matrices.
    pub fn views(inputs: &[Self]) -> Vec<DMatrixView<'_, T>> {
        inputs.iter().map(Self::view).collect()
    }

    /// # Safety
    /// The pointer, the shape and the strides must describe entries that are borrowed for `'a`.
    unsafe fn from_parts(first: *const T, shape: (usize, usize), strides: (usize, usize)) -> Self {
        let size = (Dyn(shape.0), Dyn(shape.1));
        if shape.0 <= 1 || strides.0 == 1 {
            // SAFETY: by the caller's promise. The stride between rows is 1, or is never used.
            let stored = unsafe { ViewStorage::from_raw_parts(first, size, (U1, Dyn(strides.1))) };
            return Self(Stored::Borrowed(Matrix::from_data(stored)));
        }
        let strides = (Dyn(strides.0), Dyn(strides.1));
        // SAFETY: by the caller's promise.
        let stored = unsafe { ViewStorage::from_raw_parts(first, size, strides) };
        gathered(Matrix::from_data(stored)).into()
    }
}

/// Copies a few columns at a time, so that each cache line of a row-major matrix is used up.
fn gathered<T: Scalar + Copy>(matrix: Strided<'_, T>) -> DMatrix<T> {
    const BAND: usize = 16;
    let (rows, columns) = matrix.shape();
    let mut entries = Vec::with_capacity(matrix.len());
    for first in (0..columns).step_by(BAND) {
        let end = columns.min(first + BAND);
        entries.resize(rows * end, matrix[(0, 0)]);
        for row in 0..rows {
            (first..end).for_each(|column| entries[column * rows + row] = matrix[(row, column)]);
        }
    }
    DMatrix::from_vec(rows, columns, entries)
}

impl<T: Scalar> From<DMatrix<T>> for Input<'_, T> {
    fn from(matrix: DMatrix<T>) -> Self {
        Self(Stored::Owned(matrix))
    }
}

impl<'a, T, R, C, S> From<&'a Matrix<T, R, C, S>> for Input<'a, T>
where
    T: Scalar + Copy,
    R: Dim,
    C: Dim,
    S: RawStorage<T, R, C>,
{
    fn from(matrix: &'a Matrix<T, R, C, S>) -> Self {
        // SAFETY: these are the parts of a matrix that is borrowed for 'a.
        unsafe { Self::from_parts(matrix.as_ptr(), matrix.shape(), matrix.strides()) }
    }
}

impl<'a, T: Scalar + Copy, R: Dim, C: Dim, RowStride: Dim, ColumnStride: Dim>
    From<MatrixView<'a, T, R, C, RowStride, ColumnStride>> for Input<'a, T>
{
    fn from(view: MatrixView<'a, T, R, C, RowStride, ColumnStride>) -> Self {
        // SAFETY: these are the parts of a view that borrows its entries for 'a.
        unsafe { Self::from_parts(view.as_ptr(), view.shape(), view.strides()) }
    }
}

impl<'a, T: Scalar + Copy, R: Dim, C: Dim, RowStride: Dim, ColumnStride: Dim>
    From<MatrixViewMut<'a, T, R, C, RowStride, ColumnStride>> for Input<'a, T>
{
    fn from(view: MatrixViewMut<'a, T, R, C, RowStride, ColumnStride>) -> Self {
        MatrixView::from(view).into()
    }
}

#[cfg(feature = "ndarray")]
impl<'a, T: Scalar + Copy> From<ndarray::ArrayView2<'a, T>> for Input<'a, T> {
    fn from(array: ndarray::ArrayView2<'a, T>) -> Self {
        let (rows, columns) = array.dim();
        match [0, 1].map(|axis| usize::try_from(array.strides()[axis])) {
            // SAFETY: these are the parts of an array that borrows its entries for 'a.
            [Ok(down), Ok(across)] => unsafe {
                Self::from_parts(array.as_ptr(), (rows, columns), (down, across))
            },
            // nalgebra has no negative strides.
            _ => DMatrix::from_fn(rows, columns, |row, column| array[(row, column)]).into(),
        }
    }
}

#[cfg(feature = "ndarray")]
impl<'a, T: Scalar + Copy, S: ndarray::Data<Elem = T>> From<&'a ndarray::ArrayBase<S, ndarray::Ix2>>
    for Input<'a, T>
{
    fn from(array: &'a ndarray::ArrayBase<S, ndarray::Ix2>) -> Self {
        array.view().into()
    }
}

/// A matrix to write into: `&mut matrix`, or a mutable nalgebra view at any strides.
#[derive(Debug)]
pub struct Output<'a, T: Scalar>(DMatrixViewMut<'a, T, Dyn, Dyn>);

impl<T: Scalar + Copy> Output<'_, T> {
    /// Hands `work` the matrix with contiguous columns, through a copy if it has none.
    pub fn write<R>(mut self, work: impl FnOnce(DMatrixViewMut<'_, T>) -> R) -> R {
        let mut copy = (self.0.nrows() > 1 && self.0.strides().0 != 1).then(|| self.copied());
        let answer = work(match &mut copy {
            Some(copy) => copy.as_view_mut(),
            None => {
                let (size, strides) = (self.0.shape_generic(), (U1, Dyn(self.0.strides().1)));
                // SAFETY: the same entries, whose stride between rows is 1 or is never used.
                Matrix::from_data(unsafe {
                    ViewStorageMut::from_raw_parts(self.0.as_mut_ptr(), size, strides)
                })
            }
        });
        if let Some(copy) = copy {
            self.0.copy_from(&copy);
        }
        answer
    }

    fn copied(&self) -> DMatrix<T> {
        Input::from(&self.0).into_owned()
    }

    /// # Safety
    /// The matrix's entries must be borrowed exclusively for this output's lifetime.
    unsafe fn of<R: Dim, C: Dim>(
        matrix: &mut Matrix<T, R, C, impl RawStorageMut<T, R, C>>,
    ) -> Self {
        let [size, strides] = [matrix.shape(), matrix.strides()].map(|(a, b)| (Dyn(a), Dyn(b)));
        // SAFETY: by the caller's promise.
        let stored = unsafe { ViewStorageMut::from_raw_parts(matrix.as_mut_ptr(), size, strides) };
        Self(Matrix::from_data(stored))
    }
}

impl<'a, T: Scalar + Copy, R: Dim, C: Dim, S: RawStorageMut<T, R, C>>
    From<&'a mut Matrix<T, R, C, S>> for Output<'a, T>
{
    fn from(matrix: &'a mut Matrix<T, R, C, S>) -> Self {
        // SAFETY: the matrix is borrowed exclusively for 'a.
        unsafe { Self::of(matrix) }
    }
}

impl<'a, T: Scalar + Copy, R: Dim, C: Dim, RowStride: Dim, ColumnStride: Dim>
    From<MatrixViewMut<'a, T, R, C, RowStride, ColumnStride>> for Output<'a, T>
{
    fn from(mut view: MatrixViewMut<'a, T, R, C, RowStride, ColumnStride>) -> Self {
        // SAFETY: the view borrows its entries exclusively for 'a, and is consumed here.
        unsafe { Self::of(&mut view) }
    }
}

/// A view of `entries` that are stored row by row, as in C and NumPy.
///
/// A table with one sample in each row needs no such view: read column by column, with
/// `DMatrixView::from_slice(entries, features, samples)`, it already has its samples as columns.
pub fn row_major<T: Scalar>(
    entries: &[T],
    rows: usize,
    columns: usize,
) -> Result<DMatrixView<'_, T, Dyn, Dyn>, crate::Error> {
    crate::check::size("the number of entries", rows.saturating_mul(columns), entries.len())?;
    let (size, strides) = ((Dyn(rows), Dyn(columns)), (Dyn(columns), Dyn(1)));
    // SAFETY: the slice holds exactly these entries.
    Ok(Matrix::from_data(unsafe { ViewStorage::from_raw_parts(entries.as_ptr(), size, strides) }))
}
