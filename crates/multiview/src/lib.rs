//! Low-rank, sparse and multi-view learning, and image recognition by it.
//!
//! [`Cslrjsr`], [`Srcca`] and [`Smbr`] work on matrices whose columns are samples, and fail with a
//! [`NumericalError`]. With `default-features = false` they are all that is compiled.
//!
//! The default feature `images` adds recognition. A `Method` fits labelled images and gives a
//! `Recogniser`. A `Trial` scores one on images that it has not seen.
//!
//! ```
//! # #[cfg(feature = "images")] {
//! use multiview::{Context, Method, Trial, eval::Pick};
//!
//! let faces = facesynth::Studio { subjects: 5, ..Default::default() }.render();
//! let trial = Trial::split(&faces, Pick::Random(8), 0)?;
//! let outcome = trial.run(Method::named("pca")?, &Context::default())?;
//! assert!(outcome.accuracy > 50.0);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod choose;
pub mod cslrjsr;
mod smbr;
pub mod srcca;

pub use cslrjsr::{Cslrjsr, CslrjsrModel};
pub use eval;
pub use lowrank_core::{
    Error as NumericalError, Input, InputError, Observer, Place, Progress, Real, Report,
    RhoSchedule, Run, Stop, Stopping, Unfinished, nalgebra, row_major, unobserved,
};
pub use lowrank_linalg::Projection;
pub use smbr::{JointCodes, Smbr};
pub use srcca::{Srcca, SrccaModel};

#[cfg(feature = "images")]
mod error;
#[cfg(feature = "images")]
pub mod methods;
#[cfg(feature = "images")]
mod recognition;
#[cfg(feature = "images")]
mod sampling;
#[cfg(feature = "images")]
pub mod settings;

#[cfg(feature = "images")]
pub use {
    error::{Error, ModelFault},
    faceio,
    recognition::*,
};

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
