use anyhow::Result;
use lowrank_core::Real;
use lowrank_linalg::{Spectrum, converted, eigh_leading, product, unit_columns};
use lowrank_prox::{
    Admm, Bounds, Fista, GroupNorm, Groups, L1Ball, L1Norm, LeastSquares, Nuclear, Prox, PsdCone,
    Scad, Stiefel, Stopping, TotalVariation,
};
use nalgebra::DMatrix;

use super::Row;
use super::race::{Finish, Track, agree, as_low};
use super::synthetic::faces;

const TALL: (usize, usize) = (4096, 680);

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row("prox-nuclear", "4096x680 of Yale B, 93 values surviving", |t| nuclear::<f64>(t, &faces(t.draw().shape(TALL).1)?, 93)),
    Row("prox-nuclear-f32", "the same in f32", |t| nuclear::<f32>(t, &faces(t.draw().shape(TALL).1)?, 93)),
    Row("prox-nuclear-square", "700x700, 400 values surviving", |t| nuclear::<f64>(t, &noise(t, (700, 700)), 400)),
    Row("prox-nuclear-small", "20x60, 5 values surviving", |t| nuclear::<f64>(t, &noise(t, (20, 60)), 5)),
    Row("prox-l1", "soft thresholding, 4096x680", |t| pass(t, "l1", TALL, 0.5, L1Norm::new)),
    Row("prox-l1-small", "the same, 100x1", |t| pass(t, "l1", (100, 1), 0.5, L1Norm::new)),
    Row("prox-scad", "4096x680 in f32", |t| pass(t, "scad", TALL, 0.5f32, |w| Scad::new(w, 3.7))),
    Row("prox-rows", "row shrinkage, 4096x680", |t| pass(t, "rows", TALL, 20.0, |w| GroupNorm::new(w, Groups::Rows))),
    Row("prox-l1-ball", "each column of 4096x680", |t| pass(t, "l1-ball", TALL, 50.0, L1Ball::new)),
    Row("prox-tv", "total variation, each column of 4096x200", |t| race(t, "tv", &noise(t, (4096, 200)), 1.0, TotalVariation::new(1.0)?)),
    Row("prox-psd", "the PSD cone, 800x800", psd),
    Row("prox-stiefel", "the polar factor, 4096x200", |t| race::<f64>(t, "stiefel", &noise(t, (4096, 200)), 1.0, Stiefel)),
    Row("prox-fista", "lasso, a 400x1200 design and 40 targets", |t| lasso(t, "fista")),
    Row("prox-admm", "the same", |t| lasso(t, "admm")),
];

fn noise(track: &Track<'_>, shape: (usize, usize)) -> DMatrix<f64> {
    let mut draw = track.draw();
    let (rows, columns) = draw.shape(shape);
    draw.gaussian(rows, columns)
}

fn psd(track: &Track<'_>) -> Result<Finish> {
    let order = track.draw().size(800);
    let input = track.draw().gaussian(order, order);
    let symmetric = &input + input.transpose();
    let finish = race(track, "psd", &input, 1.0, PsdCone)?;
    finish.beside("The eigensolver", || Ok(eigh_leading(&symmetric, |_| order / 2)?))
}

fn nuclear<T: Real>(track: &Track<'_>, input: &DMatrix<f64>, survivors: usize) -> Result<Finish> {
    let threshold = T::of(Spectrum::exact(input.as_view())?.values()[survivors]);
    race(track, "nuclear", input, threshold, Nuclear::new(threshold)?)
}

/// An operator that only reads and writes each entry, beside the time of doing just that.
fn pass<T: Real, P: Prox<T>>(
    track: &Track<'_>,
    name: &str,
    shape: (usize, usize),
    weight: T,
    operator: fn(T) -> Result<P, lowrank_prox::Error>,
) -> Result<Finish> {
    let input = noise(track, shape);
    let finish = race(track, name, &input, weight, operator(weight)?)?;
    let (input, unbounded) = (converted::<_, T>(&input), T::of(f64::INFINITY));
    finish.beside("A threaded copy", || {
        Ok(Bounds::new(-unbounded, unbounded)?.prox(&input, T::one())?)
    })
}

fn race<T: Real>(
    track: &Track<'_>,
    name: &str,
    input: &DMatrix<f64>,
    weight: T,
    operator: impl Prox<T>,
) -> Result<Finish> {
    track.share("input", input)?;
    let input = converted::<_, T>(input);
    track.race(
        &[&"prox", &name, &std::any::type_name::<T>(), &weight.as_f64()],
        || Ok(operator.prox(&input, T::one())?),
        |ours, theirs| agree(&converted(&ours), &theirs, T::EPSILON.as_f64().powf(0.6)),
    )
}

fn lasso(track: &Track<'_>, name: &str) -> Result<Finish> {
    const WEIGHT: f64 = 0.05;
    let mut draw = track.draw();
    let (rows, columns) = draw.shape((400, 1200));
    let design = unit_columns(draw.gaussian(rows, columns));
    let planted = draw.corrupt(&DMatrix::zeros(columns, 40), 0.04, 2.0);
    let targets = product(&design, &planted)? + draw.gaussian(rows, 40) * 0.02;
    track.share("design", &design)?;
    track.share("input", &targets)?;
    let (penalty, stopping) =
        (L1Norm::new(WEIGHT)?, Stopping { tolerance: 1e-6, max_rounds: 20_000 });
    let solve = || {
        let loss = LeastSquares::new(&design, &targets)?;
        Ok(match name {
            "fista" => Fista { stopping }.solve(&loss, &penalty, loss.origin()),
            _ => Admm { stopping, ..Admm::default() }.solve(&loss, &penalty, loss.origin()),
        }?)
    };
    let loss = LeastSquares::new(&design, &targets)?;
    let objective = |point: &DMatrix<f64>| anyhow::Ok(loss.value(point)? + penalty.value(point)?);
    track.race(&[&"prox", &name, &"f64", &WEIGHT], solve, |ours, theirs| {
        as_low("objective", objective(&ours.point)?, objective(&theirs)?, 1e-8)
    })
}
