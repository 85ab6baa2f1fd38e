//! The subcommands for matrix files, in which a sample is a row.

mod cca;
mod frames;
mod matching;
mod rpca;
mod rpca_table;
mod tables;

pub use self::cca::Correlate;
pub use self::rpca::Decompose;
pub use self::tables::{Request, TableFlags};
