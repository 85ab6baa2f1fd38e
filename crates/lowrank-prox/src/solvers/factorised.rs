//! A least-squares loss in the coordinates of its design's SVD.
//!
//! All of it is in `f64`, as an offset or uneven columns soon use up the digits of `f32`.

use lowrank_core::{Real, memory};
use lowrank_linalg::{
    ShortGram, Svd, add_product, frobenius_norm, l2_norm, numerical_svd, product, row_norms,
    scale_columns, scale_rows, transposed,
};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};

use super::driver::{Certificate, exact_fit_level};
use super::vectors::ratio;
use crate::passes::{columns, inner_product, mapped};
use crate::prox::is_in_range;
use crate::{Dual, Error, Prox};

/// Up to this condition number, the Gram matrix gives the SVD to thirteen digits.
const WELL_CONDITIONED: f64 = 20.0;

/// `|A X - B|^2 = |S V' D X - U'B|^2 + unreachable^2`, where `A = U S V' D` and `D` is diagonal.
#[derive(Debug, Clone)]
pub struct Factorised {
    /// `D`, unless it is the identity.
    scales: Option<Vec<f64>>,
    /// `S`, without the values that are only rounding.
    values: Vec<f64>,
    /// `V`.
    vectors: DMatrix<f64>,
    /// `U'B`.
    targets: DMatrix<f64>,
    /// The norm of the part of `B` that no `X` can fit.
    unreachable: f64,
    /// The norm of each column of `U S V'`.
    column_norms: Vec<f64>,
    /// The norm of the largest column that is lost in the rounding of the others, or 0.
    lost_norm: f64,
}

impl Factorised {
    pub fn new<T: Real>(
        design: DMatrixView<'_, T>,
        targets: DMatrixView<'_, T>,
        scales: Option<Vec<f64>>,
    ) -> Result<Self, Error> {
        memory::check::<f64>(4 * design.len() + targets.len())?;
        let scale = |at: usize| scales.as_ref().map_or(1.0, |scales| scales[at]);
        let design = mapped(design, |(_, at), entry| entry.as_f64() / scale(at));
        Self::of_scaled(&design, mapped(targets, |_, entry| entry.as_f64()), scales)
    }

    fn of_scaled(
        design: &DMatrix<f64>,
        mut remainder: DMatrix<f64>,
        scales: Option<Vec<f64>>,
    ) -> Result<Self, Error> {
        let Svd { left, values, right } = thin_svd(design)?;
        let targets = product(transposed(&left), &remainder)?;
        add_product(&mut remainder, -1.0, &left, &targets)?;
        let unreachable = if left.is_square() { 0.0 } else { frobenius_norm(remainder) };

        let column_norms = row_norms(scale_columns(right.clone(), values.iter().copied()));
        let lost = (columns(design.as_view()).map(l2_norm).zip(&column_norms))
            .filter(|(norm, kept)| (norm - *kept).abs() > 1e-4 * norm);
        let lost_norm = lost.map(|(norm, _)| norm).fold(0.0, f64::max);
        let values = values.as_slice().to_vec();
        Ok(Self { scales, values, vectors: right, targets, unreachable, column_norms, lost_norm })
    }

    pub fn scales(&self) -> Option<&[f64]> {
        self.scales.as_deref()
    }

    /// One over the geometric mean of `S^2`, which a few huge values barely move.
    pub fn natural_step(&self) -> f64 {
        let logarithms: f64 = self.values.iter().map(|value| value.ln()).sum();
        (-2.0 * logarithms / self.values.len().max(1) as f64).exp()
    }

    /// The operator in the metric of `D`: `M + D^-1 V step S / (1 + step S^2) (U'B - S V' D M)`.
    pub fn apply<T: Real>(
        &self,
        matrix: DMatrixView<'_, T>,
        step: f64,
        mut out: DMatrixViewMut<'_, T>,
    ) -> Result<(), Error> {
        let change = self.change(&self.scaled(matrix), step)?;
        for (at, (entries, changes)) in columns(matrix).zip(columns(change.as_view())).enumerate() {
            let mut out = out.column_mut(at);
            for ((out, entry), change) in out.as_mut_slice().iter_mut().zip(entries).zip(changes) {
                *out = T::of(entry.as_f64() + change);
            }
        }
        Ok(())
    }

    fn change(&self, scaled: &DMatrix<f64>, step: f64) -> Result<DMatrix<f64>, Error> {
        let damping = self.values.iter().map(|value| ((step * value).recip() + value).recip());
        let damped = scale_rows(self.residual(scaled)?, &Vec::from_iter(damping));
        let change = product(&self.vectors, &damped)?;
        Ok(match &self.scales {
            Some(scales) => mapped(change.as_view(), |(row, _), entry| entry / scales[row]),
            None => change,
        })
    }

    pub fn loss<T: Real>(&self, point: &DMatrix<T>) -> Result<f64, Error> {
        let norm = self.norm_of(&self.residual(&self.scaled(point.as_view()))?);
        Ok(norm / 2.0 * norm)
    }

    /// Tests a `point` where the penalty has the subgradient `Y = D^2 multiplier / step`.
    ///
    /// The dual point is the `Θ` with `A'Θ = Y`. Where the design's columns are independent that
    /// can be solved, and the gap is `|B - A X - Θ|^2 / 2` for any convex penalty.
    pub fn certify<T: Real>(
        &self,
        penalty: &dyn Prox<T>,
        point: &DMatrix<T>,
        multiplier: &DMatrix<T>,
        step: f64,
    ) -> Result<Certificate, Error> {
        let (scaled, multiplier) =
            (self.scaled(point.as_view()), self.scaled(multiplier.as_view()));
        let residual = self.residual(&scaled)?;
        // Dividing by a faint singular value would magnify the multiplier's rounding.
        let faint = self.values.first().map_or(0.0, |value| 16.0 * T::EPSILON.as_f64() * value);
        let clear = self.values.partition_point(|&value| value > faint);
        let along = product(transposed(&self.vectors), &multiplier)?;
        let dual_point = mapped(along.as_view(), |at @ (row, _), entry| {
            if row < clear { entry / (step * self.values[row]) } else { residual[at] }
        });

        // Everything is relative to the objective's root, so that no square leaves the range.
        let (misfit, value) =
            (self.norm_of(&residual), penalty.evaluate(point.as_view())?.as_f64());
        let objective = misfit / 2.0 * misfit + value;
        let is_reliable = is_in_range::<T>(objective);
        let root = if is_reliable { (2.0 * objective.abs()).sqrt() } else { misfit };
        let rounding = exact_fit_level::<T>() * self.norm_of_data(&scaled);
        if root <= rounding {
            return Ok(Certificate { gap: None, error: 0.0, strict_error: 0.0 });
        }
        let share = |norm: f64| (norm / root).powi(2);
        let quadratic = |scale: f64| {
            let inside = frobenius_norm(&residual - &dual_point * scale);
            share(inside.hypot((1.0 - scale) * self.unreachable))
        };
        let proven = |gap: f64| Certificate {
            gap: Some(gap.clamp(0.0, f64::INFINITY)),
            error: (gap - share(rounding)).clamp(0.0, f64::INFINITY),
            strict_error: gap,
        };
        if clear == point.nrows() {
            let found = proven(quadratic(1.0));
            return Ok(Certificate { gap: found.gap.filter(|_| penalty.is_convex()), ..found });
        }

        // Otherwise A'Θ differs from Y, and it takes the penalty's conjugate to price that.
        let weighted = mapped(dual_point.as_view(), |(row, _), entry| entry * self.values[row]);
        let reached = product(&self.vectors, &weighted)?;
        let subgradient = multiplier / step;
        let subgradient_norm = frobenius_norm(&subgradient);
        let lost = ratio(self.lost_norm * misfit, subgradient_norm);
        let correlations = mapped(reached.as_view(), |(row, _), it| T::of(it * self.scale(row)));
        let conjugate = if is_reliable { penalty.dual(correlations.as_view())? } else { None };
        if let Some(Dual { scale, value: conjugate }) = conjugate.filter(|_| lost < 1e-4) {
            let pairing = scale.as_f64() * inner_product(reached.as_view(), scaled.as_view());
            let fenchel_young = (value + conjugate.as_f64() - pairing) / objective.abs();
            return Ok(proven(quadratic(scale.as_f64()) + fenchel_young));
        }
        let unmatched = frobenius_norm(subgradient - reached);
        let linear = 2.0 * (unmatched / root) * (frobenius_norm(&scaled) / root);
        let cancellation = if subgradient_norm == 0.0 { 0.0 } else { unmatched / subgradient_norm };
        let estimate = proven(quadratic(1.0) + linear);
        Ok(Certificate { gap: None, error: estimate.error.max(cancellation).max(lost), ..estimate })
    }

    fn scale(&self, row: usize) -> f64 {
        self.scales.as_ref().map_or(1.0, |scales| scales[row])
    }

    /// `D M`.
    fn scaled<T: Real>(&self, matrix: DMatrixView<'_, T>) -> DMatrix<f64> {
        let copy = mapped(matrix, |_, entry| entry.as_f64());
        scale_rows(copy, self.scales().unwrap_or_default())
    }

    /// `U'B - S V' D X`, given `D X`.
    fn residual(&self, scaled: &DMatrix<f64>) -> Result<DMatrix<f64>, Error> {
        let along = product(transposed(&self.vectors), scaled)?;
        Ok(mapped(along.as_view(), |at, entry| self.targets[at] - self.values[at.0] * entry))
    }

    /// `|B - A X|`, given that [`residual`](Self::residual).
    fn norm_of(&self, residual: &DMatrix<f64>) -> f64 {
        frobenius_norm(residual).hypot(self.unreachable)
    }

    /// The norm of all the terms that make up `B - A X`, to which its rounding is proportional.
    fn norm_of_data(&self, scaled: &DMatrix<f64>) -> f64 {
        let terms = scale_rows(scaled.clone(), &self.column_norms);
        self.norm_of(&self.targets).hypot(frobenius_norm(terms))
    }
}

fn thin_svd(design: &DMatrix<f64>) -> Result<Svd<f64>, Error> {
    let estimate = ShortGram::new(design.as_view())?.estimate()?;
    let values = estimate.values();
    if values[values.len() - 1] * WELL_CONDITIONED > values[0] {
        return estimate.to_svd(values.len());
    }
    numerical_svd(design)
}
