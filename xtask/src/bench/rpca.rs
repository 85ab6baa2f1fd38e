use anyhow::{Context, Result};
use eval::Pick;
use faceio::Sizing;
use lowrank_prox::{Nuclear, Prox};
use multiview::Trial;
use nalgebra::DMatrix;
use rpca::{Outliers, Pcp, unobserved};

use super::Row;
use super::race::{Finish, Track, agree, as_low};
use crate::data;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row("rpca-planted", "1000x1000, rank 50, 10% gross errors", |t| planted(t, (1000, 1000), 50, 1.0, Pcp::default())),
    Row("rpca-small", "80x120, rank 3, the same errors", |t| planted(t, (80, 120), 3, 1.0, Pcp::default())),
    Row("rpca-known-rank", "1000x1000, rank 50 and told so", |t| planted(t, (1000, 1000), 50, 1.0, Pcp { rank: Some(50), ..Pcp::default() })),
    Row("rpca-masked", "500x300, rank 8, 20% hidden", |t| planted(t, (500, 300), 8, 0.8, Pcp::default())),
    Row("rpca-noisy", "the same, whole, with noise", |t| planted(t, (500, 300), 8, 1.0, Pcp { noise: 0.1, ..Pcp::default() })),
    Row("rpca-columns", "the same, with 10% outlying columns", |t| planted(t, (500, 300), 8, 1.0, Pcp { outliers: Outliers::Columns, ..Pcp::default() })),
    Row("rpca-completion", "the same, half hidden and no errors", |t| planted(t, (500, 300), 8, 0.5, Pcp::completion())),
    Row("rpca-yaleb", "Yale B, 8064x1216, of high rank", yale),
];

/// Both sides stop at the same residual, a little short of the optimum.
const OBJECTIVE_SLACK: f64 = 1e-5;

fn planted(
    track: &Track<'_>,
    shape: (usize, usize),
    rank: usize,
    share: f64,
    settings: Pcp,
) -> Result<Finish> {
    let mut draw = track.draw();
    let (rows, columns) = draw.shape(shape);
    let truth = draw.low_rank(rows, columns, rank)?;
    let mut matrix = &truth + draw.gaussian(rows, columns) * settings.noise;
    match settings.outliers {
        Outliers::Entries => matrix = draw.corrupt(&matrix, 0.1, 50.0),
        Outliers::Columns => {
            matrix.columns_mut(0, columns / 10).copy_from(&draw.gaussian(rows, columns / 10))
        }
        _ => {}
    }
    track.share("matrix", &matrix)?;
    let observed = (share < 1.0).then(|| draw.mask(matrix.shape(), share));
    observed.iter().try_for_each(|mask| track.share("observed", &mask.map(f64::from)))?;
    track.race(
        &[
            &"rpca",
            &format!("{:?}", settings.outliers),
            &settings.noise,
            &settings.rank.unwrap_or(0),
        ],
        || Ok(settings.run(&matrix, observed.as_ref().map(Into::into), unobserved)?.converged()?),
        |parts, theirs| {
            if settings.outliers == Outliers::Columns || settings.noise > 0.0 {
                return agree(parts.low_rank(), &theirs, 1e-4);
            }
            let [ours, theirs] =
                [parts.low_rank(), &theirs].map(|found| (found - &truth).norm() / truth.norm());
            // Errors near the tolerance depend on where the last round happens to fall.
            as_low(
                "error",
                ours,
                theirs,
                (3.0 * settings.stopping.tolerance / theirs - 1.0).max(1.0),
            )
        },
    )
}

fn yale(track: &Track<'_>) -> Result<Finish> {
    let size = Sizing::Exact("96x84".parse().map_err(anyhow::Error::msg)?);
    let set = data::load("yaleb", size)?.context("Yale B is missing")?;
    let each = Pick::First(track.draw().size(32));
    let matrix = Trial::split(&set.images, each, 0)?.train.pixels().map(f64::from);
    track.share("matrix", &matrix)?;
    let objective = |low_rank: &DMatrix<f64>| {
        let sparse = Pcp::usual_weight(matrix.shape()) * (&matrix - low_rank).abs().sum();
        anyhow::Ok(Nuclear::new(1.0)?.value(low_rank)? + sparse)
    };
    track.race(
        &[&"rpca", &"Entries", &0, &0],
        || Ok(Pcp::default().fit(&matrix)?),
        |parts, theirs| {
            as_low("objective", objective(parts.low_rank())?, objective(&theirs)?, OBJECTIVE_SLACK)
        },
    )
}
