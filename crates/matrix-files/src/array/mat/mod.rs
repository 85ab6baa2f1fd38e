//! MATLAB's files. Cells and structs are flattened into arrays called `x{2}` and `x.field`.

mod found;
mod old_layouts;
mod stored;
mod v5;
mod v73;

use self::found::{Found, damaged};
use super::contents::Array;
use crate::Cause;

const HEADER: usize = 128;

pub(crate) fn parse_mat(mut bytes: Vec<u8>) -> Result<Vec<Array>, Cause> {
    let mut found = Found::default();
    match bytes.get(HEADER - 4..HEADER) {
        // Only version 4 has a zero among its first four bytes.
        _ if bytes.len() >= 20 && bytes[..4].contains(&0) => {
            return Err(Cause::Unsupported("is a MAT file of version 4: save it with -v7".into()));
        }
        Some(b"\0\x01IM") => v5::Reader::<false>::variables(&bytes[HEADER..], &mut found)?,
        Some(b"\x01\0MI") => v5::Reader::<true>::variables(&bytes[HEADER..], &mut found)?,
        Some(b"\0\x02IM" | b"\x02\0MI") => {
            if memchr::memmem::find(&bytes[..HEADER], b"HDF5 schema 0.").is_some() {
                old_layouts::relabel(&mut bytes).map_err(damaged)?;
            }
            v73::variables(bytes, &mut found)?;
        }
        _ => return Err(damaged("it has no MAT header. From Octave, save it with -v7")),
    }
    Ok(found.finish())
}
