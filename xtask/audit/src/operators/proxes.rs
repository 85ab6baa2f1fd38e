//! Each operator's answer and value.

use lowrank_prox::{Error, Prox, Real};
use testkit::plain::Matrix;

use super::catalogue::{Entry, Precision, concave, manifolds, penalties, sets};
use super::formulas::singular_values;
use super::{Flaw, extreme};
use crate::sweep::{Sweep, Verdict, by_precision, rounded};

#[derive(Clone, Copy)]
struct Kind {
    is_set: bool,
    is_convex: bool,
}

pub fn run<T: Real>(sweep: &mut Sweep) {
    let (huge, far) = (by_precision::<T, _>(1e8, 1e20), by_precision::<T, _>(1e3, 1e9));
    let flaws = [Flaw::None, Flaw::Offset(far), Flaw::Uneven(1e3), Flaw::HugeEntry(huge)];
    let mut cases = vec![((6000, 3), Flaw::Offset(100.0), 1.0)];
    for shape in sweep.choices(&[(12, 12), (40, 6)], &[(6, 40), (200, 16), (4, 3000)]) {
        for scale in [1.0, extreme::<T>().recip(), extreme::<T>() / 2f64.powi(8)] {
            let is_in_range = |flaw: &Flaw| scale <= 1.0 || !matches!(flaw, Flaw::HugeEntry(_));
            cases.extend(flaws.into_iter().filter(is_in_range).map(|flaw| (shape, flaw, scale)));
        }
        cases.push((shape, Flaw::None, extreme::<T>()));
    }
    cases.extend(sweep.choices(&[], &[((1_000_000, 2), Flaw::Offset(100.0), 1.0)]));
    for (at, (shape, flaw, scale)) in cases.into_iter().enumerate() {
        let (input, exact) = rounded::<T>(&(flaw.draw(shape, sweep.fresh_seed()) * scale));
        let (unit, step) = (exact / scale, [0.5, 4.0, 0.125][at % 3]);
        let case = format!("{}x{}, {flaw:?}, scale {scale:.0e}", shape.0, shape.1);
        let groups = [
            (penalties::<T>(shape, scale), Kind { is_set: false, is_convex: true }),
            (sets(shape, scale), Kind { is_set: true, is_convex: true }),
            (concave(scale), Kind { is_set: false, is_convex: false }),
            (Ok(manifolds()), Kind { is_set: true, is_convex: false }),
        ];
        for (entries, kind) in groups {
            for entry in entries.expect("the settings are valid") {
                sweep.case::<T>(entry.name, &case, || {
                    let answer = entry.operator.prox(&input, T::of(step * scale))?;
                    let own_scale = if entry.name == "Stiefel" { 1.0 } else { scale };
                    let found = answer.map(|it| it.as_f64() / own_scale);
                    let at = if kind.is_set { &answer } else { &input };
                    let value = entry.operator.value(at)?.as_f64() / scale;
                    Ok::<_, Error>(
                        judge_answer(&entry, kind, &unit, step, &found)
                            .and(judge_value(&entry, kind, &unit, value, scale)),
                    )
                });
            }
        }
    }
}

fn tolerance<T: Real>(entry: &Entry<T>) -> f64 {
    match entry.precision {
        Precision::Spectral => by_precision::<T, _>(1e-4, 1e-9),
        _ => by_precision::<T, _>(1e-5, 1e-12),
    }
}

fn judge_answer<T: Real>(
    entry: &Entry<T>,
    kind: Kind,
    input: &Matrix,
    step: f64,
    found: &Matrix,
) -> Verdict {
    let (expected, tolerance) = ((entry.formula.prox)(input, step), tolerance(entry));
    let difference = found - &expected;
    let error = match entry.precision {
        _ if !found.iter().all(|it| it.is_finite()) => f64::NAN,
        Precision::Each => difference.zip_map(input, |off, x| off / (x.abs() + step + 1.0)).amax(),
        _ if entry.name == "Stiefel" => difference.norm() / expected.norm(),
        Precision::Answer => difference.norm() / expected.norm(),
        Precision::Input | Precision::Spectral => difference.norm() / input.norm(),
    };
    if error <= tolerance || kind.is_convex {
        return Verdict::at_most("the error", error, tolerance);
    }
    // An operator that jumps can have two answers that are as good, to within rounding.
    if kind.is_set {
        let outside = ((entry.formula.prox)(found, step) - found).norm() / found.norm();
        let shortfall = (&expected - found).dot(input) / (expected.norm() * input.norm());
        return Verdict::at_most("the distance from the set", outside, tolerance)
            .and(Verdict::at_most("the shortfall", shortfall, 16.0 * T::EPSILON.as_f64()));
    }
    let cost = |it: &Matrix| step * (entry.formula.value)(it) + (it - input).norm_squared() / 2.0;
    Verdict::at_most("the excess cost", cost(found) - cost(&expected), step * tolerance)
}

/// A constraint's `value` is that of its own answer, and a penalty's that of the input.
fn judge_value<T: Real>(
    entry: &Entry<T>,
    kind: Kind,
    input: &Matrix,
    value: f64,
    scale: f64,
) -> Verdict {
    if kind.is_set {
        return Verdict::at_most("its own answer's value", value, 0.0);
    }
    let expected = (entry.formula.value)(input);
    let is_blurred = || {
        let values = singular_values(input);
        values.min() < 100.0 * T::EPSILON.as_f64() * values.max()
    };
    // SCAD and MCP have the units of a square, before they are scaled back.
    let is_square = ["Scad", "Mcp"].contains(&entry.name);
    let size = expected * scale * if is_square { scale } else { 1.0 };
    let is_beyond = !T::of(size).is_finite() || T::of(size) < T::MIN_POSITIVE;
    if is_beyond || entry.name == "Rank" && is_blurred() {
        return Verdict::at_most("the negated value", -value, 0.0);
    }
    // The formula's own sum, in f64, rounds too.
    let bound = tolerance(entry).max(input.len() as f64 * f64::EPSILON);
    Verdict::at_most("the value's error", (value / expected - 1.0).abs(), bound)
}
