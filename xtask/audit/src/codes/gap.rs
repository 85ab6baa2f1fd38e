//! The duality gap of the lasso and its joint form. Any dual point bounds the optimum from below.

use dict_learn::{Lasso, Signs};

use super::Answer;
use crate::gram_schmidt::{Span, add, dot, norm};
use crate::sweep::Verdict;

pub fn judge(lasso: &Lasso, answer: &Answer) -> Verdict {
    if lasso.signs == Signs::NonNegative && answer.codes.concat().iter().any(|&value| value < 0.0) {
        return Verdict::Wrong("a coefficient is negative".into());
    }
    let answer = &with_ridge_as_features(lasso, answer);
    let weights = Vec::from_iter(answer.norms.iter().map(|norm| lasso.weight / norm));
    let row = |atom: usize| Vec::from_iter(answer.codes.iter().map(|code| code[atom]));
    let rows = Vec::from_iter((0..weights.len()).map(row));
    let penalty: f64 = rows.iter().zip(&weights).map(|(row, weight)| weight * norm(row)).sum();
    let residuals = answer.residuals();

    let gap = |dual: &[Vec<f64>]| {
        let (mut excess, mut alignment) = (1f64, 0.0);
        for ((atom, row), weight) in answer.atoms.iter().zip(&rows).zip(&weights) {
            let correlations = Vec::from_iter(dual.iter().map(|own| dot(atom, own)));
            let allowed = |&c: &f64| if lasso.signs == Signs::Any { c } else { c.max(0.0) };
            excess = excess.max(norm(&Vec::from_iter(correlations.iter().map(allowed))) / weight);
            alignment += dot(row, &correlations);
        }
        let mut difference = residuals.concat();
        add(&mut difference, -excess.recip(), &dual.concat());
        norm(&difference).powi(2) / 2.0 + penalty - alignment / excess
    };
    // Rounding a code spoils its residual as a dual point. This restores the used atoms' correlations.
    let mut restored = residuals.clone();
    for (dual, code) in restored.iter_mut().zip(&answer.codes) {
        let mut used = Vec::from_iter((0..code.len()).filter(|&at| code[at] != 0.0));
        used.sort_by(|&a, &b| weights[a].total_cmp(&weights[b]));
        for _ in 0..2 {
            let mut span = Span::default();
            for &at in &used {
                let (atom, target) = (&answer.atoms[at], weights[at] * code[at] / norm(&rows[at]));
                if let Some(direction) = span.push(atom) {
                    let step = (target - dot(atom, dual)) / dot(atom, direction);
                    add(dual, step, direction);
                }
            }
        }
    }
    let objective = norm(&residuals.concat()).powi(2) / 2.0 + penalty;
    let excess = gap(&residuals).min(gap(&restored)) - answer.rounding().powi(2);
    let bound = if answer.epsilon > f64::EPSILON { 1e-3 } else { 1e-5 };
    Verdict::at_most("the relative duality gap", excess / objective, bound)
}

/// A ridge is one more feature for each atom, which the samples have as zero.
fn with_ridge_as_features(lasso: &Lasso, answer: &Answer) -> Answer {
    let extended = |vector: &Vec<f64>| [&vector[..], &vec![0.0; answer.atoms.len()]].concat();
    let mut atoms = Vec::from_iter(answer.atoms.iter().map(extended));
    for (at, atom) in atoms.iter_mut().enumerate() {
        atom[answer.atoms[at].len() + at] = lasso.ridge.sqrt() / answer.norms[at];
    }
    let samples = answer.samples.iter().map(extended).collect();
    Answer { atoms, samples, norms: answer.norms.clone(), codes: answer.codes.clone(), ..*answer }
}
