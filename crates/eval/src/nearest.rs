use lowrank_core::{Input, Place, Real, Work, check, threads};
use lowrank_linalg::{centred, column_mean, column_of, dot, l2_norm, product, transposed};
use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::Error;

/// The probes whose distances are held at once, on each thread.
const BLOCK: usize = 256;

/// For each probe, the position of the nearest column of `gallery`: the first, in a tie.
#[doc(alias("knn", "nearest_neighbor"))]
pub fn nearest<'g, 'p, T: Real>(
    gallery: impl Into<Input<'g, T>>,
    probes: impl Into<Input<'p, T>>,
) -> Result<Vec<usize>, Error> {
    nearest_of(gallery.into().view(), probes.into().view())
}

fn nearest_of<T: Real>(
    gallery: DMatrixView<'_, T>,
    probes: DMatrixView<'_, T>,
) -> Result<Vec<usize>, Error> {
    let least = |distances: &[T]| {
        let nearer = |best: (T, usize), next: (T, usize)| if next.0 < best.0 { next } else { best };
        distances.iter().copied().zip(0..).reduce(nearer).map_or(0, |best| best.1)
    };
    match map_blocks(gallery, probes, &|_, squares| least(squares)) {
        // The distances themselves are in range where their squares are not.
        Err(Error::OutOfRange(_)) => Ok(Vec::from_iter((0..probes.ncols()).map(|probe| {
            let from_probe = |at| distance(column_of(gallery, at), column_of(probes, probe));
            least(&Vec::from_iter((0..gallery.ncols()).map(from_probe)))
        }))),
        other => other,
    }
}

/// Calls `judge` with each probe's position and its squared Euclidean distances to the gallery.
/// A square that overflows or underflows is an error.
pub fn map_distances<'g, 'p, T: Real, R: Send>(
    gallery: impl Into<Input<'g, T>>,
    probes: impl Into<Input<'p, T>>,
    judge: impl Fn(usize, &[T]) -> R + Sync,
) -> Result<Vec<R>, Error> {
    map_blocks(gallery.into().view(), probes.into().view(), &judge)
}

fn map_blocks<T: Real, R: Send>(
    gallery: DMatrixView<'_, T>,
    probes: DMatrixView<'_, T>,
    judge: &(dyn Fn(usize, &[T]) -> R + Sync),
) -> Result<Vec<R>, Error> {
    check::data("the gallery", gallery)?;
    check::finite("the probes", probes)?;
    check::size("the number of features", gallery.nrows(), probes.nrows())?;
    let work = Work::multiply_adds(gallery.len().saturating_mul(probes.ncols()));
    let (gallery, count) = (Gallery::new(gallery)?, gallery.ncols());
    let block = |first: usize| {
        let squares = gallery.squared_distances(probes, first)?;
        Ok(Vec::from_iter(
            (first..).zip(squares.as_slice().chunks(count)).map(|(at, own)| judge(at, own)),
        ))
    };
    let firsts = (0..probes.ncols()).step_by(BLOCK);
    let blocks: Result<Vec<_>, Error> = match work.is_worth_splitting() {
        true => threads::map(firsts, block).into_iter().collect(),
        false => firsts.map(block).collect(),
    };
    Ok(blocks?.into_iter().flatten().collect())
}

/// Distances come from `|g|^2 - 2 g'p + |p|^2`, which would lose its digits to an offset that all
/// samples share. So the samples are centred first.
struct Gallery<'a, T: Real> {
    samples: DMatrixView<'a, T>,
    origin: DVector<T>,
    centred: DMatrix<T>,
    squares: Vec<T>,
}

impl<'a, T: Real> Gallery<'a, T> {
    fn new(samples: DMatrixView<'a, T>) -> Result<Self, Error> {
        let origin = column_mean(samples)?;
        let centred = centred(samples, &origin)?;
        let squares = centred.as_slice().chunks(origin.len()).map(|it| dot(it, it)).collect();
        Ok(Self { samples, origin, centred, squares })
    }

    /// A column for each probe of the block that begins at `first`.
    fn squared_distances(
        &self,
        probes: DMatrixView<'_, T>,
        first: usize,
    ) -> Result<DMatrix<T>, Error> {
        let block =
            centred(probes.columns(first, BLOCK.min(probes.ncols() - first)), &self.origin)?;
        let mut squares = product(transposed(&self.centred), &block)?;
        let (cancelled, least, most) =
            (T::EPSILON.sqrt(), T::MIN_POSITIVE / T::EPSILON, T::MIN_POSITIVE.recip());
        for (at, squares) in squares.as_mut_slice().chunks_mut(self.squares.len()).enumerate() {
            let probe = column_of(block.as_view(), at);
            let own = dot(probe, probe);
            // Beside a much smaller distance, the other's norm is about this probe's.
            let floor = own * cancelled + least;
            let is_sound = |square: T| (floor < square) & (square < most);
            let mut are_sound = true;
            for (square, &other) in squares.iter_mut().zip(&self.squares) {
                *square = own + other - *square - *square;
                are_sound &= is_sound(*square);
            }
            if are_sound {
                continue;
            }
            for (other, square) in squares.iter_mut().enumerate().filter(|it| !is_sound(*it.1)) {
                let exact = distance(column_of(self.samples, other), column_of(probes, first + at));
                *square = exact * exact;
                if !square.is_finite() || (exact > T::zero() && *square < T::MIN_POSITIVE) {
                    return Err(Error::OutOfRange(Place::Sample(first + at)));
                }
            }
        }
        Ok(squares)
    }
}

fn distance<T: Real>(a: &[T], b: &[T]) -> T {
    l2_norm(&Vec::from_iter(a.iter().zip(b).map(|(&a, &b)| a - b)))
}
