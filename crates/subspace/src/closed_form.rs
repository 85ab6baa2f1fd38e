//! The report of a method that does not iterate.

use lowrank_core::{Error, Observer, Run, Stopping};

/// An answer with the value of its objective.
pub(crate) type Solved<Model> = Result<(Model, f64), Error>;

/// Reports the answer as one round that has completed.
pub(crate) fn one_round<Model>(
    solved: Solved<Model>,
    observer: impl Observer,
) -> Result<Run<Model>, Error> {
    let (model, objective) = solved?;
    Ok(Run::new(model, Stopping::closed_form(objective, observer)?))
}
