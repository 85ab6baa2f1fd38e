use lowrank_core::{Error, Input, Real, check};

/// How a sample's features are reordered in its mirror image.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Mirror {
    /// The sample is an image stored in rows of this many pixels, and each row is reversed.
    RowsOf(usize),
    /// For each feature of the mirror image, the feature of the sample that it shows.
    Permutation(Vec<usize>),
}

impl Mirror {
    pub(super) fn permutation(self, features: usize) -> Result<Vec<usize>, Error> {
        match self {
            Self::RowsOf(width) => {
                let divides = features.is_multiple_of(width);
                check::parameter("the width", width as f64, "a divisor of the features", divides)?;
                let rows = (0..features).step_by(width);
                Ok(rows.flat_map(|first| (first..first + width).rev()).collect())
            }
            Self::Permutation(order) => {
                check::size("the size of the permutation", features, order.len())?;
                let mut is_taken = vec![false; features];
                for &at in &order {
                    let is_new = at < features && !std::mem::replace(&mut is_taken[at], true);
                    let range = "a feature that no other entry names";
                    check::parameter("an entry of the permutation", at as f64, range, is_new)?;
                }
                Ok(order)
            }
        }
    }
}

/// What [`Srcca`](super::Srcca) fits: samples, their classes, and the way to mirror them.
#[derive(Debug, Clone)]
pub struct Mirrored<'a, T: Real> {
    pub(super) samples: Input<'a, T>,
    pub(super) mirror: Mirror,
    pub(super) labels: Vec<usize>,
}

impl<'a, T: Real> Mirrored<'a, T> {
    /// Samples that are columns, with a class number for each.
    pub fn new(samples: impl Into<Input<'a, T>>, mirror: Mirror, labels: &[usize]) -> Self {
        Self { samples: samples.into(), mirror, labels: labels.to_vec() }
    }
}
