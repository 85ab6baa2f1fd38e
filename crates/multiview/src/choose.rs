//! Chooses a setting and a dimension by cross-validation on the training images.

use eval::{Split, evenly};
use lowrank_core::Error;
use nalgebra::DMatrix;

/// The dimensions that are tried.
const DIMS: [usize; 9] = [10, 20, 30, 50, 75, 100, 150, 200, 300];
/// The most probes of a fold. Each is compared with all its training images.
const PROBES: usize = 1000;
/// The most folds.
pub(crate) const FOLDS: usize = 5;

/// The dimensions to try: only the one that a caller `fixed`, if any.
pub(crate) fn dims_to_try(fixed: Option<usize>) -> Vec<usize> {
    fixed.map_or(DIMS.into(), |dims| vec![dims])
}

/// The setting and the number of leading features with which the most held-out images find their
/// class. A tie goes to the earlier. `None` if no class has an image to spare.
///
/// `features` fits the given samples under each setting, and returns the features of all samples.
/// `share` says, for so many samples, how many of their features stand for one of the whole set's.
pub(crate) fn best<S: Copy>(
    labels: &[usize],
    settings: &[S],
    dims: &[usize],
    share: impl Fn(usize) -> f64,
    features: impl Fn(&[usize]) -> Result<Vec<DMatrix<f64>>, Error>,
) -> Result<Option<(S, usize)>, Error> {
    let mut right = vec![0; settings.len() * dims.len()];
    for Split { train, test } in eval::folds(&eval::groups(labels), FOLDS) {
        let test = evenly(&test, PROBES);
        // Part of a set can be too small or too uniform for a method that suits the whole.
        let features = match features(&train) {
            Err(error) if error.is_degenerate_data() => continue,
            other => other?,
        };
        for (all, right) in features.iter().zip(right.chunks_exact_mut(dims.len())) {
            let (gallery, probes) = (all.select_columns(&train), all.select_columns(&test));
            let mut right = right.iter_mut();
            let own = |&dims: &usize| (dims as f64 * share(train.len())).ceil() as usize;
            let own = Vec::from_iter(dims.iter().map(|dims| own(dims).min(all.nrows())));
            // All that exceed the number of features give one result.
            for same in own.chunk_by(usize::eq) {
                let nearest = eval::nearest(gallery.rows(0, same[0]), probes.rows(0, same[0]))?;
                let pairs = nearest.iter().zip(&test);
                let found = pairs.filter(|&(&at, &to)| labels[train[at]] == labels[to]).count();
                right.by_ref().take(same.len()).for_each(|right| *right += found);
            }
        }
    }
    let best = (0..right.len()).rev().max_by_key(|&at| right[at]).filter(|&at| right[at] > 0);
    Ok(best.map(|at| (settings[at / dims.len()], dims[at % dims.len()])))
}
