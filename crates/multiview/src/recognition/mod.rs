//! From labelled images to a recogniser. Each module imports only those listed before it: `stored`,
//! `stage`, `embedding`, `gallery`, `sparse`, `matcher`, `needs`, `method`, `recogniser`, and then
//! `file`, `strangers` and `trial`.

mod embedding;
mod file;
mod gallery;
mod matcher;
mod method;
mod needs;
mod recogniser;
mod sparse;
mod stage;
mod stored;
mod strangers;
mod trial;

pub use self::matcher::Matcher;
pub use self::method::{Context, Learned, Method};
pub use self::needs::{Memory, Needs, Workload};
pub use self::recogniser::{Match, Recogniser};
pub(crate) use self::sparse::MOST_ATOMS;
pub use self::stage::Stage;
pub(crate) use self::stage::{describe_each, without_own_means};
pub use self::trial::{Outcome, Trial};
