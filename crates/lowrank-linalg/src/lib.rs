//! Dense matrix kernels on nalgebra views.
//!
//! Products always run on faer. So do the decompositions, unless the feature `lapack` hands them
//! to the system's LAPACK. Large kernels use the threads of the current rayon pool.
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
mod error;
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

pub use columns::{centred, join_columns, scale_columns, scale_rows, unit_columns};
pub use decompose::{
    Eigen, Qr, Svd, cholesky, eigh, eigh_leading, invert_lower, invert_positive_definite, qr,
    qr_triangle, svd,
};
pub use error::Error;
pub use lowrank_core::memory::zeros;
pub use operand::{Operand, lower_triangle, transposed, upper_triangle};
pub use partial::{estimate_spectral_norm, random_basis};
pub use polar::polar;
pub use product::{add_product, gram, product, product_into};
pub use projection::Projection;
pub use scatter::{column_mean, scatter};
pub use slices::{
    add_scaled, clip, column_of, dot, dot_columns, fold_lanes, frobenius_norm, larger,
    largest_entry, largest_size, length, row_lengths, soft_threshold, sum_of_sizes, vectorised,
};
pub use span::{bound_largest_entry, solve_in_span, solve_shifted};
pub use spectrum::{ShortGram, Spectrum, leading_svd, numerical_svd};
pub use sums::{accumulate, converted, signed_sum};
