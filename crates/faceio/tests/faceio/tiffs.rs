//! TIFF files of every layout, written as the specification gives them.

use std::collections::BTreeMap;

use crate::images::read;

const WIDTH: usize = 20;
const HEIGHT: usize = 18;
const TILE: usize = 16;

const KIND: u16 = 254;
const BITS: u16 = 258;
const COMPRESSION: u16 = 259;
const COLOURS: u16 = 262;
const FILL_ORDER: u16 = 266;
const CHANNELS: u16 = 277;
const PLANES: u16 = 284;
const PREDICTOR: u16 = 317;
const MAP: u16 = 320;
const TILE_WIDTH: u16 = 322;
const TILE_LENGTH: u16 = 323;
const EXTRA_CHANNELS: u16 = 338;
const FORMAT: u16 = 339;

pub struct Page {
    tags: BTreeMap<u16, Vec<usize>>,
    chunks: Vec<Vec<u8>>,
}

impl Page {
    pub fn grey(width: usize, height: usize, samples: Vec<u8>) -> Self {
        let page = Self { tags: BTreeMap::new(), chunks: vec![samples] };
        page.with(256, &[width]).with(257, &[height]).with(BITS, &[8]).with(COLOURS, &[1])
    }

    pub fn with(mut self, tag: u16, values: &[usize]) -> Self {
        self.tags.insert(tag, values.into());
        self
    }

    fn in_colour(self, channels: usize) -> Self {
        self.with(COLOURS, &[2]).with(CHANNELS, &[channels])
    }
}

/// A little-endian file whose tags all hold 16-bit numbers.
pub fn tiff(is_big: bool, pages: &[Page]) -> Vec<u8> {
    let (start, word) = if is_big { (&b"II+\0\x08\0\0\0"[..], 8) } else { (&b"II*\0"[..], 4) };
    let stored = |number: usize, length: usize| (number as u64).to_le_bytes()[..length].to_vec();
    let (mut file, mut link) = ([start.into(), stored(0, word)].concat(), start.len());
    for Page { tags, chunks } in pages {
        let mut put = |bytes: &[u8]| {
            file.extend(bytes);
            file.len() - bytes.len()
        };
        let (mut tags, mut entries) = (tags.clone(), Vec::new());
        let (offsets, lengths) =
            if tags.contains_key(&TILE_WIDTH) { (324, 325) } else { (273, 279) };
        tags.insert(offsets, chunks.iter().map(|chunk| put(chunk)).collect());
        tags.insert(lengths, chunks.iter().map(Vec::len).collect());
        for (&tag, values) in &tags {
            let mut value = Vec::from_iter(values.iter().flat_map(|&value| stored(value, 2)));
            if value.len() > word {
                value = stored(put(&value), word);
            }
            value.resize(word, 0);
            entries.extend([
                stored(tag.into(), 2),
                stored(3, 2),
                stored(values.len(), word),
                value,
            ]);
        }
        let count = stored(tags.len(), if is_big { 8 } else { 2 });
        let directory = put(&[count, entries.concat(), stored(0, word)].concat());
        file[link..][..word].copy_from_slice(&stored(directory, word));
        link = file.len() - word;
    }
    file
}

/// The picture has 16 levels, so that 4 bits can hold it.
fn level(row: usize, column: usize) -> u8 {
    ((row * 3 + column) % 16 * 17) as u8
}

fn levels() -> Vec<u8> {
    (0..WIDTH * HEIGHT).map(|at| level(at / WIDTH, at % WIDTH)).collect()
}

fn page<const N: usize>(stored: impl Fn(u8) -> [u8; N]) -> Page {
    Page::grey(WIDTH, HEIGHT, levels().into_iter().flat_map(stored).collect())
}

fn plain() -> Page {
    page(|level| [level])
}

fn blank(width: usize, height: usize) -> Page {
    Page::grey(width, height, vec![0; width * height])
}

fn tiled_planes() -> Page {
    let tile = |at: usize| {
        let (top, left) = (at % 4 / 2 * TILE, at % 2 * TILE);
        (0..TILE * TILE).map(|at| level(top + at / TILE, left + at % TILE)).collect()
    };
    let page = Page { chunks: (0..3 * 4).map(tile).collect(), ..plain().in_colour(3) };
    page.with(PLANES, &[2]).with(TILE_WIDTH, &[TILE]).with(TILE_LENGTH, &[TILE])
}

/// Each sample is the difference from the one to its left, and the fourth channel is no colour.
fn predicted_with_a_spare_channel() -> Page {
    let step = |row, column: usize| match column {
        0 => level(row, 0),
        _ => level(row, column).wrapping_sub(level(row, column - 1)),
    };
    let steps = (0..WIDTH * HEIGHT).map(|at| step(at / WIDTH, at % WIDTH));
    let page = Page::grey(WIDTH, HEIGHT, steps.flat_map(|step| [step, step, step, 9]).collect());
    page.in_colour(4).with(EXTRA_CHANNELS, &[0]).with(PREDICTOR, &[2])
}

fn files() -> Vec<Vec<u8>> {
    let map =
        |count: usize, step: usize| Vec::from_iter((0..3 * count).map(|at| at % count * step));
    let floats = |white: f32| page(|level| (f32::from(level) / 255.0 * white).to_le_bytes());
    let nibbles = || {
        let packed = levels().chunks(2).map(|pair| pair[0] & 0xf0 | pair[1] & 0x0f).collect();
        Page::grey(WIDTH, HEIGHT, packed).with(BITS, &[4])
    };
    let runs = levels().into_iter().flat_map(|level| [0, level].map(u8::reverse_bits)).collect();
    let documents = [
        vec![plain()],
        vec![tiled_planes()],
        vec![predicted_with_a_spare_channel()],
        vec![nibbles()],
        vec![nibbles().with(COLOURS, &[3]).with(MAP, &map(16, 17 * 257))],
        vec![plain().with(COLOURS, &[3]).with(MAP, &map(256, 1))],
        vec![page(|level| [level.reverse_bits()]).with(FILL_ORDER, &[2])],
        vec![Page::grey(WIDTH, HEIGHT, runs).with(COMPRESSION, &[32773]).with(FILL_ORDER, &[2])],
        vec![
            page(|level| (i16::from(level) * 128).to_le_bytes())
                .with(BITS, &[16])
                .with(FORMAT, &[2]),
        ],
        vec![page(|level| (u16::from(level) * 16).to_le_bytes()).with(BITS, &[16])],
        vec![floats(1.0).with(BITS, &[32]).with(FORMAT, &[3])],
        vec![floats(255.0).with(BITS, &[32]).with(FORMAT, &[3])],
        vec![
            page(|level| {
                *[f32::from(level).to_le_bytes(); 3].as_flattened().as_array::<12>().unwrap()
            })
            .in_colour(3)
            .with(BITS, &[32])
            .with(FORMAT, &[3]),
        ],
        vec![blank(4, 4).with(KIND, &[1]), plain()],
        vec![blank(4, 4).with(KIND, &[1]), tiled_planes()],
        vec![plain(), blank(WIDTH, HEIGHT).with(KIND, &[4]), blank(5, 4)],
    ];
    documents.iter().flat_map(|pages| [false, true].map(|is_big| tiff(is_big, pages))).collect()
}

#[test]
fn every_layout_shows_the_picture() {
    for (at, file) in files().iter().enumerate() {
        let found = read(file).unwrap_or_else(|message| panic!("file {at}: {message}"));
        assert_eq!(found.size().to_string(), "18x20", "file {at}");
        let is_near = |(found, level): (&f32, u8)| (found * 255.0 - f32::from(level)).abs() <= 1.0;
        assert!(found.pixels().iter().zip(levels()).all(is_near), "file {at}");
    }
}

#[test]
fn compressed_tiles_are_read_to_their_end() {
    let found = read(include_bytes!("../../../../fixtures/lzw-tiles.tif")).unwrap();
    let expected = (0..HEIGHT * WIDTH).map(|at| f32::from((at / WIDTH / 4 * 50) as u8) / 255.0);
    assert_eq!(found.pixels(), Vec::from_iter(expected));
}

#[test]
fn what_is_not_read_is_refused_by_its_cause() {
    for (pages, cause) in [
        (vec![plain(), blank(HEIGHT, WIDTH)], "several pages"),
        (vec![blank(4, 4).with(KIND, &[1]), plain(), plain()], "several pages"),
        (vec![plain(), blank(3, 9)], "several pages"),
        (vec![plain().with(KIND, &[1]).with(330, &[8])], "only a thumbnail"),
        (vec![plain().with(COMPRESSION, &[50000])], "not read"),
        (vec![page(|level| [level; 5]).with(CHANNELS, &[5])], "5 channels"),
        (vec![page(|_| f32::NAN.to_le_bytes()).with(BITS, &[32]).with(FORMAT, &[3])], "not finite"),
    ] {
        let message = read(&tiff(false, &pages)).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn fuzzed_layouts_never_panic() {
    testkit::fuzz(&files(), 2000, |bytes| {
        assert!(read(bytes).err().is_none_or(|message| !message.contains("its decoder lacks")));
    });
}
