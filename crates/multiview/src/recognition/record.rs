use nalgebra::DMatrix;

use crate::settings::{Values, listed};

/// What a fit knows beyond its model. A model file does not keep this.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// Every setting of the method, with the value that was used.
    pub settings: Values,
    /// Those that the caller gave, or that cross-validation chose among the caller's values.
    pub given: Values,
    /// The combinations that cross-validation tried, if there were several.
    pub candidates: Vec<Candidate>,
    /// Each view's dictionary, with an atom in each column, unless a stage holds it.
    pub dictionaries: Vec<(String, DMatrix<f32>)>,
}

/// One combination of values in a search.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The values.
    pub values: Values,
    /// The percentage of held-out training images that it recognised.
    pub accuracy: f64,
    /// Why a fold could not be fitted, if so. That fold's images count as wrong.
    pub failure: Option<String>,
}

impl Record {
    /// What to add to the model's summary, so that its file says how it was set.
    pub(super) fn remark(&self) -> String {
        let given = listed(&self.given);
        match self.candidates.len() {
            _ if given.is_empty() => String::new(),
            0 => format!("; {given}"),
            tried => format!("; {given}, the best of {tried} by cross-validation"),
        }
    }
}
