//! Writes PNG files, and reads back which program wrote one.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use crate::error::At;
use crate::{Cause, Error, Image, write_atomically};

/// The standard keyword for the program that made an image.
const SOFTWARE: &str = "Software";

impl Image {
    /// The bytes of an 8-bit PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>, Cause> {
        Ok(encode(self, None, 255)?)
    }

    /// Writes an 8-bit PNG file.
    pub fn write_png(&self, path: &Path) -> Result<(), Error> {
        write(self, None, 255, path)
    }

    /// Writes an 8-bit PNG file that names the `software` which made it, in Latin-1 characters.
    pub fn write_png_as(&self, software: &str, path: &Path) -> Result<(), Error> {
        self.write_frame(software, 255, path)
    }

    /// The same, with `white` as the file's value for white. Above 255, the file has 16 bits.
    pub fn write_frame(&self, software: &str, white: u16, path: &Path) -> Result<(), Error> {
        write(self, Some(software), white, path)
    }
}

/// The software that a file says it was made by, if it is a PNG file and says so.
pub fn png_software(path: &Path) -> Option<String> {
    let reader = png::Decoder::new(BufReader::new(File::open(path).ok()?)).read_info().ok()?;
    let mut texts = reader.info().uncompressed_latin1_text.iter();
    Some(texts.find(|text| text.keyword == SOFTWARE)?.text.clone())
}

fn write(image: &Image, software: Option<&str>, white: u16, path: &Path) -> Result<(), Error> {
    let bytes = encode(image, software, white).at(path)?;
    Ok(write_atomically(path, |file| file.write_all(&bytes))?)
}

fn encode(image: &Image, software: Option<&str>, white: u16) -> io::Result<Vec<u8>> {
    let (size, mut bytes) = (image.size(), Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, size.width() as u32, size.height() as u32);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_compression(png::Compression::Fast);
    if let Some(software) = software {
        encoder.add_text_chunk(SOFTWARE.into(), software.into())?;
    }
    let levels = image.pixels().iter().map(|pixel| (pixel * f32::from(white)).round());
    let levels: Vec<u8> = if white > 255 {
        encoder.set_depth(png::BitDepth::Sixteen);
        levels.flat_map(|level| (level as u16).to_be_bytes()).collect()
    } else {
        levels.map(|level| level as u8).collect()
    };
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&levels)?;
    writer.finish()?;
    Ok(bytes)
}
