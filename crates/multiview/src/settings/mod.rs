//! The settings of methods: one definition of each, and the values that a caller gives them.
//!
//! ```
//! use multiview::{Context, Method, Trial, eval::Pick, settings::Value};
//!
//! let faces = facesynth::Studio { subjects: 5, ..Default::default() }.render();
//! let trial = Trial::split(&faces, Pick::Random(8), 0)?;
//! // Cross-validation on the training images chooses among several values.
//! let context = Context { settings: &["dims=1,20".parse()?], ..Context::default() };
//! let outcome = trial.run(Method::named("pca")?, &context)?;
//! assert_eq!(outcome.recogniser.record().settings, [("dims", Value::Count(20))]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assignment;
mod field;
mod setting;

pub use self::assignment::Assignment;
pub use self::field::{Field, Settings, Tunable};
pub use self::setting::{Numbers, Setting, Value, Values, listed};

/// The name of the setting that [`Context::dims`](crate::Context::dims) also gives.
pub(crate) const DIMS: &str = "dims";
