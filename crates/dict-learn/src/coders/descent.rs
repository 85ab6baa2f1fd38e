use super::lasso::Lasso;

/// The [`Lasso`]'s problem by coordinate descent, and its joint form.
///
/// With groups, the l1 norm becomes the sum of the norms of the rows of each group's codes (the
/// l2,1 norm), so that the samples of a group share their atoms. The sweeps run over a working set
/// of `s` atoms, at `s^2` operations each. Prefer [`Lasso`] where atoms are nearly dependent.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias("coordinate_descent", "multi_task_lasso"))]
pub struct Descent {
    /// The weight, the ridge and the signs.
    pub problem: Lasso,
    /// How many consecutive samples share their atoms.
    pub group_size: usize,
    /// ε: how far a code may miss its optimality conditions, as a share of the weight. Rounding
    /// may raise it as far as 1e-7, or 1e-3 in `f32`.
    #[doc(alias = "tol")]
    pub tolerance: f64,
    /// After this many sweeps for one code, an active-set method takes over.
    #[doc(alias = "max_iter")]
    pub max_sweeps: usize,
}

impl Descent {
    /// Codes each sample alone.
    pub fn new(problem: Lasso) -> Self {
        Self { problem, group_size: 1, tolerance: 1e-6, max_sweeps: 10_000 }
    }

    /// Joint l2,1 codes for each `group_size` consecutive samples.
    pub fn joint(weight: f64, group_size: usize) -> Self {
        Self { group_size, max_sweeps: 100_000, ..Self::new(Lasso::new(weight)) }
    }
}
