//! Every proximal operator against its formula, and FISTA and ADMM against textbook ADMM.

mod catalogue;
mod formulas;
mod proxes;
mod solvers;

use lowrank_core::Real;
use testkit::gaussian;
use testkit::plain::Matrix;

use crate::sweep::{Sweep, by_precision};

pub fn run<T: Real>(sweep: &mut Sweep) {
    proxes::run::<T>(sweep);
    solvers::run::<T>(sweep);
}

/// A power of two near 1e30 in `f32` and near 1e150 in `f64`, so that scaling is exact.
fn extreme<T: Real>() -> f64 {
    2f64.powi(by_precision::<T, _>(99, 498))
}

/// What is awkward about a Gaussian matrix.
#[derive(Debug, Clone, Copy)]
enum Flaw {
    None,
    Offset(f64),
    /// The columns' scales run from one over this to this.
    Uneven(f64),
    HugeColumn(f64),
    HugeEntry(f64),
    RepeatedColumn,
}

impl Flaw {
    fn draw(self, (rows, columns): (usize, usize), seed: u64) -> Matrix {
        let plain = gaussian::<f64>(rows, columns, seed);
        plain.map_with_location(|row, at, entry| match self {
            Self::Offset(offset) => entry + offset,
            Self::Uneven(most) => entry * most.powf(2.0 * at as f64 / (columns - 1) as f64 - 1.0),
            Self::HugeColumn(factor) if at == 1 => entry * factor,
            Self::HugeEntry(size) if (row, at) == (2, 1) => size,
            Self::RepeatedColumn if at == 1 => plain[(row, 0)],
            _ => entry,
        })
    }
}
