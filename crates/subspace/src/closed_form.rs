//! The report of a method that does not iterate.

use lowrank_core::{Error, Iteration, Observer, Run, Stopping};

/// An answer with the value of its objective.
pub(crate) type Solved<Model> = Result<(Model, f64), Error>;

/// Reports the answer as one round that has completed.
pub(crate) fn one_round<Model>(
    solved: Solved<Model>,
    observer: impl Observer,
) -> Result<Run<Model>, Error> {
    let (model, objective) = solved?;
    Ok(Run::new(model, Stopping::iterate_exactly(1, &mut Known(objective), observer)?))
}

struct Known(f64);

impl Iteration for Known {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        Ok(0.0)
    }

    fn objective(&self) -> Result<f64, Error> {
        Ok(self.0)
    }
}
