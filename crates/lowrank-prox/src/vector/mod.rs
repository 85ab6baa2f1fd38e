//! Penalties and constraints on a vector. Each column of a matrix is one vector.

mod l1_ball;
mod l2;
mod l2_ball;
mod level;
mod linf;
mod simplex;
mod total_variation;

pub use self::l1_ball::L1Ball;
pub use self::l2::L2Norm;
pub(crate) use self::l2::shrinkage;
pub use self::l2_ball::L2Ball;
pub use self::linf::LInfNorm;
pub use self::simplex::Simplex;
pub use self::total_variation::TotalVariation;
