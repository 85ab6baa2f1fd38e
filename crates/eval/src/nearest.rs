use lowrank_core::{Input, Real, check};
use lowrank_linalg::{centred, column_mean, dot, product, transposed};
use rayon::prelude::*;

use crate::Error;

/// The probes whose distances are held at once, on each thread.
const BLOCK: usize = 256;

/// For each probe, the position of the nearest column of `gallery`: the first, in a tie.
pub fn nearest<'g, 'p, T: Real>(
    gallery: impl Into<Input<'g, T>>,
    probes: impl Into<Input<'p, T>>,
) -> Result<Vec<usize>, Error> {
    map_distances(gallery, probes, |_, distances| {
        (1..distances.len())
            .fold(0, |best, at| if distances[at] < distances[best] { at } else { best })
    })
}

/// Calls `judge` with each probe's position and its squared Euclidean distances to the gallery.
pub fn map_distances<'g, 'p, T: Real, R: Send>(
    gallery: impl Into<Input<'g, T>>,
    probes: impl Into<Input<'p, T>>,
    judge: impl Fn(usize, &[T]) -> R + Sync,
) -> Result<Vec<R>, Error> {
    let (gallery, probes) = (gallery.into(), probes.into());
    let (gallery, probes) = (gallery.view(), probes.view());
    check::data("the gallery", gallery)?;
    check::finite("the probes", probes)?;
    check::size("the length of a probe", gallery.nrows(), probes.nrows())?;

    // |g|^2 - 2 g'p + |p|^2 loses its digits to an offset that all samples share.
    let origin = column_mean(gallery)?;
    let gallery = centred(gallery, &origin)?;
    let square = |column: &[T]| dot(column, column);
    let squares: Vec<T> = gallery.as_slice().chunks_exact(origin.len()).map(square).collect();
    let block = |first: usize| {
        let probes = centred(probes.columns(first, BLOCK.min(probes.ncols() - first)), &origin)?;
        let mut products = product(transposed(&gallery), &probes)?;
        let columns = products.as_mut_slice().chunks_exact_mut(squares.len());
        let verdicts = columns.enumerate().map(|(at, distances)| {
            let own = square(probes.column(at).as_slice());
            for (distance, &other) in distances.iter_mut().zip(&squares) {
                *distance = (own + other - *distance - *distance).max(T::zero());
            }
            judge(first + at, distances)
        });
        Ok(verdicts.collect::<Vec<R>>())
    };
    let blocks = (0..probes.ncols()).into_par_iter().step_by(BLOCK).map(block);
    Ok(blocks.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten().collect())
}
