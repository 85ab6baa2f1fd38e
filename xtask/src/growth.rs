//! `cargo xtask growth`: does ten times the input take ten times as long?

use std::time::Instant;

use anyhow::Result;
use cca::{Cca, KernelCca, Moments, RidgeSearch, SparseCca};
use dict_learn::{Alternating, Coder, Descent, Lasso, Omp, Online, Update};
use lowrank_linalg::unit_columns;
use lowrank_prox::{
    Admm, Fista, GroupNorm, Groups, L1Ball, L1Norm, LeastSquares, Prox, Rank, Scad, Stiefel,
    TotalVariation,
};
use nalgebra::DMatrix;
use report::Table;
use rpca::{Outliers, Pcp};

use crate::bench::Draw;
use crate::output;

/// The input has rank 4 plus noise, and a mask that hides a fifth of it.
struct Input {
    x: DMatrix<f64>,
    observed: DMatrix<bool>,
    atoms: DMatrix<f64>,
}

/// Its name, the rows and the smaller number of columns, and the work.
type Job = (&'static str, (usize, usize), fn(&Input) -> Result<()>);

const NOISY: f64 = 0.3;

#[rustfmt::skip]
const JOBS: &[Job] = &[
    ("SCAD", (1000, 2000), |i| done(Scad::new(1.0, 3.7)?.prox(&i.x, 1.0))),
    ("row groups", (1000, 2000), |i| done(GroupNorm::new(1.0, Groups::Rows)?.prox(&i.x, 1.0))),
    ("the l1 ball, as one vector", (100, 10_000), |i| done(L1Ball::new(1e4)?.prox(flat(i), 1.0))),
    ("total variation, as one vector", (100, 10_000), |i| done(TotalVariation::new(50.0)?.prox(flat(i), 1.0))),
    ("rank", (100, 10_000), |i| done(Rank::new(1e4)?.prox(&i.x, 1.0))),
    ("Stiefel", (100, 10_000), |i| done(Stiefel.prox(&i.x, 1.0))),
    ("FISTA", (64, 30), |i| lasso(i, |loss, l1| done(Fista::default().solve(loss, l1, &loss.origin())))),
    ("ADMM", (64, 30), |i| lasso(i, |loss, l1| done(Admm::default().solve(loss, l1, &loss.origin())))),
    ("OMP", (64, 10_000), |i| done(Omp::by_count(8).code(&i.atoms, &i.x))),
    ("OMP, masked", (64, 3000), |i| done(Omp::by_count(8).code_masked(&i.atoms, &i.x, &i.observed))),
    ("lasso", (64, 3000), |i| done(Lasso::new(2.0).code(&i.atoms, &i.x))),
    ("joint codes", (64, 1000), |i| done(Descent::joint(8.0, 4).code(&i.atoms, &i.x))),
    ("online learning", (64, 1000), |i| done(Online::new(128, Omp::by_count(4)).fit(&i.x))),
    ("K-SVD", (64, 2000), |i| learn(i, Update::KSvd)),
    ("MOD", (64, 2000), |i| learn(i, Update::Mod)),
    ("the Lagrange dual", (64, 2000), |i| learn(i, Update::LagrangeDual)),
    ("robust PCA, masked and noisy", (100, 500), |i| pursue(i, Pcp::default())),
    ("outlying columns", (100, 500), |i| pursue(i, Pcp { outliers: Outliers::Columns, ..Pcp::default() })),
    ("completion at a known rank", (100, 500), |i| pursue(i, Pcp { rank: Some(4), ..Pcp::completion() })),
    ("CCA of three views, by moments", (150, 20_000), |i| done(Cca::default().fit_moments(&Moments::of([0, 50, 100].map(|at| i.x.rows(at, 50)))?))),
    ("the ridge's search", (100, 10_000), |i| done(RidgeSearch::new(2).fit(i.x.rows(0, 50), i.x.rows(50, 50)))),
    ("kernel CCA, 300 landmarks", (20, 4000), |i| done(KernelCca { landmarks: 300, ..KernelCca::new(2) }.fit(i.x.rows(0, 10), i.x.rows(10, 10)))),
    ("sparse CCA", (200, 2000), |i| done(SparseCca::new(1, [3.0; 2]).fit(i.x.rows(0, 100), i.x.rows(100, 100)))),
];

fn done<R>(outcome: Result<R, impl Into<anyhow::Error>>) -> Result<()> {
    outcome.map(drop).map_err(Into::into)
}

fn flat(input: &Input) -> nalgebra::DMatrixView<'_, f64> {
    nalgebra::DMatrixView::from_slice(input.x.as_slice(), input.x.len(), 1)
}

fn lasso(
    input: &Input,
    solve: fn(&LeastSquares<'_, f64>, &L1Norm<f64>) -> Result<()>,
) -> Result<()> {
    solve(&LeastSquares::new(&input.atoms, &input.x)?, &L1Norm::new(2.0)?)
}

fn learn(input: &Input, update: Update) -> Result<()> {
    done(Alternating { rounds: 3, ..Alternating::new(128, Omp::by_count(4), update) }.fit(&input.x))
}

fn pursue(input: &Input, settings: Pcp) -> Result<()> {
    done(Pcp { noise: NOISY, ..settings }.fit_masked(&input.x, &input.observed))
}

pub fn measure() -> Result<()> {
    let mut table = Table::new(["work", "input", "ms", "ms at ten times the columns", "growth"]);
    for &(name, (rows, columns), work) in JOBS {
        let [small, large] = [columns, 10 * columns].map(|columns| {
            let mut draw = Draw::new(0);
            let (atoms, observed) =
                (unit_columns(draw.gaussian(rows, 128)), draw.mask((rows, columns), 0.8));
            let x = draw.low_rank(rows, columns, 4)? + draw.gaussian(rows, columns) * NOISY;
            let (input, mut least) = (Input { x, observed, atoms }, f64::INFINITY);
            for _ in 0..2 {
                let start = Instant::now();
                work(&input)?;
                least = least.min(start.elapsed().as_secs_f64() * 1e3);
            }
            anyhow::Ok(least)
        });
        let (small, large) = (small?, large?);
        let cells = [
            format!("{rows}x{columns}"),
            format!("{small:.1}"),
            format!("{large:.0}"),
            format!("{:.1}x", large / small),
        ];
        table.push([name.into()].into_iter().chain(cells));
    }
    let page = format!(
        "# Time at ten times the size\n\nFrom `cargo xtask growth`, on {}: the better of two runs on synthetic \
         data.\n[The crates](../crates.md#costs) has the expected costs. An iterative solver may also take \
         more rounds.\n\n{table}",
        output::machine()
    );
    output::print(&page)?;
    output::publish("growth.md", &page)
}
