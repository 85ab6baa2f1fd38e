//! Sparse coding and dictionary learning.
//!
//! A dictionary `D` holds an atom in each column, and explains samples `X` as `D A` with sparse
//! codes `A`.
//!
//! ```
//! use dict_learn::{Lasso, Online};
//! use nalgebra::DMatrix;
//!
//! let samples = DMatrix::from_fn(8, 200, |row, column| f64::from(row == column % 4));
//! let coder = Lasso { weight: 0.1, ridge: 0.0 };
//! let dictionary = Online { coder, ..Online::new(4) }.fit(&samples)?;
//! let codes = coder.code(&dictionary, &samples)?;
//! assert_eq!(codes.iter().filter(|&&code| code != 0.0).count(), 200);
//! # Ok::<(), dict_learn::Error>(())
//! ```

mod active_set;
mod atoms;
mod error;
mod lasso;
mod online;

pub use atoms::update_atoms;
pub use error::Error;
pub use lasso::Lasso;
pub use online::Online;
