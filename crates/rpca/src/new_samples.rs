//! Splits new columns against a fitted subspace.

use lowrank_core::{Real, Run, Stopping, Work, check, threads, unobserved};
use lowrank_linalg::{Svd, converted, product, scale_rows, transposed, zeros};
use nalgebra::{DMatrix, DMatrixView};

use crate::certified::Certified;
use crate::data::{Data, checked};
use crate::entries::Entries;
use crate::loss::Loss;
use crate::pace::{GROWTH, Pace, Stage};
use crate::pursuit::Pursuit;
use crate::steps::WithinFactors;
use crate::{Error, Outliers, Parts};

/// A column takes about this many passes over its entries.
const PASSES: usize = 100;

pub(crate) struct Splitter<'a, T: Real> {
    pub factors: &'a Svd<T>,
    pub loss: Loss<T>,
    pub stopping: Stopping,
}

impl<T: Real> Splitter<'_, T> {
    pub fn split(
        &self,
        samples: DMatrixView<'_, T>,
        observed: Option<DMatrixView<'_, bool>>,
    ) -> Result<Parts<T>, Error> {
        let (rows, columns) = samples.shape();
        check::size("a sample's number of features", self.factors.left.nrows(), rows)?;
        if self.loss.outliers == Outliers::None {
            let low_rank = self.regress(&Data::new(samples, observed)?)?;
            return Ok(Parts { low_rank, sparse: zeros(rows, columns) });
        }
        checked(samples, observed)?;
        let [mut low_rank, mut sparse] = [(); 2].map(|()| zeros(rows, columns));
        let share = Work::entries(PASSES * rows).items_per_task();
        let tasks = (low_rank.as_mut_slice().chunks_mut(share * rows))
            .zip(sparse.as_mut_slice().chunks_mut(share * rows))
            .zip((0..).step_by(share));
        let outcomes = threads::map(tasks, |((low_rank, sparse), first)| {
            let own = low_rank.chunks_exact_mut(rows).zip(sparse.chunks_exact_mut(rows));
            own.zip(first..).try_for_each(|((low_rank, sparse), at)| {
                let observed = observed.as_ref().map(|mask| mask.columns(at, 1));
                let parts = self.pursue(&Data::new(samples.columns(at, 1), observed)?)?;
                low_rank.copy_from_slice(parts.low_rank.as_slice());
                sparse.copy_from_slice(parts.sparse.as_slice());
                Ok(())
            })
        });
        outcomes.into_iter().collect::<Result<(), Error>>()?;
        Ok(Parts { low_rank, sparse })
    }

    /// Each column has its own threshold and certificate, so no other column can affect it.
    fn pursue(&self, column: &Data<'_, T>) -> Result<Parts<T>, Error> {
        let loss = self.loss.in_units_of(column.unit);
        let first = lowrank_linalg::frobenius_norm(column.values()).as_f64() / loss.weight.as_f64();
        let least = loss.noise_level.as_f64() / column.share_observed();
        let pace = Pace::new::<T>(Stage::Growing, first, least, GROWTH, true);
        let mut step = WithinFactors::new(self.factors, column.unit);
        let mut solver = Certified::new(Pursuit::new(column, loss, &mut step, pace), self.stopping);
        let report = self.stopping.iterate(&mut solver, unobserved)?;
        Ok(Run::new(column.restored_parts(solver.into_parts()), report).converged()?)
    }

    /// Without outliers, the problem is a ridge regression on the basis.
    fn regress(&self, data: &Data<'_, T>) -> Result<DMatrix<T>, Error> {
        let Svd { left: basis, values, .. } = self.factors;
        let values = Vec::from_iter(values.iter().map(|value| value.as_f64()));
        // Where too few entries are observed, a slight ridge picks the fit of least penalty.
        let middle = values.first().zip(values.last()).map_or(0.0, |(a, b)| a.sqrt() * b.sqrt());
        let level = self.loss.noise_level.as_f64().max(1e-9 * middle);
        let ridges = Vec::from_iter(values.iter().map(|value| level / value));
        let coordinates = if data.share_observed() == 1.0 {
            let shrinkage = Vec::from_iter(ridges.iter().map(|ridge| T::of(1.0 / (1.0 + ridge))));
            scale_rows(product(transposed(basis), data.values())?, &shrinkage)
        } else {
            converted(&Entries::of(data, 1.0).regress(&converted(basis).transpose(), &ridges)?.0)
        };
        Ok(data.restored(product(basis, &coordinates)?))
    }
}
