//! Where the planted matrix comes back: rank against the share of errors or of observed entries.

use lowrank_core::{Error, Real};
use report::Table;
use rpca::{Outliers, Pcp};
use testkit::plain::{self, Matrix};

use super::problem::{Problem, ROUNDS};
use crate::sweep::{Sweep, Verdict};

const SIDE: usize = 100;
const DESCENT_ROUNDS: usize = 50;

pub fn draw(sweep: &mut Sweep) -> Result<(), Error> {
    let side = if sweep.is_quick { SIDE / 2 } else { SIDE };
    let errors = sweep.choices(&[15], &[5, 10, 20, 25, 30, 40]);
    let errors = grid(sweep, side, "errors", errors, |problem, share| problem.with_errors(share))?;
    let observed = sweep.choices(&[50], &[10, 20, 30, 40, 60, 80]);
    let observed = grid(sweep, side, "observed", observed, |problem, share| {
        problem.observing(share).solved_by(Pcp::completion())
    })?;
    sweep.sections.push(format!(
        "## Where robust PCA recovers a planted matrix\n\n\
         Each cell is one synthetic {side}x{side} matrix: a product of Gaussian factors, with errors \
         that are uniform within ±10, or with hidden entries. Its letters say who recovered it, to \
         1e-4 in `f64` and 1e-3 in `f32`.\n\n\
         - `T` is textbook ADMM, with a fixed rho and up to {ROUNDS} rounds.\n\
         - `D` is `Pcp` in double precision, and `S` is `Pcp` in single precision.\n\
         - `K` is `Pcp` in double precision, when it is told the rank.\n\n\
         A `T` without the others counts as a wrong answer. Where there is no `D` or `S`, the convex \
         problem has another minimum, and our objective must be within 0.1% of the textbook's. \
         Where there is no `K`, the answer is an error, or a local minimum that is not the planted \
         matrix.\n\n\
         {errors}\n{observed}"
    ));
    Ok(())
}

fn grid(
    sweep: &mut Sweep,
    side: usize,
    what: &str,
    mut percents: Vec<u32>,
    spoil: fn(Problem, f64) -> Problem,
) -> Result<Table, Error> {
    let mut ranks = sweep.choices(&[2, 10], &[5, 15, 20, 30]);
    ranks.sort_unstable();
    percents.sort_unstable();
    let headings = percents.iter().map(|percent| format!("{percent}% {what}"));
    let mut table = Table::new(["rank".into()].into_iter().chain(headings));
    for rank in ranks {
        let mut row = vec![rank.to_string()];
        for &percent in &percents {
            let problem = Problem::new((side, side), rank, sweep.fresh_seed());
            let problem = spoil(problem, f64::from(percent) / 100.0);
            row.push(cell(sweep, &problem, rank, &format!("rank {rank}, {percent}% {what}"))?);
        }
        table.push(row);
    }
    Ok(table)
}

fn cell(sweep: &mut Sweep, problem: &Problem, rank: usize, case: &str) -> Result<String, Error> {
    let textbook = problem.textbook()?;
    let told = problem.clone().solved_by(Pcp { rank: Some(rank), ..problem.settings });
    let marks = [
        ('T', problem.error(&textbook) <= problem.accuracy::<f64>()),
        ('D', recovers::<f64>(sweep, problem, &textbook, case)),
        ('S', recovers::<f32>(sweep, problem, &textbook, case)),
        ('K', recovers::<f64>(sweep, &told, &textbook, case)),
    ];
    Ok(marks.map(|(letter, has)| if has { letter } else { '·' }).into_iter().collect())
}

/// Records the verdict, and says whether the planted matrix came back.
fn recovers<T: Real>(sweep: &mut Sweep, problem: &Problem, textbook: &Matrix, case: &str) -> bool {
    let is_recoverable = problem.error(textbook) <= problem.accuracy::<f64>();
    let mut has_recovered = false;
    sweep.case::<T>(super::name(&problem.settings), case, || {
        let found = match problem.fit::<T>() {
            Err(error) if is_recoverable => return Ok(Verdict::Wrong(error.to_string())),
            fitted => fitted?.low_rank().map(T::as_f64),
        };
        let recovery =
            Verdict::at_most("the error", problem.error(&found), problem.accuracy::<T>());
        has_recovered = recovery == Verdict::Right;
        if has_recovered || is_recoverable {
            Ok(recovery)
        } else if problem.settings.rank.is_none() {
            problem.optimality::<T>(&found, textbook)
        } else {
            Ok(stationarity(problem, &found))
        }
    });
    has_recovered
}

/// A known rank is not convex. An answer other than the planted matrix must fit the observed
/// entries or, with outliers, be a local minimum of the l1 misfit to within 0.1%.
fn stationarity(problem: &Problem, found: &Matrix) -> Verdict {
    let misfit = |low_rank: &Matrix| problem.visible(&(&problem.data - low_rank)).abs().sum();
    if problem.settings.outliers == Outliers::None {
        return Verdict::at_most("the misfit", misfit(found) / misfit(&(found * 0.0)), 1e-4);
    }
    let rank = problem.settings.rank.unwrap_or_default();
    let mut basis = plain::svd(found).0.columns(0, rank).into_owned();
    let (mut data, mut low_rank) = (problem.data.clone(), found.clone());
    // Alternating least squares, reweighted so that no step raises the l1 misfit by much.
    for _ in 0..2 * DESCENT_ROUNDS {
        let weights = (&data - &low_rank).map(|residual| residual.abs().max(1e-4).recip());
        let mut factor = Matrix::zeros(data.ncols(), rank);
        for at in 0..data.ncols() {
            let weighted =
                basis.map_with_location(|row, _, entry| entry * weights[(row, at)]).transpose();
            let solved = plain::inverse(&weighted * &basis) * (&weighted * data.column(at));
            factor.set_row(at, &solved.transpose());
        }
        (low_rank, data) = (&factor * basis.transpose(), data.transpose());
        basis = factor;
    }
    Verdict::at_most("the gain of a descent", 1.0 - misfit(&low_rank) / misfit(found), 1e-3)
}
