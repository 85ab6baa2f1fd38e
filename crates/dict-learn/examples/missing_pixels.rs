//! Learns atoms from a synthetic stream, and then fills in samples of which half is hidden.

#![allow(clippy::print_stdout, reason = "an example reports what it did")]

use dict_learn::{Coder, Error, Lasso, Omp, Stream};

fn main() -> Result<(), Error> {
    let sources = testkit::gaussian::<f64>(64, 40, 0) / 8.0;
    let batch = |number| &sources * testkit::sparse(40, 256, 0.06, 2.0, number);

    let mut stream = Stream::seeded(60, batch(0), 0)?;
    for number in 0..150 {
        stream.feed(Lasso::new(0.1), batch(number))?;
    }

    let whole = batch(1000);
    let observed = testkit::sparse(64, 256, 0.5, 1.0, 1).map(|draw| draw == 0.0);
    let holed = whole.zip_map(&observed, |entry, seen| if seen { entry } else { f64::NAN });
    let codes = Omp::by_count(8).code_masked(stream.dictionary(), &holed, &observed)?;
    let error = (codes.rebuild(stream.dictionary())? - &whole).norm() / whole.norm();
    println!("From half of their entries, the samples came back with an error of {error:.3}.");
    assert!(error < 0.2);
    Ok(())
}
