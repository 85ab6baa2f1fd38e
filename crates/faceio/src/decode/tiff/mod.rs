//! TIFF files, of which `image` refuses or misreads many that their decoder can read.

mod colours;
mod pages;
mod tiles;

use std::borrow::Cow;
use std::io::Cursor;

use image::ImageFormat;
use image::metadata::Orientation;
use tiff::TiffError;
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use self::colours::{Colours, Raster};
use super::claim::check_claim;
use super::directory;
use super::picture::Picture;
use crate::Cause;
use crate::error::FileCause;

/// The same limit as `image` sets for the other formats.
const MOST_BYTES: usize = 512 << 20;
const BLACK_IS_ZERO: u32 = 1;
const SEPARATE_PLANES: u16 = 2;
const LOWEST_BIT_FIRST: u16 = 2;
const JPEG: u16 = 7;

/// The bytes are copied only if they have to be amended.
type File<'a> = Decoder<Cursor<Cow<'a, [u8]>>>;

impl From<TiffError> for Cause {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::UnsupportedError(feature) => colours::unsupported(feature),
            _ => FileCause::malformed("a TIFF file", error).into(),
        }
    }
}

pub(super) fn decode(bytes: &[u8]) -> Result<Picture, Cause> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MOST_BYTES, MOST_BYTES);
    let mut file = Decoder::new(Cursor::new(Cow::from(bytes)))?.with_limits(limits.clone());
    let page = pages::only_page(&mut file)?;
    file.seek_to_image(page)?;
    let (width, height) = file.dimensions()?;
    check_claim((width, height), Some(ImageFormat::Tiff), bytes)?;

    let mut tag = |tag| file.find_tag_unsigned::<u16>(tag);
    let channels = tag(Tag::SamplesPerPixel)?.unwrap_or(1);
    let is_planar = tag(Tag::PlanarConfiguration)? == Some(SEPARATE_PLANES) && channels > 1;
    let orientation = tag(Tag::Orientation)?.and_then(|code| Orientation::from_exif(code as u8));
    // As in libtiff, the order of the bits does not apply to JPEG data.
    let is_reversed =
        tag(Tag::FillOrder)? == Some(LOWEST_BIT_FIRST) && tag(Tag::Compression)? != Some(JPEG);
    let colours = Colours::of(&mut file, channels)?;

    // The decoder takes no palette, and garbles compressed colours as it drops other channels.
    // Declared as greys, all samples come out as they are stored.
    if matches!(
        (&colours, channels),
        (Colours::Palette(_), _) | (Colours::Rgb, 4..) | (Colours::Cmyk, 5..)
    ) {
        amend(&mut file, page, Tag::PhotometricInterpretation, BLACK_IS_ZERO)?;
    }
    let (layout, is_tiled) =
        (file.image_buffer_layout()?, file.get_chunk_type() == ChunkType::Tile);
    let bits = file.colortype()?.bit_depth();
    let raster = Raster { width, height, channels: channels.into(), bits, is_planar };
    check_room(layout.complete_len, raster.pixels())?;
    if is_tiled {
        let (across, down) = file.chunk_dimensions();
        check_claim((across, down), Some(ImageFormat::Tiff), bytes)?;
        amend(&mut file, page, Tag::ImageWidth, width.next_multiple_of(across))?;
        amend(&mut file, page, Tag::ImageLength, height.next_multiple_of(down))?;
        check_room(file.image_chunk_buffer_layout(0)?.len, 0)?;
    }
    // All the tags have been read, so nothing but the samples is affected.
    if is_reversed {
        file.inner().get_mut().to_mut().iter_mut().for_each(|byte| *byte = byte.reverse_bits());
    }

    let mut stored = DecodingResult::U8(Vec::new());
    stored.resize_to(&layout, &limits)?;
    if is_tiled {
        tiles::read(&mut file, &layout, stored.as_buffer(0).as_bytes_mut())?;
    } else {
        file.read_image_bytes(stored.as_buffer(0).as_bytes_mut())?;
    }
    let (image, samples) = colours.picture(stored, &raster)?;
    Ok(Picture { image, samples, orientation })
}

/// At worst, the samples' `bytes` are held twice, beside three colours and a grey for each pixel.
fn check_room(bytes: usize, pixels: usize) -> Result<(), Cause> {
    if bytes > MOST_BYTES {
        return Err(FileCause::OverLimit(MOST_BYTES, "bytes as decoded").into());
    }
    Ok(free_memory::check(2 * bytes + pixels * 4 * size_of::<f32>())?)
}

/// Changes a tag of the current `page` in a copy of the file, and has the decoder read it again.
fn amend(file: &mut File<'_>, page: usize, tag: Tag, value: u32) -> Result<(), Cause> {
    let start = file.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
    directory::set(file.inner().get_mut().to_mut(), start, tag, value)
        .ok_or_else(|| colours::unsupported(format!("its form of the tag {tag:?}")))?;
    Ok(file.seek_to_image(page)?)
}
