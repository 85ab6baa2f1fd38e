//! Every operator, beside its formula.

use lowrank_prox::*;
use testkit::gaussian;
use testkit::plain::{self, Matrix};

use self::Precision::{Answer, Each, Input, Spectral};
use super::formulas::*;

/// From a matrix and a step to the answer.
type Operator = dyn Fn(&Matrix, f64) -> Matrix;

/// A function at scale 1, by its formulas. A constraint has the value 0 here.
pub struct Formula {
    pub value: Box<dyn Fn(&Matrix) -> f64>,
    pub prox: Box<Operator>,
}

impl Formula {
    pub fn new(
        value: impl Fn(&Matrix) -> f64 + 'static,
        prox: impl Fn(&Matrix, f64) -> Matrix + 'static,
    ) -> Self {
        Self { value: Box::new(value), prox: Box::new(prox) }
    }

    pub fn entrywise(value: fn(f64) -> f64, prox: fn(f64, f64) -> f64) -> Self {
        Self::new(move |m| m.map(value).sum(), move |m, step| m.map(|x| prox(x, step)))
    }

    pub fn l1() -> Self {
        Self::entrywise(f64::abs, soft)
    }

    pub fn translated(self, centre: &Matrix) -> Self {
        let (Self { value, prox }, a, b) = (self, centre.clone(), centre.clone());
        Self::new(move |m| value(&(m - &a)), move |m, step| prox(&(m - &b), step) + &b)
    }

    fn columnwise(value: fn(&[f64]) -> f64, prox: fn(&[f64], f64) -> Vec<f64>) -> Self {
        Self::new(move |m| sum_by_column(m, value), move |m, t| by_column(m, |x| prox(x, t)))
    }

    fn set(project: impl Fn(&[f64]) -> Vec<f64> + 'static) -> Self {
        Self::new(|_| 0.0, move |m, _| by_column(m, &project))
    }

    fn spectral(self) -> Self {
        let Self { value, prox } = self;
        Self::new(
            move |m| value(&singular_values(m)),
            move |m, step| on_singular_values(m, |values| prox(values, step)),
        )
    }
}

/// What an operator's rounding error is in proportion to.
#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    /// Each entry of the input.
    Each,
    Answer,
    Input,
    /// The input, to two thirds of the digits.
    Spectral,
}

/// An operator for data of some scale `s`, with the value `s f(X / s)` for its formula `f`.
pub struct Entry<T> {
    pub name: &'static str,
    pub operator: Box<dyn Prox<T>>,
    pub formula: Formula,
    pub precision: Precision,
}

fn entry<T: Real>(
    name: &'static str,
    operator: impl Prox<T> + 'static,
    precision: Precision,
    formula: Formula,
) -> Entry<T> {
    Entry { name, operator: Box::new(operator), formula, precision }
}

/// The convex penalties, for matrices of this shape and `scale`.
#[rustfmt::skip]
pub fn penalties<T: Real>((rows, columns): (usize, usize), scale: f64) -> Result<Vec<Entry<T>>, Error> {
    let (one, l1) = (T::one(), L1Norm::new(T::one())?);
    let [by_rows, by_columns] = [Groups::Rows, Groups::Columns].map(|it| GroupNorm::new(one, it));
    let (by_rows, by_columns) = (by_rows?, by_columns?);
    let pairs = Groups::Sets((0..rows / 2).map(|at| vec![2 * at, 2 * at + 1]).collect());
    let eighths = gaussian::<f64>(rows, columns, 0).map(|x| (8.0 * x).abs().ceil() / 8.0);
    let (weights, same) = (eighths.clone(), eighths.clone());
    let row_norms = |m: &Matrix| sum_by_column(&m.transpose(), norm);
    let shrink_rows = |m: &Matrix, t| by_column(&m.transpose(), |x| shrunk(x, t)).transpose();
    let euclidean = || Formula::columnwise(norm, shrunk);
    let hubers = || Formula::entrywise(huber, huber_prox);
    let but_first = |m: &Matrix, t| m.map_with_location(|row, _, x| if row == 0 { x } else { soft(x, t) });
    Ok(vec![
        entry("L1Norm", l1, Each, Formula::l1()),
        entry("WeightedL1", WeightedL1::new(eighths.map(T::of))?, Each, Formula::new(
            move |m| m.abs().dot(&weights), move |m, t| m.zip_map(&same, |x, w| soft(x, t * w)))),
        entry("ElasticNet", ElasticNet::new(one, T::of(scale.recip()))?, Each,
            Formula::entrywise(|x| x.abs() + x * x / 2.0, |x, t| soft(x, t) / (1.0 + t))),
        entry("Huber", Huber::new(T::of(scale))?, Each, hubers()),
        entry("L2Norm", L2Norm::new(one)?, Each, euclidean()),
        entry("LInfNorm", LInfNorm::new(one)?, Input, Formula::columnwise(
            |x| x.iter().fold(0.0, |most, x| x.abs().max(most)),
            |x, t| x.iter().zip(l1_ball(x, t)).map(|(x, inside)| x - inside).collect())),
        entry("TotalVariation", TotalVariation::new(one)?, Input, Formula::columnwise(
            |x| x.array_windows().map(|[a, b]| (a - b).abs()).sum(), taut_string)),
        entry("GroupNorm by rows", by_rows.clone(), Each, Formula::new(row_norms, shrink_rows)),
        entry("GroupNorm by columns", by_columns, Each, euclidean()),
        entry("GroupNorm by sets", GroupNorm::new(one, pairs)?, Each, Formula::columnwise(
            |x| x.chunks(2).map(norm).sum(), |x, t| x.chunks(2).flat_map(|pair| shrunk(pair, t)).collect())),
        entry("SparseGroupNorm", SparseGroupNorm { entries: l1, groups: by_rows }, Each, Formula::new(
            move |m| m.abs().sum() + row_norms(m), move |m, t| shrink_rows(&plain::soft(m, t), t))),
        entry("Nuclear", Nuclear::new(one)?, Spectral, Formula::l1().spectral()),
        entry("OnSingularValues", OnSingularValues(Huber::new(T::of(scale))?), Spectral, hubers().spectral()),
        entry("Scaled", Scaled::new(T::of(2.0), l1)?, Each, Formula::entrywise(|x| 2.0 * x.abs(), |x, t| soft(x, 2.0 * t))),
        entry("Translated", Translated::new(eighths.map(|x| T::of(x * scale)), l1)?, Each, Formula::l1().translated(&eighths)),
        entry("SeparableSum", SeparableSum::default().then(1, L1Norm::new(T::zero())?).then(rows - 1, l1), Each,
            Formula::new(|m| m.rows_range(1..).abs().sum(), but_first)),
    ])
}

/// The convex constraints.
#[rustfmt::skip]
pub fn sets<T: Real>((rows, columns): (usize, usize), scale: f64) -> Result<Vec<Entry<T>>, Error> {
    let (one, radius) = (T::of(scale), T::of(2.0 * scale));
    let clipped = |lower, upper| Formula::set(move |x| x.iter().map(|x| x.clamp(lower, upper)).collect());
    let ball = || Formula::set(|x| l1_ball(x, 2.0));
    let mut all = vec![
        entry("Bounds", Bounds::new(-one, radius)?, Each, clipped(-1.0, 2.0)),
        entry("Bounds::non_negative", Bounds::non_negative(), Each, clipped(0.0, f64::INFINITY)),
        entry("Simplex", Simplex::new(radius)?, Answer, Formula::set(|x| simplex(x, 2.0))),
        entry("L1Ball", L1Ball::new(radius)?, Answer, ball()),
        entry("L2Ball", L2Ball::new(radius)?, Answer, Formula::set(|entries| {
            let factor = (2.0 / norm(entries)).min(1.0);
            entries.iter().map(|x| x * factor).collect()
        })),
        entry("NuclearBall", NuclearBall::new(radius)?, Spectral, ball().spectral()),
        entry("Conjugate", Conjugate(L1Norm::new(one)?), Each, clipped(-1.0, 1.0)),
    ];
    if rows == columns {
        all.push(entry("PsdCone", PsdCone, Spectral, Formula::new(|_| 0.0, |m, _| psd(m))));
    }
    Ok(all)
}

/// The penalties that are not convex.
#[rustfmt::skip]
pub fn concave<T: Real>(scale: f64) -> Result<Vec<Entry<T>>, Error> {
    let (weight, gamma, per_scale) = (T::of(scale), T::of(3.0), T::of(scale.recip()));
    let count = || Formula::entrywise(|x| f64::from(x != 0.0), |x, t| if x * x > 2.0 * t { x } else { 0.0 });
    let weight_of = |at: usize| if at == 0 { 1.0 } else { 2.0 };
    Ok(vec![
        entry("L0Norm", L0Norm::new(weight)?, Each, count()),
        entry("Scad", Scaled::new(per_scale, Scad::new(weight, gamma)?)?, Each, Formula::entrywise(scad, |x, t| {
            let bend = ((2.0 * x.abs() - 3.0 * t) / (2.0 - t)).clamp(1.0, 3.0);
            cheapest(scad, x, t, &[soft(x.abs(), t).min(1.0), bend, x.abs().max(3.0)])
        })),
        entry("Mcp", Scaled::new(per_scale, Mcp::new(weight, gamma)?)?, Each, Formula::entrywise(mcp, |x, t| {
            let bend = (3.0 * (x.abs() - t) / (3.0 - t)).clamp(0.0, 3.0);
            cheapest(mcp, x, t, &[0.0, bend, x.abs().max(3.0)])
        })),
        entry("Rank", Rank::new(weight)?, Spectral, count().spectral()),
        entry("WeightedNuclear", WeightedNuclear::new(vec![T::one(), T::of(2.0)])?, Spectral, Formula::new(
            move |values| values.iter().enumerate().map(|(at, value)| weight_of(at) * value).sum(),
            move |values, t| values.map_with_location(|at, _, value| soft(value, t * weight_of(at))),
        ).spectral()),
    ])
}

/// The constraints that are not convex. `Stiefel` projects on matrices of scale 1.
pub fn manifolds<T: Real>() -> Vec<Entry<T>> {
    let leading = Formula::set(|values| {
        (0..).zip(values).map(|(at, &it)| if at < 2 { it } else { 0.0 }).collect()
    });
    vec![
        entry("MaxRank", MaxRank(2), Spectral, leading.spectral()),
        entry("Stiefel", Stiefel, Spectral, Formula::new(|_| 0.0, |m, _| plain::polar(m))),
    ]
}
