//! Whether textbook OMP could have given a code. Near ties allow more than one.

use dict_learn::{Omp, Selection};

use super::Answer;
use crate::gram_schmidt::{Span, dot, norm};
use crate::sweep::Verdict;

/// Gains that are within this ratio are tied.
const TIE: f64 = 0.98;

pub fn judge(omp: &Omp, answer: &Answer) -> Verdict {
    let is_used = |&atom: &usize| answer.codes.iter().any(|code| code[atom] != 0.0);
    let support = Vec::from_iter((0..answer.atoms.len()).filter(is_used));
    let mut span = Span::default();
    support.iter().for_each(|&atom| _ = span.push(&answer.atoms[atom]));
    let (residual, least) =
        (norm(&answer.residuals().concat()), norm(&outside(&span, answer).concat()));

    let greedy = match could_choose(omp, answer, &Span::default(), &support) {
        true => Verdict::Right,
        false => Verdict::Wrong(format!("OMP would not choose and stop at {support:?}")),
    };
    let fit = Verdict::at_most(
        "the excess over least squares",
        residual - least * 1.001,
        answer.rounding().max(1e-6 * omp.error),
    );
    let is_within_reach = least <= omp.error && answer.rounding() < 16.0 * omp.error;
    let error = if is_within_reach { omp.error } else { f64::INFINITY };
    greedy.and(fit).and(Verdict::at_most("the residual", residual, error))
}

fn outside(span: &Span, answer: &Answer) -> Vec<Vec<f64>> {
    answer.samples.iter().map(|sample| span.outside(sample)).collect()
}

/// Whether the `remaining` atoms have an order in which each gains most, and after which OMP stops.
fn could_choose(omp: &Omp, answer: &Answer, span: &Span, remaining: &[usize]) -> bool {
    let residuals = outside(span, answer);
    let residual = norm(&residuals.concat());
    if residual <= answer.rounding() {
        return span.0.len() + remaining.len() <= omp.max_atoms;
    }
    let rests = Vec::from_iter(answer.atoms.iter().map(|atom| span.outside(atom)));
    let gain = |atom: usize| {
        let correlation = norm(&Vec::from_iter(residuals.iter().map(|own| dot(&rests[atom], own))));
        let divisor =
            if omp.selection == Selection::Correlation { 1.0 } else { norm(&rests[atom]) };
        correlation / divisor.max(1e-13)
    };
    // An atom may be passed over if it would cost the code half its digits.
    let is_independent = |&atom: &usize| norm(&rests[atom]).powi(2) > 2.0 * answer.epsilon;
    let best =
        (0..rests.len()).filter(is_independent).map(gain).fold(0.0, f64::max) - answer.rounding();
    if remaining.is_empty() {
        return span.0.len() == omp.max_atoms || residual <= omp.error || best <= 0.0;
    }
    let mut tied =
        Vec::from_iter(remaining.iter().copied().filter(|&atom| gain(atom) >= TIE * best));
    tied.sort_by(|&a, &b| gain(b).total_cmp(&gain(a)));
    let may_go_on = span.0.len() < omp.max_atoms && residual + answer.rounding() > TIE * omp.error;
    may_go_on
        && tied.into_iter().any(|atom| {
            let (mut span, rest) =
                (span.clone(), remaining.iter().copied().filter(|&it| it != atom));
            span.push(&answer.atoms[atom]).is_some()
                && could_choose(omp, answer, &span, &Vec::from_iter(rest))
        })
}
