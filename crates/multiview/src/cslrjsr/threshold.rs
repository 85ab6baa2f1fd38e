//! Singular value thresholding that skips its decomposition where a bound allows.
//!
//! If every singular value survives, the answer is `A - threshold polar(A)`. Late in the iteration
//! the threshold is small and `A` hardly moves, so a nearby matrix's polar factor will do.

use std::borrow::Borrow;

use lowrank_core::Error;
use lowrank_linalg::{ShortGram, add_scaled, frobenius_norm};

use super::Matrix;

/// Two thirds of the digits, as in `Nuclear`.
const ACCURACY: f64 = 4e-11;

/// A matrix of full rank, its polar factor, and its least singular value.
pub(super) struct Nearby<M> {
    pub matrix: M,
    pub polar: M,
    pub least: f64,
}

impl<M: Borrow<Matrix>> Nearby<M> {
    /// Thresholds `matrix` into `out`, unless the error's Frobenius norm could exceed `allowed`.
    pub fn threshold(
        &self,
        matrix: &Matrix,
        threshold: f64,
        allowed: f64,
        out: &mut Matrix,
    ) -> bool {
        let distance = frobenius_norm(matrix - self.matrix.borrow());
        // Two polar factors differ by at most `2 |A - B| / (least(A) + least(B))`.
        let error = threshold * distance / (self.least - distance / 2.0);
        let serves = threshold + distance < self.least && error < allowed;
        if serves {
            out.as_mut_slice().copy_from_slice(matrix.as_slice());
            add_scaled(out.as_mut_slice(), -threshold, self.polar.borrow().as_slice());
        }
        serves
    }
}

/// Thresholds a matrix that moves from round to round, and remembers the last one that it decomposed.
#[derive(Default)]
pub(super) struct Thresholder(Option<Nearby<Matrix>>);

impl Thresholder {
    pub fn apply(
        &mut self,
        matrix: &Matrix,
        threshold: f64,
        allowed: f64,
        out: &mut Matrix,
    ) -> Result<(), Error> {
        if self.0.as_ref().is_some_and(|last| last.threshold(matrix, threshold, allowed, out)) {
            return Ok(());
        }
        let spectrum = ShortGram::new(matrix.as_view())?.spectrum(threshold, ACCURACY)?;
        let excess = spectrum.excess_over(threshold);
        self.0 = None;
        if excess.len() < matrix.nrows().min(matrix.ncols()) {
            return spectrum.shrink_into(&excess, out.as_view_mut());
        }
        let (least, mut polar) = (spectrum.values()[excess.len() - 1], matrix.clone());
        spectrum.shrink_into(&vec![least; excess.len()], polar.as_view_mut())?;
        let own = Nearby { matrix: matrix.clone(), polar: polar / least, least };
        self.0.insert(own).threshold(matrix, threshold, f64::INFINITY, out);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use testkit::plain::svt;
    use testkit::{gaussian, with_singular_values};

    use super::*;

    #[test]
    fn a_skipped_decomposition_errs_by_less_than_is_allowed() {
        let first = with_singular_values(4, 9, &[30.0, 8.0, 3.0, 1.0], 0);
        let mut skipped = 0;
        for threshold in [0.0, 1e-3, 0.5, 2.0, 50.0] {
            for (step, allowed) in [(1e-4, 1e-5), (1e-2, 1e-3), (0.1, 0.1), (1.0, 1.0)] {
                let (mut thresholder, mut out) = (Thresholder::default(), first.clone());
                thresholder.apply(&first, threshold, allowed, &mut out).unwrap();
                assert!((&out - svt(&first, threshold)).norm() < 1e-10);
                let moved = &first + gaussian::<f64>(4, 9, 1) * step;
                thresholder.apply(&moved, threshold, allowed, &mut out).unwrap();
                let error = (out - svt(&moved, threshold)).norm();
                assert!(error < allowed, "{error:e} at a threshold of {threshold}");
                skipped += usize::from(error > 1e-10);
            }
        }
        assert!(skipped >= 3, "{skipped}");
    }
}
