//! Finds the one signal that three synthetic sensor arrays share, from batches that are not kept.

#![allow(clippy::print_stdout, reason = "an example reports what it did")]

use cca::{Cca, Error, Moments};
use testkit::gaussian;

fn main() -> Result<(), Error> {
    let batch = |number: u64| {
        let signal = gaussian::<f64>(1, 5000, 10 * number);
        [1, 2, 3].map(|array| {
            gaussian::<f64>(30, 1, !array) * &signal * 0.3
                + gaussian::<f64>(30, 5000, 10 * number + array)
        })
    };
    let mut moments = Moments::of(batch(0))?;
    for number in 1..40 {
        moments.add(batch(number))?;
    }
    let model = Cca { components: Some(2), ..Cca::default() }.fit_moments(&moments)?;

    println!(
        "Over {} samples, the correlations are {:.3?}.",
        moments.samples(),
        model.correlations()
    );
    let loadings = model.loadings(0, &batch(40)[0])?;
    println!("In the first array, sensor {} hears the signal best.", loadings.column(0).iamax());
    assert!(model.correlations()[0] > 0.6 && model.correlations()[1] < 0.05);
    Ok(())
}
