//! What all three methods share: a view's dictionary and codes, their start, and their steps.

use dict_learn::{Coder, Lasso, Online};
use lowrank_core::{Place, check, memory, view_name};
use lowrank_linalg::{
    Qr, add_product, frobenius_norm, gram, product, qr, transposed, unit_columns,
};

use crate::{Embedding, Error, Matrix};

/// The samples in one batch of the start.
const BATCH: usize = 512;
/// A QR decomposition of the samples costs about as much as this many passes over them.
const PASSES_PER_QR: usize = 20;

pub(crate) struct View<'a> {
    pub samples: &'a Matrix,
    pub dictionary: Matrix,
    pub codes: Matrix,
}

/// Requires views that can be fitted, and the memory for their copies, codes and maps.
pub(crate) fn check_views(views: &[Matrix; 2], atoms: usize) -> Result<(), Error> {
    for (at, view) in views.iter().enumerate() {
        check::data(view_name(at), view.as_view())?;
        // The objective is a sum of squares.
        let norm = frobenius_norm(view);
        if norm > 0.0 && !norm.powi(2).is_normal() {
            return Err(Error::OutOfRange(Place::View(at)));
        }
    }
    let codes = atoms.saturating_mul(atoms.saturating_add(views[0].ncols() + views[1].ncols()));
    memory::check::<f64>(codes.saturating_add(views[0].len() + views[1].len()).saturating_mul(3))
}

/// Learns one dictionary for paired samples set one above the other, and cuts it in two.
/// Returns the halves, and the codes that they share.
pub(crate) fn joint_start(
    [first, second]: [&Matrix; 2],
    online: Online<Lasso>,
    batches: usize,
) -> Result<([Matrix; 2], Matrix), Error> {
    check::count("the batches of the start", batches)?;
    if first.ncols() != second.ncols() {
        return Err(Error::UnequalLengths {
            view: 1,
            expected: first.ncols(),
            found: second.ncols(),
        });
    }
    let both = stacked(first, second);
    let passes = batches.saturating_mul(BATCH).div_ceil(both.ncols()).min(batches);
    let online = Online { batch_size: BATCH, passes, ..online };
    // The atoms stay in the samples' span, so many passes over long samples are cheaper there.
    let dictionary = if both.nrows() > 2 * both.ncols() && passes > PASSES_PER_QR {
        let Qr { q, r } = qr(&both)?;
        product(&q, &online.fit(&r)?.dictionary)?
    } else {
        online.fit(&both)?.dictionary
    };
    let halves = [0..first.nrows(), first.nrows()..both.nrows()];
    let codes = online.coder.code(&dictionary, &both)?.to_dense();
    Ok((halves.map(|rows| dictionary.rows_range(rows).into_owned()), codes))
}

impl<'a> View<'a> {
    pub fn pair(
        samples: &'a [Matrix; 2],
        [d1, d2]: [Matrix; 2],
        [a1, a2]: [Matrix; 2],
    ) -> Result<[Self; 2], Error> {
        let atoms = d1.ncols();
        let view = |samples: &'a Matrix, dictionary: Matrix, codes: Matrix| {
            check::data("the codes", codes.as_view())?;
            check::shape("a dictionary", (samples.nrows(), atoms), dictionary.shape())?;
            check::shape("the codes", (atoms, samples.ncols()), codes.shape())?;
            Ok::<_, Error>(Self { samples, dictionary, codes })
        };
        Ok([view(&samples[0], d1, a1)?, view(&samples[1], d2, a2)?])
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
        self.codes =
            coder.code(stacked(&self.dictionary, &map), stacked(self.samples, &target))?.to_dense();
        Ok(())
    }

    /// Moves each atom in turn to its best direction, at norm 1. An unused atom becomes zero for good,
    /// so a view whose codes are all zero is an error.
    pub fn sweep(&mut self) -> Result<(), Error> {
        if self.codes.iter().all(|&code| code == 0.0) {
            return Err(Error::Uncorrelated);
        }
        let (usage, cross) =
            (gram(transposed(&self.codes)), product(self.samples, transposed(&self.codes))?);
        for at in 0..usage.ncols() {
            self.dictionary.column_mut(at).fill(0.0);
            let best = cross.columns(at, 1) - product(&self.dictionary, usage.columns(at, 1))?;
            self.dictionary.columns_mut(at, 1).copy_from(&unit_columns(best));
        }
        Ok(())
    }

    /// `|X - D A|^2`.
    pub fn squared_residual(&self) -> Result<f64, Error> {
        let mut residual = self.samples.clone();
        add_product(&mut residual, -1.0, &self.dictionary, &self.codes)?;
        Ok(residual.norm_squared())
    }
}

fn stacked(top: &Matrix, bottom: &Matrix) -> Matrix {
    let mut both = top.clone().resize_vertically(top.nrows() + bottom.nrows(), 0.0);
    both.rows_range_mut(top.nrows()..).copy_from(bottom);
    both
}
