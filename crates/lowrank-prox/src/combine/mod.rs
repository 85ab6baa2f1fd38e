//! New penalties from old ones.

mod conjugate;
mod scaled;
mod separable;
mod translated;

pub use self::conjugate::Conjugate;
pub use self::scaled::Scaled;
pub use self::separable::SeparableSum;
pub use self::translated::Translated;
