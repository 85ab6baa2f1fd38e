//! Penalties and constraints on singular values or eigenvalues. Their operators decompose the
//! matrix's short side, which takes scratch space of that side squared.

mod any;
mod max_rank;
mod nuclear;
mod nuclear_ball;
mod psd;
mod rank;
mod stiefel;
mod tracker;
mod values;
mod weighted_nuclear;

pub use self::any::OnSingularValues;
pub use self::max_rank::MaxRank;
pub use self::nuclear::Nuclear;
pub use self::nuclear_ball::NuclearBall;
pub use self::psd::PsdCone;
pub use self::rank::Rank;
pub use self::stiefel::Stiefel;
pub use self::tracker::NuclearTracker;
pub use self::weighted_nuclear::WeightedNuclear;
