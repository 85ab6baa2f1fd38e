//! The subcommands for labelled images.

mod data;
mod enroll;
mod eval;
mod fitting;
mod inspect;
mod page;
mod predict;
mod results;
mod train;
mod words;

pub use self::enroll::Enroll;
pub use self::eval::Eval;
pub use self::inspect::Inspect;
pub use self::predict::Predict;
pub use self::train::Train;
