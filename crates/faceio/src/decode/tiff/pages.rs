//! Tells a TIFF file's picture from its thumbnails.

use std::io::{Read, Seek};

use tiff::TiffResult;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use crate::Cause;
use crate::error::FileCause;

/// The bits of `NewSubfileType` that mark a reduced copy and a mask.
const REDUCED_OR_MASK: u32 = 0b101;
/// The value of the older `SubfileType` that marks a reduced copy.
const REDUCED: u32 = 2;

struct Page {
    width: u64,
    height: u64,
    is_marked_as_copy: bool,
    has_children: bool,
}

/// The place of the one picture. Several are refused, since all but one would be lost.
pub(super) fn only_page(file: &mut Decoder<impl Read + Seek>) -> Result<usize, Cause> {
    let refusal = |problem: &str| Err(FileCause::Unsupported(problem.into()).into());
    let mut pages = vec![Page::current(file)?];
    // Some writers leave rubbish in the last link, which is no page.
    while file.more_images() && file.next_image().is_ok() {
        pages.push(Page::current(file)?);
    }
    let rank = |page: &Page| (!page.is_marked_as_copy, page.width * page.height);
    let at = (0..pages.len()).max_by_key(|&at| rank(&pages[at])).unwrap_or(0);
    let picture = pages.swap_remove(at);
    if !pages.iter().all(|page| page.is_copy_of(&picture)) {
        return refusal("holds several pages: save each as a file of its own");
    }
    if picture.is_marked_as_copy && picture.has_children {
        return refusal("shows only a thumbnail, as a camera's raw file does: export it as PNG");
    }
    Ok(at)
}

impl Page {
    fn current(file: &mut Decoder<impl Read + Seek>) -> TiffResult<Self> {
        let (width, height) = file.dimensions()?;
        let mut kind = |tag| file.find_tag_unsigned::<u32>(tag).ok().flatten().unwrap_or(0);
        let is_marked_as_copy =
            kind(Tag::NewSubfileType) & REDUCED_OR_MASK != 0 || kind(Tag::SubfileType) == REDUCED;
        let has_children = file.image_ifd().find_entry(Tag::SubIfd).is_some();
        Ok(Self { width: width.into(), height: height.into(), is_marked_as_copy, has_children })
    }

    /// An unmarked thumbnail has the picture's proportions, to a pixel, and at most half its size.
    fn is_copy_of(&self, picture: &Self) -> bool {
        let skew = (self.width * picture.height).abs_diff(self.height * picture.width);
        let is_small = self.width < picture.width && self.width <= picture.width.div_ceil(2);
        (self.is_marked_as_copy && !picture.is_marked_as_copy)
            || (is_small && skew <= picture.width.max(picture.height))
    }
}
