//! Matrix products. NaN and infinity pass through them as they do through `*`.

use lowrank_core::{Output, Real, check};
use nalgebra::DMatrix;

use crate::backend::{Write, routines};
use crate::{Error, Operand, zeros};

/// `A B`.
pub fn product<'a, 'b, T: Real>(
    a: impl Into<Operand<'a, T>>,
    b: impl Into<Operand<'b, T>>,
) -> Result<DMatrix<T>, Error> {
    let (a, b) = (a.into(), b.into());
    let mut out = zeros(a.shape().0, b.shape().1);
    product_into(&mut out, a, b)?;
    Ok(out)
}

/// `out = A B`.
pub fn product_into<'o, 'a, 'b, T: Real>(
    out: impl Into<Output<'o, T>>,
    a: impl Into<Operand<'a, T>>,
    b: impl Into<Operand<'b, T>>,
) -> Result<(), Error> {
    multiply(out.into(), Write::Replace, T::one(), a.into(), b.into())
}

/// `out += scale A B`.
pub fn add_product<'o, 'a, 'b, T: Real>(
    out: impl Into<Output<'o, T>>,
    scale: T,
    a: impl Into<Operand<'a, T>>,
    b: impl Into<Operand<'b, T>>,
) -> Result<(), Error> {
    multiply(out.into(), Write::Add, scale, a.into(), b.into())
}

/// `A' A`, exactly symmetric, for half the work of a product. For `A A'`, pass `transposed(a)`.
pub fn gram<'a, T: Real>(a: impl Into<Operand<'a, T>>) -> DMatrix<T> {
    (routines().gram)(a.into())
}

fn multiply<T: Real>(
    out: Output<'_, T>,
    write: Write,
    scale: T,
    a: Operand<'_, T>,
    b: Operand<'_, T>,
) -> Result<(), Error> {
    check::size("the right factor's row count", a.shape().1, b.shape().0)?;
    out.write(|out| {
        check::shape("the product", (a.shape().0, b.shape().1), out.shape())?;
        (routines().multiply)(out, write, scale, a, b);
        Ok(())
    })
}
