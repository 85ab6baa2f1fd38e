use crate::Size;

/// What size the images are brought to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sizing {
    /// Their own. Images of different sizes are an error.
    #[default]
    Native,
    /// This size.
    Exact(Size),
    /// The median size of the first few images, scaled down to at most this many pixels.
    /// Images whose role is to be probes have no say.
    AtMost(usize),
}

/// How to read a set.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// What size the images are brought to.
    pub sizing: Sizing,
    /// The array of a MAT or npz file that holds the images, where several could.
    pub images: Option<String>,
    /// The array that holds the labels, where several could. For an npy file, the labels' own file.
    pub labels: Option<String>,
    /// The size of images that are stored as rows of pixels, unless they are square.
    pub shape: Option<Size>,
}
