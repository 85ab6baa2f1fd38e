//! Feeds a parser with damaged copies of good files.

use std::time::Instant;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Sizes and marks at which parsers go wrong.
const AWKWARD: [&[u8]; 12] = [
    b"\0\0\0\0",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\x01\0\0\0",
    b"\x0e\0\0\0",
    b"\0\0\x01\0",
    b"\"",
    b"\n",
    b",;\t",
    b"9999999999",
    b"((((",
    b"\xc3\xa9",
];

/// Calls `parse` on `cases` seeded mutations of the `files`. With `FUZZ_SECONDS` set, it goes on for
/// that long instead. `parse` may fail, but must not panic or take seconds.
pub fn fuzz(files: &[Vec<u8>], cases: u64, parse: impl Fn(&[u8])) {
    let seconds: Option<u64> =
        std::env::var("FUZZ_SECONDS").ok().map(|text| text.parse().expect("whole seconds"));
    let start = Instant::now();
    for case in (0..)
        .take_while(|&case| seconds.map_or(case < cases, |most| start.elapsed().as_secs() < most))
    {
        let mut rng = ChaCha8Rng::seed_from_u64(case);
        let mut bytes = files.choose(&mut rng).expect("there is a file").clone();
        (0..rng.random_range(1..5)).for_each(|_| mutate(&mut bytes, &mut rng));
        let before = Instant::now();
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| parse(&bytes)));
        assert!(outcome.is_ok(), "case {case} panicked");
        assert!(seconds.is_none() || before.elapsed().as_secs() < 30, "case {case} hung");
    }
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut ChaCha8Rng) {
    if bytes.is_empty() {
        return;
    }
    // Headers lie near the start.
    let reach = if rng.random() { bytes.len() } else { bytes.len().min(400) };
    let at = rng.random_range(0..reach);
    let (end, awkward) = (
        bytes.len().min(at + rng.random_range(1..32)),
        AWKWARD[rng.random_range(0..AWKWARD.len())],
    );
    match rng.random_range(0..10) {
        0..3 => bytes[at] = rng.random(),
        3 | 4 => bytes[at] = rng.random_range(0..20),
        5 | 6 => bytes[at / 4 * 4..].iter_mut().zip(awkward).for_each(|(byte, &new)| *byte = new),
        7 => drop(bytes.splice(at..at, awkward.iter().copied())),
        8 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        _ => drop(bytes.drain(at..if rng.random() { end } else { bytes.len() })),
    }
}
