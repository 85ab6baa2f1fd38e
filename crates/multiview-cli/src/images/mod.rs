//! The subcommands for labelled images and feature vectors.

mod data;
mod embed;
mod enroll;
mod eval;
mod fitting;
mod inspect;
mod methods;
mod page;
mod parts;
mod predict;
mod probes;
mod results;
mod settings;
mod train;
mod vectors;
mod words;

pub use self::embed::Embed;
pub use self::enroll::Enroll;
pub use self::eval::Eval;
pub use self::inspect::Inspect;
pub use self::methods::Methods;
pub use self::predict::Predict;
pub use self::train::Train;
