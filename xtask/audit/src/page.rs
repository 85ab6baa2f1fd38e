//! The audit's page.

use std::collections::BTreeMap;

use report::Table;

use crate::sweep::{Outcome, Sweep, Verdict};

/// The right answers, the errors and the wrong answers among `outcomes`.
fn tally<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> [usize; 3] {
    let mut counts = [0; 3];
    for outcome in outcomes {
        counts[match outcome.verdict {
            Verdict::Right => 0,
            Verdict::Refused(_) => 1,
            Verdict::Wrong(_) => 2,
        }] += 1;
    }
    counts
}

pub fn text(sweep: &Sweep) -> String {
    let [right, refused, wrong] = tally(sweep.outcomes.iter());
    let mut by_solver = BTreeMap::<_, Vec<_>>::new();
    for outcome in &sweep.outcomes {
        by_solver.entry(outcome.solver).or_default().push(outcome);
    }
    let mut counts = Table::new(["solver", "right", "errors", "wrong"]);
    for (solver, outcomes) in by_solver {
        let cells = tally(outcomes.into_iter()).map(|count| count.to_string());
        counts.push([solver.to_owned()].into_iter().chain(cells));
    }
    let mut others = Table::new(["solver", "precision", "input", "outcome"]);
    for Outcome { solver, precision, case, verdict } in &sweep.outcomes {
        match verdict {
            Verdict::Right => {}
            Verdict::Refused(cause) => others.push([*solver, precision, case, cause]),
            Verdict::Wrong(why) => {
                others.push([*solver, precision, case, &format!("WRONG: {why}")])
            }
        }
    }
    let quick = if sweep.is_quick { " --quick" } else { "" };
    let mut page = format!(
        "# Audit\n\n\
         From `cargo xtask audit{quick} --seed {}`. It gave {right} right answers, {refused} errors and \
         **{wrong} wrong answers**.\n\n\
         Every solver runs in `f32` and `f64` on synthetic inputs with extreme scales, offsets, uneven \
         columns, long sides and huge entries. A slow textbook solver or the optimality conditions judge \
         each answer. A method that is not convex is judged by its constraints and invariances. An error \
         is an honest refusal to answer, and a panic counts as wrong.\n\n{counts}\n",
        sweep.seed
    );
    sweep.sections.iter().for_each(|section| page += &format!("{section}\n"));
    if refused + wrong > 0 {
        page += &format!("## The cases that got no right answer\n\n{others}");
    }
    page
}
