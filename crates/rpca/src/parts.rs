use lowrank_core::Real;
use nalgebra::DMatrix;

/// Two matrices that add up to the observed entries, apart from any noise that was declared.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Parts<T: Real> {
    /// `L`, which also fills in the hidden entries.
    pub low_rank: DMatrix<T>,
    /// `S`: the outliers. Its other entries are exactly zero. On data with noise that was not
    /// declared, nearly every entry is an outlier, and `S` is `X - L`.
    pub sparse: DMatrix<T>,
}
