//! The subcommands for matrix files, in which a sample is a row.

mod cca;
mod columns;
mod frames;
mod rpca;

pub use self::cca::Correlate;
pub use self::rpca::Decompose;
