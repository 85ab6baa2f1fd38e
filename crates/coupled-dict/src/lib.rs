//! Coupled dictionaries for two views: SCDL, CDL and GCDL.
//!
//! Each view gets a dictionary, and a map from its sparse codes into a space that both share.
//!
//! ```
//! use coupled_dict::{Paired, unobserved};
//! use nalgebra::DMatrix;
//!
//! let photos = DMatrix::from_fn(12, 40, |pixel, face| ((pixel * face) as f64).sin());
//! let sketches = photos.map(|grey| grey * grey);
//! let settings = Paired { atoms: 6, ..Paired::cdl() };
//! let [photo, sketch] = settings.run([&photos, &sketches], unobserved)?.converged()?;
//! assert_eq!(photo.embed(&photos)?.shape(), sketch.embed(&sketches)?.shape());
//! # Ok::<(), coupled_dict::Error>(())
//! ```

mod cluster_cca;
mod coding;
mod gcdl;
mod paired;

pub use coding::Embedding;
pub use dict_learn::Lasso;
pub use gcdl::{Gcdl, Rivals};
pub use lowrank_core::contract::*;
pub use paired::{Coupling, Paired};

type Matrix = nalgebra::DMatrix<f64>;
