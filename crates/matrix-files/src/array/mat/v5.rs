//! Level 5 MAT files, which MATLAB's `-v6` and `-v7` write.

use std::io::Read;

use flate2::bufread::ZlibDecoder;

use super::found::{Found, OBJECT, damaged};
use super::stored::Stored;
use crate::Cause;
use crate::array::contents::Values;
use crate::array::limits::MAX_COMPRESSION;
use crate::file::room_for_bytes;

const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const UTF8: u32 = 16;
const UTF16: u32 = 17;
const UTF32: u32 = 18;
const LOGICAL: u32 = 0x200;
const COMPLEX: u32 = 0x800;
/// A name is repeated in every member's, so a long one would multiply.
const LONGEST_NAME: usize = 255;

/// What is left of a run of tagged elements.
pub(super) struct Reader<'a, const BIG_ENDIAN: bool>(&'a [u8]);

impl<'a, const BIG_ENDIAN: bool> Reader<'a, BIG_ENDIAN> {
    pub fn variables(bytes: &'a [u8], found: &mut Found) -> Result<(), Cause> {
        let mut file = Self(bytes);
        while !file.0.is_empty() {
            match file.element()? {
                (COMPRESSED, packed) => {
                    Reader::<BIG_ENDIAN>(&Self::inflate(packed)?).member(None, 0, found)?
                }
                (MATRIX, body) => Self(body).matrix(None, 0, found)?,
                (kind, _) => return Err(damaged(format!("a variable has the type {kind}"))),
            }
        }
        Ok(())
    }

    fn word(bytes: [u8; 4]) -> u32 {
        if BIG_ENDIAN { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }
    }

    /// The next element's type and bytes.
    fn element(&mut self) -> Result<(u32, &'a [u8]), Cause> {
        let cut_short = || damaged("it ends within an array");
        let (tag, rest) = self.0.split_first_chunk::<8>().ok_or_else(cut_short)?;
        let [first, second] = [0, 1].map(|at| Self::word(tag.as_chunks().0[at]));
        // Four bytes or fewer may share the tag with their length and their type.
        if first >> 16 != 0 {
            self.0 = rest;
            return Ok((
                first & 0xffff,
                tag[4..].get(..(first >> 16) as usize).ok_or_else(cut_short)?,
            ));
        }
        let data = rest.get(..second as usize).ok_or_else(cut_short)?;
        let padded = if first == COMPRESSED { data.len() } else { data.len().next_multiple_of(8) };
        self.0 = rest.get(padded..).unwrap_or_default();
        Ok((first, data))
    }

    fn inflate(packed: &[u8]) -> Result<Vec<u8>, Cause> {
        let (mut decoder, mut tag) = (ZlibDecoder::new(packed), [0; 8]);
        decoder.read_exact(&mut tag).map_err(damaged)?;
        let claimed = u64::from(Self::word(tag.as_chunks().0[1]));
        if claimed > packed.len() as u64 * MAX_COMPRESSION {
            return Err(damaged("an array claims more than the file holds"));
        }
        let mut bytes = room_for_bytes(claimed as usize + 24)?;
        bytes.extend(tag);
        // Reading past the claimed end reaches the checksum.
        decoder.take(claimed + 16).read_to_end(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }

    /// Appends the next element's numbers. They may be stored in a narrower type than their class.
    fn numbers_into(&mut self, out: &mut Vec<f64>) -> Result<(), Cause> {
        let (kind, bytes) = self.element()?;
        let stored = match kind {
            1 => Stored::Signed(1),
            2 => Stored::Unsigned(1),
            3 => Stored::Signed(2),
            4 | UTF16 => Stored::Unsigned(2),
            5 => Stored::Signed(4),
            6 | UTF32 => Stored::Unsigned(4),
            7 => Stored::Float(4),
            9 => Stored::Float(8),
            12 => Stored::Signed(8),
            13 => Stored::Unsigned(8),
            UTF8 => {
                out.extend(
                    String::from_utf8_lossy(bytes)
                        .chars()
                        .map(|letter| f64::from(u32::from(letter))),
                );
                return Ok(());
            }
            _ => return Err(damaged(format!("numbers have the type {kind}"))),
        };
        stored.widen::<BIG_ENDIAN>(bytes, out)
    }

    fn numbers(&mut self) -> Result<Vec<f64>, Cause> {
        let mut numbers = Vec::new();
        self.numbers_into(&mut numbers)?;
        Ok(numbers)
    }

    /// The entries of a sparse logical matrix in these `rows`. MATLAB calls its bytes doubles.
    fn truths(&mut self, rows: &[usize]) -> Result<Vec<f64>, Cause> {
        let bytes = Self(self.0).element()?.1;
        if bytes.len() <= rows.len() {
            return Ok(bytes.iter().map(|&byte| f64::from(byte != 0)).collect());
        }
        Ok(self.numbers()?.into_iter().map(|number| f64::from(number != 0.0)).collect())
    }

    fn has_several_elements(&self) -> bool {
        let mut rest = Self(self.0);
        rest.element().is_ok() && rest.element().is_ok()
    }

    fn counts(&mut self) -> Result<Vec<usize>, Cause> {
        let count = |number: f64| (number >= 0.0).then_some(number as usize);
        self.numbers()?
            .into_iter()
            .map(count)
            .collect::<Option<_>>()
            .ok_or_else(|| damaged("a size is negative"))
    }

    fn member(
        &mut self,
        name: Option<String>,
        depth: usize,
        found: &mut Found,
    ) -> Result<(), Cause> {
        match self.element()? {
            (MATRIX, body) => Self(body).matrix(name, depth, found),
            (kind, _) => Err(damaged(format!("an array has the type {kind}"))),
        }
    }

    fn matrix(
        mut self,
        name: Option<String>,
        depth: usize,
        found: &mut Found,
    ) -> Result<(), Cause> {
        found.enter(depth)?;
        if self.0.is_empty() {
            found.push(name.unwrap_or_default(), vec![0, 0], Values::Numbers(Vec::new()));
            return Ok(());
        }
        let flags = self.numbers()?.first().map_or(0, |&flags| flags as u32);
        // An opaque object, such as a string or a table, has no sizes.
        let shape = if flags & 0xff == 17 { Vec::new() } else { self.counts()? };
        let own_name = name_in(self.element()?.1);
        // The one variable without a name is MATLAB's own store for objects.
        let Some(name) = name.or((!own_name.is_empty()).then_some(own_name)) else { return Ok(()) };
        let count = shape.iter().fold(1usize, |count, &side| count.saturating_mul(side));
        match flags & 0xff {
            _ if flags & COMPLEX != 0 => found.push_other(name, "complex numbers"),
            1 => {
                let first = found.arrays.len();
                (1..=count).try_for_each(|at| {
                    self.member(Some(format!("{name}{{{at}}}")), depth + 1, found)
                })?;
                found.close_cell(name, first, count);
            }
            2 => self.structs(&name, count, depth, found)?,
            4 => match Self(self.0).element()? {
                (UTF8, bytes) if bytes.len() == count => found.push_bytes(name, &shape, bytes),
                _ => found.push_text(name, &shape, &self.numbers()?),
            },
            5 => {
                let indices = [self.counts()?, self.counts()?];
                let values =
                    if flags & LOGICAL == 0 { self.numbers()? } else { self.truths(&indices[0])? };
                found.push_sparse(name, shape, indices, values)?;
            }
            // Octave gives it the class of a full matrix, whose bytes are one element.
            9 if flags & LOGICAL != 0 && self.has_several_elements() => {
                let what = "Octave's form of a sparse logical matrix: save it with `double`";
                found.push(name, shape, Values::Other(what));
            }
            6..=15 if count <= self.0.len() => {
                let mut numbers = found.room(&shape)?;
                self.numbers_into(&mut numbers)?;
                if numbers.len() != count {
                    return Err(damaged(format!(
                        "{name:?} has {} entries, not {count}",
                        numbers.len()
                    )));
                }
                found.push(name, shape, Values::Numbers(numbers));
            }
            6..=15 => return Err(damaged(format!("{name:?} claims more than the file holds"))),
            _ => found.push_other(name, OBJECT),
        }
        Ok(())
    }

    fn structs(
        &mut self,
        name: &str,
        count: usize,
        depth: usize,
        found: &mut Found,
    ) -> Result<(), Cause> {
        let width = self.counts()?.first().map_or(1, |&width| width.max(1));
        let fields: Vec<String> = self.element()?.1.chunks_exact(width).map(name_in).collect();
        for at in (1..=count).take_while(|_| !fields.is_empty()) {
            let index = if count > 1 { format!("({at})") } else { String::new() };
            for field in &fields {
                self.member(Some(format!("{name}{index}.{field}")), depth + 1, found)?;
            }
        }
        Ok(())
    }
}

fn name_in(padded: &[u8]) -> String {
    let length = padded.iter().take(LONGEST_NAME).take_while(|&&byte| byte != 0).count();
    String::from_utf8_lossy(&padded[..length]).into()
}
