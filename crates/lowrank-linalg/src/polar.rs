use lowrank_core::{Input, Real};
use nalgebra::{DMatrix, DMatrixView};

use crate::slices::is_moderate;
use crate::spectrum::{apply_on_short_side, upright};
use crate::{
    Error, ShortGram, Spectrum, add_product, gram, product, scale_columns, svd, transposed,
};

/// Directions weaker than the strongest by this factor lose digits in the Gram matrix.
const WEAK: f64 = 100.0;

/// The polar factor `U V'`: the nearest matrix whose columns (rows, if it is wide) are
/// orthonormal. Where the input has dependent columns, it is one of several that are as near.
pub fn polar<'a, T: Real>(matrix: impl Into<Input<'a, T>>) -> Result<DMatrix<T>, Error> {
    let matrix = matrix.into();
    let matrix = matrix.view();
    let spectrum = ShortGram::new(matrix)?.estimate()?;
    let (strongest, weakest) = (spectrum.values[0], spectrum.values.min());
    if weakest <= strongest * T::EPSILON.cbrt() || !is_moderate(weakest * weakest * strongest) {
        let exact = svd(matrix)?;
        return product(&exact.left, transposed(&exact.right));
    }
    // U V' = A (A'A)^(-1/2).
    let roots = spectrum.values.iter().map(|value| value.sqrt().recip());
    let mut inverse_root = gram(transposed(&scale_columns(spectrum.vectors.clone(), roots)));
    correct_weak_directions(matrix, &spectrum, &mut inverse_root)?;
    let mut factor = DMatrix::zeros(matrix.nrows(), matrix.ncols());
    apply_on_short_side(matrix, &inverse_root, factor.as_view_mut())?;
    Ok(factor)
}

/// Restores the digits that squaring lost. `E = V'A'(A V) - S^2` is recomputed from `A` for the
/// weak columns, and to first order `(S^2 + E)^(-1/2) = S^-1 - E_ij / (s_i s_j (s_i + s_j))`.
fn correct_weak_directions<T: Real>(
    matrix: DMatrixView<'_, T>,
    Spectrum { values, vectors, .. }: &Spectrum<'_, T>,
    inverse_root: &mut DMatrix<T>,
) -> Result<(), Error> {
    let strong = values.iter().take_while(|&&value| value * T::of(WEAK) > values[0]).count();
    if strong == values.len() {
        return Ok(());
    }
    let weak = vectors.columns_range(strong..);
    let images = product(upright(matrix), weak)?;
    let recomputed = product(transposed(vectors), &product(transposed(upright(matrix)), &images)?)?;
    let correction = recomputed.map_with_location(|i, column, entry| {
        let j = strong + column;
        let error = if i == j { entry - values[j] * values[j] } else { entry };
        // A pair of weak directions is met twice below.
        let share = if i < strong { T::one() } else { T::of(0.5) };
        share * error / (values[i] * values[j] * (values[i] + values[j]))
    });
    let rotated = product(vectors, &correction)?;
    add_product(&mut *inverse_root, -T::one(), &rotated, transposed(weak))?;
    add_product(inverse_root, -T::one(), weak, transposed(&rotated))
}
