//! What the samples of a TIFF file mean.

use std::fmt::Display;
use std::io::{Read, Seek};

use image::{DynamicImage, ImageBuffer, Luma, Pixel, Rgb};
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::{PhotometricInterpretation, Tag};

use crate::Cause;
use crate::decode::claim::cut_short;
use crate::decode::grey::Samples;
use crate::error::FileCause;

pub(super) fn unsupported(feature: impl Display) -> Cause {
    let problem = format!("is a kind of TIFF file that is not read ({feature}): save it as PNG");
    FileCause::Unsupported(problem).into()
}

/// What the first channels stand for. Any others, such as alpha, are ignored.
pub(super) enum Colours {
    /// Also the Y of YCbCr, which is the grey of Rec. 601.
    Grey,
    Rgb,
    Cmyk,
    /// The colour of each index.
    Palette(Vec<[u8; 3]>),
}

/// How the samples are laid out.
pub(super) struct Raster {
    pub width: u32,
    pub height: u32,
    pub channels: usize,
    pub bits: u8,
    pub is_planar: bool,
}

impl Colours {
    pub fn of(file: &mut Decoder<impl Read + Seek>, channels: u16) -> Result<Self, Cause> {
        use PhotometricInterpretation::{BlackIsZero, CMYK, RGB, RGBPalette, WhiteIsZero, YCbCr};

        let code = file.get_tag_unsigned(Tag::PhotometricInterpretation)?;
        Ok(match (PhotometricInterpretation::from_u16(code), channels) {
            (Some(BlackIsZero | WhiteIsZero), 1 | 2) | (Some(YCbCr), 3) => Self::Grey,
            (Some(RGB), 3..) => Self::Rgb,
            (Some(CMYK), 4..) => Self::Cmyk,
            (Some(RGBPalette), 1 | 2) => Self::palette(&file.get_tag_u16_vec(Tag::ColorMap)?),
            (Some(kind), _) => return Err(unsupported(format!("{channels} channels of {kind:?}"))),
            (None, _) => return Err(unsupported(format!("the colour space {code}"))),
        })
    }

    /// The map holds all the reds, then the greens and the blues. Their high bytes count, unless
    /// the writer has wrongly used only the low ones.
    fn palette(map: &[u16]) -> Self {
        let (count, shift) =
            (map.len() / 3, if map.iter().all(|&level| level < 256) { 0 } else { 8 });
        let colour = |index| [0, 1, 2].map(|part| (map[part * count + index] >> shift) as u8);
        Self::Palette((0..count).map(colour).collect())
    }

    fn channels(&self) -> usize {
        match self {
            Self::Grey | Self::Palette(_) => 1,
            Self::Rgb => 3,
            Self::Cmyk => 4,
        }
    }

    pub fn picture(
        &self,
        samples: DecodingResult,
        raster: &Raster,
    ) -> Result<(DynamicImage, Samples), Cause> {
        use DecodingResult::{F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};

        let (bytes, kept) = (Samples::UpTo(255), self.channels());
        macro_rules! numbers {
            ($all:expr, $most:expr) => {
                self.numbers($all.into_iter().map(|value| value as f32).collect(), $most, raster)
            };
        }
        match (self, samples) {
            (Self::Grey, U8(all)) if raster.bits < 8 => {
                let step = 255 / ((1 << raster.bits) - 1);
                let levels = raster.unpacked(&all)?.into_iter().map(|level| level * step);
                Ok((raster.image::<Luma<u8>>(levels.collect())?, bytes))
            }
            (Self::Palette(map), U8(all)) if map.len() == 1 << raster.bits => {
                let indices =
                    if raster.bits < 8 { raster.unpacked(&all)? } else { raster.first(kept, all) };
                let colours = indices.into_iter().flat_map(|index| map[usize::from(index)]);
                Ok((raster.image::<Rgb<u8>>(colours.collect())?, bytes))
            }
            (Self::Palette(map), _) => {
                Err(unsupported(format!("{} colours for {} bits", map.len(), raster.bits)))
            }
            _ if raster.bits < 8 => Err(unsupported(format!("colours of {} bits", raster.bits))),
            (Self::Grey, U8(all)) => {
                Ok((raster.image::<Luma<u8>>(raster.first(kept, all))?, bytes))
            }
            (Self::Rgb, U8(all)) => Ok((raster.image::<Rgb<u8>>(raster.first(kept, all))?, bytes)),
            (Self::Grey, U16(all)) => {
                Ok((raster.image::<Luma<u16>>(raster.first(kept, all))?, Samples::Counts))
            }
            (Self::Rgb, U16(all)) => {
                Ok((raster.image::<Rgb<u16>>(raster.first(kept, all))?, Samples::Counts))
            }
            (Self::Cmyk, U8(all)) => Ok((
                raster.inked(all.into_iter().map(|ink| u16::from(ink) * 257).collect())?,
                bytes,
            )),
            (Self::Cmyk, U16(all)) => Ok((raster.inked(all)?, Samples::UpTo(u16::MAX))),
            (Self::Cmyk, _) => Err(unsupported("inks that have neither 8 nor 16 bits")),
            (_, I8(all)) => numbers!(all, i8::MAX.into()),
            (_, I16(all)) => numbers!(all, i16::MAX.into()),
            (_, I32(all)) => numbers!(all, f64::MAX),
            (_, I64(all)) => numbers!(all, f64::MAX),
            (_, U32(all)) => numbers!(all, f64::MAX),
            (_, U64(all)) => numbers!(all, f64::MAX),
            (_, F16(all)) => {
                self.numbers(all.into_iter().map(f32::from).collect(), f64::MAX, raster)
            }
            (_, F32(all)) => self.numbers(all, f64::MAX, raster),
            (_, F64(all)) => numbers!(all, f64::MAX),
        }
    }

    /// Only an image in colour can hold `f32`, so a grey is repeated.
    fn numbers(
        &self,
        all: Vec<f32>,
        most: f64,
        raster: &Raster,
    ) -> Result<(DynamicImage, Samples), Cause> {
        let colours = match self {
            Self::Grey => raster.first(1, all).into_iter().flat_map(|grey| [grey; 3]).collect(),
            _ => raster.first(3, all),
        };
        Ok((raster.image::<Rgb<f32>>(colours)?, Samples::Numbers(most)))
    }
}

impl Raster {
    pub fn pixels(&self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The first `kept` channels of one pixel after another.
    fn first<T: Copy>(&self, kept: usize, all: Vec<T>) -> Vec<T> {
        if self.channels == kept && !self.is_planar {
            return all;
        }
        let (to_pixel, to_channel) =
            if self.is_planar { (1, all.len() / self.channels) } else { (self.channels, 1) };
        let mut samples = Vec::with_capacity(self.pixels() * kept);
        for pixel in 0..self.pixels() {
            samples.extend((0..kept).map(|channel| all[pixel * to_pixel + channel * to_channel]));
        }
        samples
    }

    /// Samples of 1, 2 or 4 bits, in a byte each. Each packed row starts on a new byte.
    fn unpacked(&self, packed: &[u8]) -> Result<Vec<u8>, Cause> {
        let (bits, width) = (usize::from(self.bits), self.width as usize);
        if self.channels > 1 || 8 % bits != 0 {
            return Err(unsupported(format!("{} channels of {bits} bits", self.channels)));
        }
        let mut samples = Vec::with_capacity(self.pixels());
        for row in packed.chunks_exact((width * bits).div_ceil(8)) {
            let sample = |column| row[column * bits / 8] << (column * bits % 8) >> (8 - bits);
            samples.extend((0..width).map(sample));
        }
        Ok(samples)
    }

    fn inked(&self, all: Vec<u16>) -> Result<DynamicImage, Cause> {
        let light = |ink: u16, black: u16| (u32::from(!ink) * u32::from(!black) / 65535) as u16;
        let colour = |&[c, m, y, k]: &[u16; 4]| [c, m, y].map(|ink| light(ink, k));
        self.image::<Rgb<u16>>(self.first(4, all).as_chunks().0.iter().flat_map(colour).collect())
    }

    fn image<P: Pixel>(&self, samples: Vec<P::Subpixel>) -> Result<DynamicImage, Cause>
    where
        DynamicImage: From<ImageBuffer<P, Vec<P::Subpixel>>>,
    {
        let image = ImageBuffer::<P, _>::from_vec(self.width, self.height, samples);
        image.map(DynamicImage::from).ok_or_else(cut_short)
    }
}
