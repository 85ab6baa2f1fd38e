//! The proximal operator of `radius |diag(axes) c|`. By Moreau's identity, it removes from a point
//! its projection on the ellipsoid `|diag(axes)^-1 y| <= radius`.

use lowrank_core::{Work, threads};
use lowrank_linalg::{l2_norm, larger, zeros};
use nalgebra::DMatrix;

/// Newton's method starts below the root, and then rises to it without overshooting.
const MOST_STEPS: usize = 100;
/// About how many passes over a point that takes.
const USUAL_PASSES: usize = 8;

/// Its `axes` are above 0 and at most 1.
pub(super) struct Ellipsoid<'a> {
    pub axes: &'a [f64],
    pub radius: f64,
}

impl Ellipsoid<'_> {
    /// Each column as the sum of its projection and a remainder. Either can be far smaller than
    /// the other, so neither is found by subtraction.
    pub fn projections_and_remainders(&self, mut points: DMatrix<f64>) -> [DMatrix<f64>; 2] {
        let (rows, columns) = points.shape();
        let mut projections = zeros(rows, columns);
        let share = rows * Work::entries(USUAL_PASSES * rows).items_per_task();
        let shares = projections.as_mut_slice().chunks_mut(share);
        threads::map(shares.zip(points.as_mut_slice().chunks_mut(share)), |(inside, points)| {
            let mut stretched = vec![0.0; rows];
            for (inside, point) in inside.chunks_mut(rows).zip(points.chunks_mut(rows)) {
                let shift = self.shift(point, &mut stretched);
                for ((inside, entry), axis) in inside.iter_mut().zip(point).zip(self.axes) {
                    let own = self.radius * axis * axis;
                    *inside = *entry * (own / (own + shift));
                    *entry *= shift / (own + shift);
                }
            }
        });
        [projections, points]
    }

    /// The root `m` of `sum_i (a_i v_i / (radius a_i^2 + m))^2 = 1`, or 0 for a point inside.
    fn shift(&self, point: &[f64], stretched: &mut [f64]) -> f64 {
        let mut shift = 0.0;
        for ((stretched, entry), axis) in stretched.iter_mut().zip(point).zip(self.axes) {
            *stretched = axis * entry;
            // From here on no term is above 1, so no square overflows.
            shift = larger(shift, stretched.abs() - self.radius * axis * axis);
        }
        shift = larger(shift, l2_norm(stretched) - self.radius);
        for _ in 0..MOST_STEPS {
            let (mut sum, mut slope) = (0.0, 0.0);
            for (stretched, axis) in stretched.iter().zip(self.axes) {
                let inverse = 1.0 / (self.radius * axis * axis + shift);
                let square = (stretched * inverse) * (stretched * inverse);
                sum += square;
                slope += square * inverse;
            }
            let excess = sum.sqrt() - 1.0;
            if excess <= 0.0 {
                break;
            }
            shift += excess * sum / slope;
            // The step just taken has squared that error.
            if excess < 1e-7 {
                break;
            }
        }
        shift
    }
}
