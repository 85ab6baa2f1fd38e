//! What all three methods share: a view's dictionary and codes, their start, and their steps.

use dict_learn::{Coder, Lasso, Online};
use lowrank_core::{Input, check};
use lowrank_linalg::{add_product, gram, product, transposed};

use crate::{Error, Matrix};

/// The samples in one batch of the start.
const BATCH: usize = 512;

/// One view's way into the common space: `x -> map * lasso(x, dictionary)`.
#[derive(Debug, Clone, PartialEq)]
pub struct Embedding {
    /// An atom in each column.
    pub dictionary: Matrix,
    /// How samples are coded.
    pub coder: Lasso,
    /// From codes to the common space.
    pub map: Matrix,
}

impl Embedding {
    /// The common features of samples from this view.
    pub fn embed<'a>(&self, samples: impl Into<Input<'a, f64>>) -> Result<Matrix, Error> {
        Ok(product(&self.map, &self.coder.code(&self.dictionary, samples)?.to_dense())?)
    }
}

pub(crate) struct View<'a> {
    pub samples: &'a Matrix,
    pub dictionary: Matrix,
    pub codes: Matrix,
}

/// Learns one dictionary for paired samples set one above the other, and cuts it in two.
/// Returns the halves, and the codes that they share.
pub(crate) fn joint_start(
    [first, second]: [&Matrix; 2],
    online: Online<Lasso>,
    batches: usize,
) -> Result<([Matrix; 2], Matrix), Error> {
    check::data("the first view", first.as_view())?;
    check::data("the second view", second.as_view())?;
    check::size("the second view's sample count", first.ncols(), second.ncols())?;
    let both = stacked(first, second);
    let passes = (batches * BATCH).div_ceil(both.ncols()).min(batches);
    let dictionary = Online { batch_size: BATCH, passes, ..online }.fit(&both)?.dictionary;
    let halves = [0..first.nrows(), first.nrows()..both.nrows()];
    let codes = online.coder.code(&dictionary, &both)?.to_dense();
    Ok((halves.map(|rows| dictionary.rows_range(rows).into_owned()), codes))
}

impl<'a> View<'a> {
    pub fn pair(
        samples: [&'a Matrix; 2],
        [d1, d2]: [Matrix; 2],
        [a1, a2]: [Matrix; 2],
    ) -> Result<[Self; 2], Error> {
        let atoms = d1.ncols();
        let view = |samples: &'a Matrix, dictionary: Matrix, codes: Matrix| {
            check::data("the codes", codes.as_view())?;
            check::size("the length of an atom", samples.nrows(), dictionary.nrows())?;
            check::size("the number of atoms", atoms, dictionary.ncols())?;
            check::size("the length of a code", atoms, codes.nrows())?;
            check::size("the number of codes", samples.ncols(), codes.ncols())?;
            Ok::<_, Error>(Self { samples, dictionary, codes })
        };
        Ok([view(samples[0], d1, a1)?, view(samples[1], d2, a2)?])
    }

    pub fn embeddings(
        [first, second]: [Self; 2],
        [own, other]: [Matrix; 2],
        coder: Lasso,
    ) -> [Embedding; 2] {
        [(first, own), (second, other)].map(|(view, map)| Embedding {
            dictionary: view.dictionary,
            coder,
            map,
        })
    }

    /// The lasso of the samples, with `weight |target - map A|^2 / 2` added.
    pub fn code_towards(
        &mut self,
        target: &Matrix,
        map: &Matrix,
        weight: f64,
        coder: Lasso,
    ) -> Result<(), Error> {
        let (target, map) = (target * weight.sqrt(), map * weight.sqrt());
        self.codes = coder
            .code(&stacked(&self.dictionary, &map), &stacked(self.samples, &target))?
            .to_dense();
        Ok(())
    }

    /// Moves each atom in turn to its best direction, at length 1. An unused atom becomes zero.
    pub fn sweep(&mut self) -> Result<(), Error> {
        let (usage, cross) =
            (gram(transposed(&self.codes)), product(self.samples, transposed(&self.codes))?);
        for at in 0..usage.ncols() {
            self.dictionary.column_mut(at).fill(0.0);
            let best = cross.column(at) - product(&self.dictionary, usage.columns(at, 1))?;
            self.dictionary.set_column(at, &(&best / (best.norm() + f64::EPSILON)));
        }
        Ok(())
    }

    /// `|X - D A|^2`.
    pub fn misfit(&self) -> Result<f64, Error> {
        let mut misfit = self.samples.clone();
        add_product(&mut misfit, -1.0, &self.dictionary, &self.codes)?;
        Ok(misfit.norm_squared())
    }
}

fn stacked(top: &Matrix, bottom: &Matrix) -> Matrix {
    let mut both = top.clone().resize_vertically(top.nrows() + bottom.nrows(), 0.0);
    both.rows_range_mut(top.nrows()..).copy_from(bottom);
    both
}
