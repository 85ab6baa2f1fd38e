//! What the header of a NumPy array has to pass before npyz is given it.

use std::io::Read;

use npyz::NpyHeader;

use crate::Cause;

/// NumPy's own limit on a header is 10,000 bytes.
const LONGEST: u32 = 1 << 16;
const DEEPEST: i32 = 5;

pub(super) enum Header {
    Plain(NpyHeader),
    /// An array that is not read, and what it holds.
    Other(&'static str),
}

pub(super) fn malformed(detail: impl ToString) -> Cause {
    Cause::malformed("a NumPy array", detail)
}

pub(super) fn read_header(reader: &mut impl Read) -> Result<Header, Cause> {
    let mut next = |count: u32| {
        let mut bytes = Vec::new();
        reader.take(count.into()).read_to_end(&mut bytes).map(|_| bytes)
    };
    let start = next(8)?;
    let size = match start[..] {
        [0x93, b'N', b'U', b'M', b'P', b'Y', 1, _] => next(2)?,
        [0x93, b'N', b'U', b'M', b'P', b'Y', 2 | 3, _] => next(4)?,
        _ => return Err(malformed("it has no NumPy header")),
    };
    let length = size.iter().rfold(0, |sum, &byte| sum << 8 | u32::from(byte));
    let mut text = next(length.min(LONGEST))?;
    if let Some(what) = unread_kind(&String::from_utf8_lossy(&text)) {
        return Ok(Header::Other(what));
    }
    if text.len() != length as usize {
        return Err(malformed("its header is cut short"));
    }
    check_bounds(&text)?;
    // Python 2 wrote a shape as `(8L, 6L)`.
    for at in 1..text.len() {
        if text[at] == b'L' && text[at - 1].is_ascii_digit() {
            text[at] = b' ';
        }
    }
    NpyHeader::from_reader(&[start, size, text].concat()[..]).map(Header::Plain).map_err(malformed)
}

/// npyz fails on some sound headers of these kinds, so it is not asked.
fn unread_kind(header: &str) -> Option<&'static str> {
    let kind =
        header.split_once("descr")?.1.trim_start_matches(['\'', '"', ':', ' ', '<', '>', '|']);
    Some(match kind.chars().next()? {
        '[' => "records: save the fields as plain arrays",
        'O' => "Python objects: save them after `.astype(str)` or `.astype(float)`",
        'm' | 'M' => "dates or durations",
        'c' => "complex numbers",
        _ => return None,
    })
}

/// npyz multiplies the sides unchecked, and parses brackets by recursion with backtracking.
fn check_bounds(text: &[u8]) -> Result<(), Cause> {
    let step = |byte: &u8| i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
    let depths = text.iter().scan(0, |depth, byte| {
        *depth += step(byte);
        Some(*depth)
    });
    let text = String::from_utf8_lossy(text);
    let shape = text.rsplit_once("shape").map_or("", |(_, rest)| rest);
    let sides =
        shape.split(')').next().unwrap_or_default().split(|letter: char| !letter.is_ascii_digit());
    let count: f64 =
        sides.filter_map(|side| side.parse::<f64>().ok()).map(|side| side.max(1.0)).product();
    if depths.max() > Some(DEEPEST) || count > 1e18 {
        return Err(malformed("its header is beyond any real array's"));
    }
    Ok(())
}
