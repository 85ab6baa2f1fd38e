//! Runs methods over cases and splits: the machinery behind every table.

mod cache;
mod case;
mod cell;
mod finish;
mod flags;
mod progress;
mod results;
mod run;
mod tables;
mod workers;

pub use self::cache::Cache;
pub use self::case::Case;
pub use self::flags::Flags;
pub use self::results::{Grid, Row};
pub use self::workers::Workers;
