use std::fmt;

use crate::{InputError, Unfinished};

/// Why a numerical call gave no answer. Every numerical crate returns this one type.
///
/// Rows, columns, samples, atoms and views count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// A matrix or a parameter is unusable.
    #[error(transparent)]
    Input(#[from] InputError),
    /// A solver stopped before it converged.
    #[error(transparent)]
    Unfinished(#[from] Unfinished),
    /// The system will not grant the memory that the work needs.
    #[error("this needs {:.1} GB of memory, which is more than is available", *bytes as f64 / 1e9)]
    OutOfMemory { bytes: usize },
    /// A square or a product that the answer needs overflows or underflows.
    #[error("the values of {0} are beyond the range of the precision in use: rescale them")]
    OutOfRange(Place),
    /// The samples of this view are all alike.
    #[error("the samples do not vary: {} is the same in all of them", view_name(*.0))]
    NoVariance(usize),
    /// The samples span too few directions.
    #[error(
        "too few distinct samples: the {samples} given have rank {rank}, and {needed} is needed"
    )]
    LowRank { rank: usize, samples: usize, needed: usize },

    /// A Cholesky factor of this order does not exist.
    #[error("the {0}x{0} matrix is not positive definite")]
    NotPositiveDefinite(usize),
    /// The iteration inside the decomposition of a matrix of this shape failed.
    #[error("the decomposition of a {0}x{1} matrix did not converge")]
    NoConvergence(usize, usize),

    /// This row is in two groups of a group norm.
    #[error("row {0} is in two groups, and groups must not overlap")]
    Overlap(usize),
    /// The value of a conjugate was asked for, and its penalty gives none.
    #[error("this penalty has no formula for its conjugate's value")]
    NoConjugate,

    /// The mask hides a whole row or column, which nothing could fill in.
    #[error("{0} (counting from 0) has no observed entry")]
    Unobserved(Place),
    /// Samples that share their atoms were given a mask.
    #[error("masked samples are coded one at a time, so the group size must be 1, not {0}")]
    MaskedGroups(usize),
    /// The coder did not reach its answer for this sample.
    #[error("the code of sample {0} did not settle: raise the weight or the ridge")]
    Unsettled(usize),

    /// Two views have different numbers of samples.
    #[error("the views must hold the same samples, but X has {expected} and {} has {found}", view_name(*view))]
    UnequalLengths { view: usize, expected: usize, found: usize },
    /// Plain CCA of these views would find perfect correlations in any data.
    #[error(
        "a ridge is needed: views of rank {} and {} on {samples} samples reach a correlation of 1 \
         whatever they hold",
        ranks.0, ranks.1
    )]
    NeedsRidge { ranks: (usize, usize), samples: usize },
    /// The views' ranks allow fewer components.
    #[error("{asked} components were asked for, but the views' ranks allow {available}")]
    TooManyComponents { asked: usize, available: usize },
    /// Wilks' test does not apply to this fit.
    #[error("p-values hold only for plain CCA of two views, without a ridge")]
    NoSignificance,

    /// A discriminant needs two classes, and a class with two samples.
    #[error(
        "{samples} samples of {classes} classes do not show what varies within and between them"
    )]
    Classes { classes: usize, samples: usize },
    /// No direction separates the classes.
    #[error("all classes have the same mean")]
    SameMeans,
    /// Two views share too few classes to be coupled.
    #[error("the views have {0} classes in common, and at least 2 are needed")]
    TooFewClasses(usize),
    /// Two views' codes have no direction in common.
    #[error("the views' codes do not correlate: the samples are too small or too alike")]
    Uncorrelated,
    /// A coupled dictionary's map cannot be inverted.
    #[error("a map from the common space to the codes has become singular")]
    SingularMap,
    /// No class has more samples than this number, which training takes from each.
    #[error("training on {0} images of each class leaves none to test")]
    NothingToTest(usize),
}

impl Error {
    /// Whether the samples are too few or too alike for the method, as opposed to a mistake in
    /// the call or a numerical failure. A search over settings or folds may pass over these.
    pub fn is_degenerate_data(&self) -> bool {
        matches!(
            self,
            Self::NoVariance(_)
                | Self::LowRank { .. }
                | Self::Classes { .. }
                | Self::SameMeans
                | Self::TooFewClasses(_)
                | Self::Uncorrelated
        )
    }
}

/// The part of the input that an [`Error`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each holds the index of what it names")]
pub enum Place {
    Row(usize),
    Column(usize),
    Sample(usize),
    Atom(usize),
    View(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Row(at) => write!(formatter, "row {at}"),
            Self::Column(at) => write!(formatter, "column {at}"),
            Self::Sample(at) => write!(formatter, "sample {at}"),
            Self::Atom(at) => write!(formatter, "atom {at}"),
            Self::View(at) => formatter.write_str(view_name(at)),
        }
    }
}

/// What messages call the view at this index.
pub fn view_name(view: usize) -> &'static str {
    ["X", "Y", "the third view", "the fourth view"].get(view).unwrap_or(&"a later view")
}
