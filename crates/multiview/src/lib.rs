//! Low-rank, sparse and multi-view image recognition.
//!
//! A [`Method`] fits labelled images and gives a [`Recogniser`]. A [`Trial`] scores one on images
//! that it has not seen. The papers' solvers can also be used alone, on matrices.
//!
//! ```
//! use multiview::{Context, Method, Trial, eval::Pick};
//!
//! let faces = facesynth::Studio { subjects: 5, ..Default::default() }.render();
//! let trial = Trial::split(&faces, Pick::Random(8), 0)?;
//! let outcome = trial.run(Method::named("pca")?, &Context::default())?;
//! assert!(outcome.accuracy > 50.0);
//! # Ok::<(), multiview::Error>(())
//! ```

mod choose;
pub mod cslrjsr;
mod error;
pub mod methods;
mod recognition;
mod sampling;
mod smbr;
pub mod srcca;

pub use cslrjsr::{Cslrjsr, CslrjsrModel};
pub use error::{Error, ModelFault};
pub use lowrank_core::{Progress, Report, RhoSchedule, Run, Stop, Stopping, unobserved};
pub use recognition::*;
pub use smbr::{JointCodes, Smbr};
pub use srcca::{Srcca, SrccaModel};
pub use {eval, faceio};

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
