//! Predicts the hidden 70% of a synthetic table of noisy ratings.

#![allow(clippy::print_stdout, reason = "an example reports what it did")]

use rpca::{Error, Pcp};

fn main() -> Result<(), Error> {
    let (films, viewers) = (200, 500);
    let tastes = (testkit::low_rank::<f64>(films, viewers, 3, 0) * 0.5).add_scalar(3.0);
    let ratings = &tastes + testkit::gaussian::<f64>(films, viewers, 1) * 0.3;
    let rated = testkit::sparse(films, viewers, 0.7, 1.0, 2).map(|draw| draw == 0.0);

    for (rank, name) in [(None, "found"), (Some(4), "given")] {
        let model = Pcp { noise: 0.3, rank, ..Pcp::completion() }.fit_masked(&ratings, &rated)?;
        let error = (model.low_rank() - &tastes).norm() / ((films * viewers) as f64).sqrt();
        println!(
            "With the rank {name} ({}), a prediction is off by {error:.2} stars.",
            model.rank()
        );
        assert!(error < 0.3);
    }
    Ok(())
}
