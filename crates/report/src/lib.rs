//! Results in; tables, plots and pages out. Users' text stays text in all of them.

mod correlations;
mod format;
mod html;
mod page;
mod plot;
mod ratios;
mod scatter;
mod table;

pub use correlations::{Component, CorrelationPage, View};
pub use format::Format;
pub use page::{Evaluation, Mistake, Page};
pub use plot::Plot;
pub use ratios::Ratios;
pub use scatter::MOST_GROUPS;
pub use table::{Table, printable};

/// Why a result could not be drawn.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The plotting library failed.
    #[error("cannot draw the plot: {0}")]
    Drawing(String),
}
