/// Which atom [`Omp`] takes next.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Selection {
    /// The one that leaves the least residual after refitting, as in SPAMS.
    #[default]
    LeastResidual,
    /// The one at the smallest angle to the residual, as in scikit-learn.
    Correlation,
}

/// Orthogonal matching pursuit: takes one atom after another, and refits them all each time.
///
/// It stops at the first limit that it meets, or when the atoms explain the sample. A code of `s`
/// atoms out of `k` costs `s^2 k` operations, after the sample's product with the atoms.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Omp {
    /// L: the most atoms in a code.
    #[doc(alias("n_nonzero_coefs", "sparsity"))]
    pub max_atoms: usize,
    /// ε: a residual of this norm is good enough. It is not squared.
    #[doc(alias("tol", "epsilon"))]
    pub error: f64,
    /// Which atom comes next.
    pub selection: Selection,
    /// Above 1, this many consecutive samples share their atoms: simultaneous OMP. The error then
    /// applies to the whole group's residual.
    pub group_size: usize,
}

impl Omp {
    /// Codes of at most `max_atoms` atoms.
    pub fn by_count(max_atoms: usize) -> Self {
        Self { max_atoms, error: 0.0, selection: Selection::default(), group_size: 1 }
    }

    /// Codes that leave a residual whose norm is at most `error`, if the atoms and the precision
    /// allow it.
    pub fn by_error(error: f64) -> Self {
        Self { error, ..Self::by_count(usize::MAX) }
    }
}
