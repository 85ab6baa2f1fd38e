//! Dense matrix products and decompositions on nalgebra views.
//!
//! Products always run on faer. So do the decompositions, unless the feature `lapack` hands them
//! to the system's LAPACK. Large ones use the threads of the current rayon pool.
//!
//! ```
//! use lowrank_linalg::{polar, product, transposed};
//! use nalgebra::DMatrix;
//!
//! let matrix = DMatrix::from_row_slice(3, 2, &[2.0, 1.0, 0.0, 3.0, 1.0, 1.0]);
//! let basis = polar(&matrix)?;
//! assert!(product(transposed(&basis), &basis)?.is_identity(1e-12));
//! # Ok::<(), lowrank_linalg::Error>(())
//! ```

mod backend;
mod columns;
mod decompose;
mod operand;
mod partial;
mod polar;
mod product;
mod projection;
mod scatter;
mod slices;
mod span;
mod spectrum;
mod sums;
mod tall;

pub use columns::{centred, join_columns, scale_columns, scale_rows, unit_columns};
pub use decompose::{
    Eigen, Qr, Svd, cholesky, eigh, eigh_leading, invert_lower, invert_positive_definite, qr,
    qr_triangle, svd,
};
pub use lowrank_core::contract::*;
pub use lowrank_core::memory::zeros;
pub use operand::{Operand, lower_triangle, transposed, upper_triangle};
pub use partial::{estimate_spectral_norm, random_basis};
pub use polar::polar;
pub use product::{add_product, gram, product, product_into};
pub use projection::Projection;
pub use scatter::{column_mean, scatter};
pub use slices::{
    add_scaled, clip, column_of, dot, dot_columns, fold_lanes, frobenius_norm, l1_norm, l2_norm,
    larger, largest_entry, linf_norm, magnitude, row_norms, soft_threshold, sum_of, vectorised,
};
pub use span::{solve_in_span, solve_shifted};
pub use spectrum::{ShortGram, Spectrum, leading_svd, numerical_svd, rounding_level};
pub use sums::{accumulate, converted, scaled_copy, signed_sum};
