use anyhow::{Result, ensure};
use dict_learn::{
    Alternating, Coder, Codes, Descent, Lasso, Omp, Online, Selection, Signs, Stream, Update,
    unobserved,
};
use lowrank_core::Real;
use lowrank_linalg::{converted, unit_columns};
use nalgebra::DMatrix;

use super::Row;
use super::race::{Finish, Track, agree, as_low};
use super::synthetic::patches;

const LASSO: Lasso = Lasso::new(0.15);
const GROUP: usize = 8;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row("codes-omp", "100,000 Yale B patches, 10 of 64x256 atoms", |t| greedy::<f64>(t, "omp", 100_000, Omp::by_count(10))),
    Row("codes-omp-f32", "the same in f32", single_precision),
    Row("codes-omp-small", "the same, 20 patches", |t| greedy::<f64>(t, "omp", 20, Omp::by_count(10))),
    Row("codes-omp-error", "40,000 patches, to an error of 0.25", |t| greedy::<f64>(t, "omp-error", 40_000, Omp::by_error(0.25))),
    Row("codes-omp-groups", "16,000 patches in groups of 8", |t| greedy::<f64>(t, "omp-groups", 16_000, Omp { group_size: GROUP, ..Omp::by_count(10) })),
    Row("codes-omp-masked", "10,000 patches, 30% hidden, 5 atoms", masked),
    Row("codes-lasso", "100,000 patches, weight 0.15", |t| exact(t, "lasso", 100_000, LASSO)),
    Row("codes-non-negative", "the same, 40,000 patches", |t| exact(t, "non-negative", 40_000, Lasso { signs: Signs::NonNegative, ..LASSO })),
    Row("codes-descent", "the lasso by descent, 20,000 patches", |t| descent(t, "descent", 20_000, Descent::new(LASSO))),
    Row("codes-joint", "l2,1 codes, 4,000 patches in groups of 8", |t| descent(t, "joint", 4000, Descent::joint(0.4, GROUP))),
    Row("learn-online", "200 batches of 512 patches", online),
    Row("learn-dual", "5 rounds on 20,000 patches, lasso codes", |t| alternating(t, "dual", LASSO, Update::LagrangeDual)),
    Row("learn-ksvd", "the same, OMP codes of 5 atoms", |t| alternating(t, "ksvd", BY_ANGLE, Update::KSvd)),
    Row("learn-approximate-ksvd", "the same", |t| alternating(t, "aksvd", BY_ANGLE, Update::ApproximateKSvd)),
    Row("learn-mod", "the same", |t| alternating(t, "mod", BY_ANGLE, Update::Mod)),
];

const BY_ANGLE: Omp =
    Omp { max_atoms: 5, error: 0.0, selection: Selection::Correlation, group_size: 1 };

/// Patches, and atoms that were learned from other patches or, for a learner, are other patches.
fn inputs(track: &Track<'_>, count: usize, passes: usize) -> Result<[DMatrix<f64>; 2]> {
    let mut draw = track.draw();
    let (count, atoms) =
        (draw.size(count).next_multiple_of(if count > 100 { GROUP } else { 1 }), draw.size(256));
    let atoms = match passes {
        0 => patches(&mut draw, atoms)?,
        _ => {
            Online { passes, ..Online::new(atoms, LASSO) }
                .fit(&patches(&mut draw, 20_000)?)?
                .dictionary
        }
    };
    let (atoms, samples) = (unit_columns(atoms), patches(&mut draw, count)?);
    track.share("atoms", &atoms)?;
    track.share("samples", &samples)?;
    Ok([atoms, samples])
}

/// In f32, many processes of SPAMS find no codes at all, so it gets further tries.
fn single_precision(track: &Track<'_>) -> Result<Finish> {
    let race = || greedy::<f32>(track, "omp", 100_000, Omp::by_count(10));
    (0..15).fold(race(), |outcome, _| outcome.or_else(|_| race()))
}

/// Near ties can take a greedy coder another way, so it is judged by its residual.
fn greedy<T: Real>(track: &Track<'_>, name: &str, count: usize, coder: Omp) -> Result<Finish> {
    let [atoms, samples] = inputs(track, count, 1)?;
    let (own_atoms, own_samples) = (converted::<_, T>(&atoms), converted::<_, T>(&samples));
    let code = || Ok(coder.code(&own_atoms, &own_samples)?);
    track.race(&[&"codes", &name, &std::any::type_name::<T>()], code, |ours: Codes<T>, theirs| {
        let ours = converted::<_, f64>(&ours.rebuild(&own_atoms)?);
        as_low("residual", (ours - &samples).norm(), (theirs - &samples).norm(), 1e-4)
    })
}

fn masked(track: &Track<'_>) -> Result<Finish> {
    let [atoms, samples] = inputs(track, 10_000, 1)?;
    let observed = track.draw().mask(samples.shape(), 0.7);
    track.share("observed", &observed.map(f64::from))?;
    let misfit =
        |rebuilt: DMatrix<f64>| (rebuilt - &samples).component_mul(&observed.map(f64::from)).norm();
    track.race(
        &[&"codes", &"omp-masked", &"f64"],
        || Ok(Omp::by_count(5).code_masked(&atoms, &samples, &observed)?),
        |ours, theirs| as_low("residual", misfit(ours.rebuild(&atoms)?), misfit(theirs), 1e-4),
    )
}

fn exact(track: &Track<'_>, name: &str, count: usize, coder: Lasso) -> Result<Finish> {
    let [atoms, samples] = inputs(track, count, 1)?;
    track.race(
        &[&"codes", &name, &"f64"],
        || Ok(coder.code(&atoms, &samples)?),
        |ours, theirs| agree(&ours.rebuild(&atoms)?, &theirs, 1e-7),
    )
}

/// Both sides stop short of the optimum, and ours has to end nearer.
fn descent(track: &Track<'_>, name: &str, count: usize, coder: Descent) -> Result<Finish> {
    let [atoms, samples] = inputs(track, count, 1)?;
    let code = |tolerance| Ok(Descent { tolerance, ..coder }.code(&atoms, &samples)?);
    let tolerance = if coder.group_size > 1 { 4e-6 } else { 6e-4 };
    track.race(
        &[&"codes", &name, &"f64"],
        || code(tolerance),
        |ours, theirs| {
            let best = code(1e-8)?.rebuild(&atoms)?;
            let [ours, theirs] =
                [ours.rebuild(&atoms)?, theirs].map(|found| (found - &best).norm() / best.norm());
            ensure!(theirs < 0.01, "the peer solves another problem");
            as_low("error", ours, theirs, 0.0)
        },
    )
}

fn online(track: &Track<'_>) -> Result<Finish> {
    let [start, samples] = inputs(track, 51_200, 0)?;
    let learn = || {
        let mut stream = Stream::new(start.clone(), 0)?;
        for first in (0..2).flat_map(|_| (0..samples.ncols()).step_by(512)) {
            stream.feed(LASSO, samples.columns_range(first..samples.ncols().min(first + 512)))?;
        }
        Ok(stream.dictionary().clone())
    };
    track.race(&[&"codes", &"online", &"f64"], learn, |ours, theirs| {
        judge(&LASSO, &samples, [ours, theirs])
    })
}

fn alternating(
    track: &Track<'_>,
    name: &str,
    coder: impl Coder<f64> + Copy,
    update: Update,
) -> Result<Finish> {
    let [start, samples] = inputs(track, 20_000, 0)?;
    let learner = Alternating { rounds: 5, ..Alternating::new(start.ncols(), coder, update) };
    track.race(
        &[&"codes", &name, &"f64"],
        || Ok(learner.run_from(start.clone(), &samples, unobserved)?.partial().dictionary),
        |ours, theirs| judge(&coder, &samples, [ours, theirs]),
    )
}

/// The two sides replace dead atoms by different samples, so their costs scatter by about 1%.
fn judge(
    coder: &impl Coder<f64>,
    samples: &DMatrix<f64>,
    dictionaries: [DMatrix<f64>; 2],
) -> Result<String> {
    let [ours, theirs] = dictionaries.map(|atoms| {
        let codes = coder.code(&atoms, samples)?;
        let misfit = (codes.rebuild(&atoms)? - samples).norm_squared() / 2.0;
        anyhow::Ok((misfit + coder.penalty(&codes)) / samples.ncols() as f64)
    });
    as_low("mean cost", ours?, theirs?, 0.01)
}
