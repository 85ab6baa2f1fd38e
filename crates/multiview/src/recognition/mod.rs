//! From labelled images to a recogniser. Each module imports only those listed before it: `stored`,
//! `vectors`, `stage`, `embedding`, `gallery`, `sparse`, `matcher`, `needs`, `method`, `grid`,
//! `record`, `recogniser`, `fitting`, and then `file`, `matrices`, `strangers` and `trial`.

mod embedding;
mod file;
mod fitting;
mod gallery;
mod grid;
mod matcher;
mod matrices;
mod method;
mod needs;
mod recogniser;
mod record;
mod sparse;
mod stage;
mod stored;
mod strangers;
mod trial;
mod vectors;

pub use self::matcher::Matcher;
pub use self::method::{Context, Learned, Method};
pub use self::needs::{Memory, Needs, Reads, Workload};
pub use self::recogniser::{Match, Recogniser};
pub use self::record::{Candidate, Record};
pub(crate) use self::sparse::MOST_ATOMS;
pub use self::sparse::{Atoms, Coding};
pub use self::stage::Stage;
pub(crate) use self::stage::{describe_each, without_own_means};
pub use self::trial::{Outcome, Trial};
pub use self::vectors::{Columns, Scaling, Vectors};
