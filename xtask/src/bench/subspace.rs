use anyhow::Result;
use lowrank_linalg::{ShortGram, polar, product, transposed};
use nalgebra::DMatrix;
use subspace::{Lda, Pca};

use super::Row;
use super::race::{Finish, Track, agree};
use super::synthetic::faces;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row("pca-wide", "680 Yale B faces of 4096 pixels, 100 directions", |t| pca(t, &faces(t.draw().size(680))?, 100)),
    Row("pca-tall", "50,000 samples of 300, 40 directions", |t| pca(t, &classes(t)?, CLASSES - 1)),
    Row("lda", "the same samples, in 41 classes", lda),
];

const CLASSES: usize = 41;

/// The samples take the classes in turn.
fn classes(track: &Track<'_>) -> Result<DMatrix<f64>> {
    let mut draw = track.draw();
    let (length, count) = draw.shape((300, 50_000));
    let means = draw.gaussian(length, CLASSES);
    Ok(draw
        .gaussian(length, count)
        .map_with_location(|row, at, noise| noise + means[(row, at % CLASSES)]))
}

fn same_span(ours: &DMatrix<f64>, theirs: &DMatrix<f64>) -> Result<String> {
    let (ours, theirs) = (polar(ours)?, polar(theirs)?);
    agree(&product(&ours, &product(transposed(&ours), &theirs)?)?, &theirs, 1e-7)
}

fn pca(track: &Track<'_>, samples: &DMatrix<f64>, dims: usize) -> Result<Finish> {
    track.share("samples", samples)?;
    let fit = || Ok(Pca { dims }.fit(samples)?.basis);
    track
        .race(&[&"subspace", &"pca", &dims], fit, |ours, theirs| same_span(&ours, &theirs))?
        .beside("The Gram matrix", || Ok(ShortGram::new(samples.as_view()).map(drop)?))
}

fn lda(track: &Track<'_>) -> Result<Finish> {
    let samples = classes(track)?;
    track.share("samples", &samples)?;
    let labels: Vec<usize> = (0..samples.ncols()).map(|at| at % CLASSES).collect();
    let fit = || Ok(Lda::default().fit(&samples, &labels)?.basis);
    track.race(&[&"subspace", &"lda", &CLASSES], fit, |ours, theirs| same_span(&ours, &theirs))
}
