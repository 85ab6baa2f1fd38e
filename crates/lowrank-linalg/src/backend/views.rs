//! nalgebra's views as faer's, without a copy.

#![allow(unsafe_code, reason = "a strided view cannot be borrowed as a slice")]

use faer::{MatMut, MatRef};
use nalgebra::{DMatrixView, DMatrixViewMut, Scalar};

pub fn readable<'a, T: Scalar>(view: impl Into<DMatrixView<'a, T>>) -> MatRef<'a, T> {
    let view = view.into();
    let ((rows, columns), stride) = (view.shape(), view.strides().1 as isize);
    // SAFETY: the pointer, shape and strides describe the entries that `view` borrows for 'a.
    unsafe { MatRef::from_raw_parts(view.as_ptr(), rows, columns, 1, stride) }
}

pub fn writable<'a, T: Scalar>(view: impl Into<DMatrixViewMut<'a, T>>) -> MatMut<'a, T> {
    let mut view = view.into();
    let ((rows, columns), stride) = (view.shape(), view.strides().1 as isize);
    // SAFETY: as above. `view` borrows its entries exclusively, and is consumed here.
    unsafe { MatMut::from_raw_parts_mut(view.as_mut_ptr(), rows, columns, 1, stride) }
}

/// The matrix cut into at most `count` panels of whole columns.
pub fn column_panels<T>(mut rest: MatMut<'_, T>, count: usize) -> Vec<MatMut<'_, T>> {
    let (width, mut panels) = (rest.ncols().div_ceil(count), Vec::new());
    while rest.ncols() > 0 {
        let cut = width.min(rest.ncols());
        let (panel, others) = rest.split_at_col_mut(cut);
        panels.push(panel);
        rest = others;
    }
    panels
}
