//! Labelled samples, and what makes them hard.

use lowrank_core::Real;
use nalgebra::DMatrix;
use testkit::gaussian;
use testkit::plain::Matrix;

use crate::sweep::{by_precision, rounded};

pub const CLASSES: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Hardship {
    Plain,
    Tiny,
    Huge,
    Offset,
    UnevenFeatures,
    UnevenSamples,
    HugeEntry,
}

pub const HARDSHIPS: [Hardship; 7] = {
    use Hardship::*;
    [Plain, Tiny, Huge, Offset, UnevenFeatures, UnevenSamples, HugeEntry]
};

pub struct Labelled<T: Real> {
    pub name: String,
    pub samples: DMatrix<T>,
    pub labels: Vec<usize>,
    /// A power of two.
    pub unit: f64,
    /// Exactly the samples over the unit.
    pub exact: Matrix,
}

impl<T: Real> Labelled<T> {
    /// The samples take the classes in turn.
    pub fn draw((features, count): (usize, usize), hardship: Hardship, seed: u64) -> Self {
        let labels = Vec::from_iter((0..count).map(|at| at % CLASSES));
        let means = gaussian::<f64>(features, CLASSES, seed + 1);
        let (spread, large) = by_precision::<T, _>((1e3f64, 1e4), (1e4, 1e8));
        let graded = |at: usize, of: usize| spread.powf(2.0 * at as f64 / (of - 1) as f64 - 1.0);
        let drawn = gaussian::<f64>(features, count, seed).map_with_location(|row, at, noise| {
            let entry = means[(row, labels[at])] + noise / 2.0;
            match hardship {
                Hardship::Offset => entry + large,
                Hardship::UnevenFeatures => entry * graded(row, features),
                Hardship::UnevenSamples => entry * graded(at, count),
                Hardship::HugeEntry if (row, at) == (1, 2) => 1e9,
                _ => entry,
            }
        });
        // About 1e30 and 1e150.
        let extreme = 2f64.powi(by_precision::<T, _>(100, 498));
        let unit = match hardship {
            Hardship::Tiny => extreme.recip(),
            Hardship::Huge => extreme,
            _ => 1.0,
        };
        let (samples, exact) = rounded(&(drawn * unit));
        let name = format!("{features}x{count}, {hardship:?}");
        Self { name, samples, labels, unit, exact: exact / unit }
    }
}
