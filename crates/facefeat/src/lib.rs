//! Image in, feature vector out.
//!
//! [`Layout`] describes what lies where, for aligned faces and objects. [`Texture`] describes a
//! surface, wherever its marks lie. Both are fixed filters: they hold no trained weights.
//!
//! ```
//! use facefeat::{Layout, Warp, despeckle};
//!
//! let face = faceio::Image::from_fn("40x40".parse()?, |row, column| (row * column % 7) as f32 / 7.0);
//! let layout = Layout::new(face.size());
//! let features = layout.describe(&Warp::MIRROR.apply(&despeckle(face)));
//! assert_eq!(features.len(), layout.feature_count());
//! # Ok::<(), &str>(())
//! ```

mod despeckle;
mod filter;
mod gabor;
mod layout;
mod texture;
mod warp;

pub use despeckle::despeckle;
pub use layout::Layout;
pub use texture::Texture;
pub use warp::Warp;
