//! Orthogonal matching pursuit from the true residual.

use lowrank_linalg::{add_scaled, column_of, dot, frobenius_norm, l2_norm, vectorised};
use nalgebra::DMatrix;

use super::basis::Basis;
use super::scaled::Scaled;
use crate::coders::omp::{Omp, Selection};

/// An atom depends on the active ones if less than this many epsilons of it lie outside them. Its
/// coefficient would be too large to survive rounding.
const DEPENDENT: f64 = 1024.0;

pub(crate) fn pursue(settings: &Omp, problem: &Scaled<'_>) -> DMatrix<f64> {
    let Scaled { atoms, samples, norm, epsilon, .. } = problem;
    let (mut basis, mut active) = (Basis::default(), Vec::new());
    // The parts of the samples and of the atoms that lie outside the active atoms.
    let (mut residuals, mut outside) = (samples.clone(), atoms.directions.clone());
    let mut codes = DMatrix::zeros(atoms.norms.len(), samples.ncols());
    while active.len() < settings.max_atoms {
        // Rounding the codes to the caller's precision moves the fit, which needs room in the error.
        let (residual, rounding) = (frobenius_norm(&residuals), epsilon * frobenius_norm(&codes));
        if residual <= *epsilon || residual.hypot(rounding) <= settings.error / norm {
            break;
        }
        let Some(atom) = best_atom(&outside, &residuals, settings.selection, *epsilon) else {
            break;
        };
        let direction = basis.push(basis.split(atoms.direction(atom)));
        project_out(&mut residuals, direction);
        project_out(&mut outside, direction);
        active.push(atom);
        for at in 0..samples.ncols() {
            let code =
                basis.solve_upper(&basis.split(column_of(samples.as_view(), at)).coordinates);
            active.iter().zip(code).for_each(|(&atom, value)| codes[(atom, at)] = value);
        }
    }
    codes
}

/// The first of the independent atoms that gain most, unless all gain only rounding. An atom that
/// would cost the code half its digits is taken only if no other gains.
fn best_atom(
    outside: &DMatrix<f64>,
    residuals: &DMatrix<f64>,
    selection: Selection,
    epsilon: f64,
) -> Option<usize> {
    let (mut best, mut best_merit) = (None, (false, 0.0));
    vectorised(
        #[inline(always)]
        || {
            for (atom, part) in outside.as_slice().chunks_exact(outside.nrows()).enumerate() {
                let (norm, mut squares) = (l2_norm(part), 0.0);
                for residual in residuals.as_slice().chunks_exact(part.len()) {
                    squares += dot(part, residual).powi(2);
                }
                let fall = squares / (norm * norm);
                let gain = if selection == Selection::LeastResidual { fall } else { squares };
                let merit = (norm * norm > epsilon, gain);
                if norm > DEPENDENT * epsilon
                    && fall > (epsilon / 8.0).powi(2)
                    && merit > best_merit
                {
                    (best, best_merit) = (Some(atom), merit);
                }
            }
        },
    );
    best
}

fn project_out(columns: &mut DMatrix<f64>, direction: &[f64]) {
    vectorised(
        #[inline(always)]
        || {
            for column in columns.as_mut_slice().chunks_exact_mut(direction.len()) {
                add_scaled(column, -dot(column, direction), direction);
            }
        },
    );
}
