//! Coupled dictionaries for two views: SCDL, CDL and GCDL.
//!
//! Each view gets a dictionary, and a map from its sparse codes into a space that both share. The
//! solvers accept `f32` and `f64`, and work in `f64` for both. Their weights have units, and the
//! defaults suit samples whose norm is near 1.
//!
//! ```
//! use coupled_dict::{Paired, row_major};
//! use nalgebra::DMatrix;
//!
//! let photos = DMatrix::from_fn(12, 40, |pixel, face| ((pixel * face) as f64).sin());
//! let sketches = photos.map(|grey| grey * grey);
//! let settings = Paired { atoms: 6, ..Paired::cdl() };
//! let [photo, sketch] = settings.fit([&photos, &sketches])?;
//! assert_eq!(photo.transform(&photos)?.shape(), sketch.transform(&sketches)?.shape());
//!
//! // Samples are columns. These three are stored feature by feature, as C and NumPy store rows.
//! let entries = [0.5; 36];
//! assert_eq!(photo.transform(row_major(&entries, 12, 3)?)?.shape(), (6, 3));
//! # Ok::<(), coupled_dict::Error>(())
//! ```

mod cluster_cca;
mod coding;
mod embedding;
mod gcdl;
mod paired;

pub use dict_learn::{Lasso, Signs};
pub use embedding::Embedding;
pub use gcdl::{Gcdl, Rivals};
pub use lowrank_core::contract::*;
pub use paired::{Coupling, Paired};

type Matrix = nalgebra::DMatrix<f64>;
