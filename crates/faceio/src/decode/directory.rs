//! Finds a number in a directory of tags, which TIFF files and EXIF blocks share.

use image::metadata::Orientation;
use tiff::tags::Tag;

/// The orientation in an EXIF block. `image` overlooks one that is not stored in 16 bits.
pub(super) fn orientation(exif: &[u8]) -> Option<Orientation> {
    let first_directory = number(exif, 4, 4)?;
    let (at, length) = place_of(exif, first_directory, Tag::Orientation)?;
    Orientation::from_exif(number(exif, at, length)?.try_into().ok()?)
}

/// Changes a tag's number, if it has one and there is room for the new one.
pub(super) fn set(file: &mut [u8], directory: usize, tag: Tag, value: u32) -> Option<()> {
    let ((at, length), is_little) = (place_of(file, directory, tag)?, is_little_endian(file));
    let bytes = u64::from(value).to_be_bytes();
    let (lost, kept) = bytes.split_at(bytes.len() - length);
    let stored = file.get_mut(at..at + length).filter(|_| lost.iter().all(|&byte| byte == 0))?;
    stored.copy_from_slice(kept);
    if is_little {
        stored.reverse();
    }
    Some(())
}

/// Where a tag's one whole number starts, and its bytes.
fn place_of(file: &[u8], directory: usize, tag: Tag) -> Option<(usize, usize)> {
    const BIG_TIFF: usize = 43;
    // An entry has two bytes each of tag and type, and then a word each of count and value.
    let (header, word) = if number(file, 2, 2)? == BIG_TIFF { (8, 8) } else { (2, 4) };
    let count = number(file, directory, header)?;
    let mut entries = (directory + header..file.len()).step_by(4 + 2 * word).take(count);
    let entry = entries.find(|&entry| number(file, entry, 2) == Some(tag.to_u16().into()))?;
    let length = match (number(file, entry + 2, 2)?, number(file, entry + 4, word)?) {
        (1 | 6, 1) => 1,
        (3 | 8, 1) => 2,
        (4 | 9, 1) => 4,
        (16, 1) if word == 8 => 8,
        _ => return None,
    };
    Some((entry + 4 + word, length))
}

fn number(file: &[u8], at: usize, length: usize) -> Option<usize> {
    let (bytes, append) =
        (file.get(at..)?.get(..length)?.iter(), |sum, &byte| sum << 8 | usize::from(byte));
    Some(if is_little_endian(file) { bytes.rfold(0, append) } else { bytes.fold(0, append) })
}

fn is_little_endian(file: &[u8]) -> bool {
    file.starts_with(b"II")
}
