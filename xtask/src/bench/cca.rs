use anyhow::{Result, ensure};
use cca::{Cca, KernelCca, Moments, PermutationTest, RidgeSearch, SparseCca, Study};
use lowrank_linalg::product;
use nalgebra::DMatrix;

use super::Row;
use super::race::{Finish, Track, agree};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row("cca-tall", "100,000 x (200, 200)", |t| linear(t, 100_000, &[200, 200], 0.0)),
    Row("cca-wide", "1,216 x (4032, 4032), with a ridge", |t| linear(t, 1216, &[4032, 4032], 1.0)),
    Row("cca-small", "200 x (30, 30)", |t| linear(t, 200, &[30, 30], 0.0)),
    Row("cca-views", "30,000 x (100, 150, 80)", |t| linear(t, 30_000, &[100, 150, 80], 0.0)),
    Row("cca-batches", "50,000 x (200, 200), ours in batches of 5,000", batches),
    Row("cca-search", "2,000 x (150, 150), 8 ridges by 5 folds", search),
    Row("cca-kernel", "700 x (30, 30), Gaussian and exact", kernel),
    Row("cca-sparse", "300 x (4000, 3000), one pair", sparse),
    Row("cca-permutations", "200 x (2000, 300), 1,000 permutations of one pair; the peer's time is 100 times that of 10 fits", permutations),
];

const COMPONENTS: usize = 20;
const PERMUTATIONS: usize = 1000;
const PEER_FITS: usize = 10;

/// Views that share some hidden factors. They are saved for the peer.
fn views(track: &Track<'_>, samples: usize, lengths: &[usize]) -> Result<Vec<DMatrix<f64>>> {
    let mut draw = track.draw();
    let samples = draw.size(samples);
    let shared = draw.gaussian(COMPONENTS, samples) * 0.2;
    let view = |(at, &length): (usize, &usize)| {
        let length = draw.size(length);
        let view =
            product(&draw.gaussian(length, COMPONENTS), &shared)? + draw.gaussian(length, samples);
        track.share(&format!("view{at}"), &view)?;
        Ok(view)
    };
    lengths.iter().enumerate().map(view).collect()
}

fn race(
    track: &Track<'_>,
    (name, components, number): (&str, usize, f64),
    tolerance: f64,
    correlations: impl Fn() -> Result<Vec<f64>> + Sync,
) -> Result<Finish> {
    track.race(&[&"cca", &name, &components, &number], correlations, |ours, theirs| {
        agree(&DMatrix::from_vec(1, ours.len(), ours), &theirs, tolerance)
    })
}

fn linear(track: &Track<'_>, samples: usize, lengths: &[usize], ridge: f64) -> Result<Finish> {
    let (views, settings) = (
        views(track, samples, lengths)?,
        Cca { components: Some(COMPONENTS), ridge, ..Cca::default() },
    );
    race(track, ("linear", COMPONENTS, ridge), 1e-9, || {
        Ok(settings.fit_views(&views)?.correlations().into())
    })
}

fn batches(track: &Track<'_>) -> Result<Finish> {
    let views = views(track, 50_000, &[200, 200])?;
    let batch = |first: usize| {
        views.iter().map(move |view| view.columns_range(first..view.ncols().min(first + 5000)))
    };
    race(track, ("linear", COMPONENTS, 0.0), 1e-9, || {
        let mut moments = Moments::of(batch(0))?;
        (5000..views[0].ncols()).step_by(5000).try_for_each(|first| moments.add(batch(first)))?;
        Ok(Cca { components: Some(COMPONENTS), ..Cca::default() }
            .fit_moments(&moments)?
            .correlations()
            .into())
    })
}

/// The two sides deal their own folds, and may choose neighbouring ridges.
fn search(track: &Track<'_>) -> Result<Finish> {
    let views = views(track, 2000, &[150, 150])?;
    race(track, ("search", COMPONENTS, 0.0), 0.02, || {
        Ok(RidgeSearch::new(COMPONENTS).fit(&views[0], &views[1])?.model.correlations().into())
    })
}

/// The two sides shuffle differently, so their fits of the given order are compared.
fn permutations(track: &Track<'_>) -> Result<Finish> {
    let views = views(track, 200, &[2000, 300])?;
    let settings = Cca { components: Some(1), ridge: 1.0, ..Cca::default() };
    let finish = race(track, ("permutations", 1, PEER_FITS as f64), 1e-9, || {
        let test = PermutationTest { permutations: PERMUTATIONS, seed: 0 };
        let p_values = test.p_values(settings, &Study::new(&views)?)?;
        ensure!(p_values[0] < 0.01, "the planted relation has a p-value of {}", p_values[0]);
        Ok(settings.fit_views(&views)?.correlations().into())
    })?;
    Ok(Finish { theirs: finish.theirs.scaled((PERMUTATIONS / PEER_FITS) as f64), ..finish })
}

fn kernel(track: &Track<'_>) -> Result<Finish> {
    let (views, settings) = (views(track, 700, &[30, 30])?, KernelCca::new(5));
    race(track, ("kernel", 5, settings.ridge), 1e-7, || {
        Ok(settings.fit(&views[0], &views[1])?.correlations().into())
    })
}

fn sparse(track: &Track<'_>) -> Result<Finish> {
    let views = views(track, 300, &[4000, 3000])?;
    race(track, ("sparse", 1, 8.0), 0.01, || {
        Ok(SparseCca::new(1, [8.0; 2]).fit(&views[0], &views[1])?.correlations().into())
    })
}
