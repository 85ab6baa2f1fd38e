//! The decoder fails on sound LZW tiles when it reads them row by row, and misplaces the lowest
//! tiles of separate planes. So each tile is read whole, and put in its place here.

use std::io::{Read, Seek};

use tiff::TiffResult;
use tiff::decoder::{BufferLayoutPreference, Decoder};

/// Fills `samples`, which have this `layout`. The `file` has to claim a size of whole tiles.
pub(super) fn read(
    file: &mut Decoder<impl Read + Seek>,
    layout: &BufferLayoutPreference,
    samples: &mut [u8],
) -> TiffResult<()> {
    let tile_length = file.image_chunk_buffer_layout(0)?.len;
    let tile_height = file.chunk_dimensions().1 as usize;
    let (row_length, tile_row_length) =
        (layout.row_stride.map_or(1, usize::from), tile_length / tile_height);
    let (mut tile, mut indices) = (vec![0; tile_length], 0..);
    let planes = samples.chunks_mut(layout.len);
    for band in planes.flat_map(|plane| plane.chunks_mut(row_length * tile_height)) {
        for (left, index) in (0..row_length).step_by(tile_row_length).zip(&mut indices) {
            file.read_chunk_bytes(index, &mut tile)?;
            let kept = tile_row_length.min(row_length - left);
            for (row, part) in band.chunks_mut(row_length).zip(tile.chunks(tile_row_length)) {
                row[left..][..kept].copy_from_slice(&part[..kept]);
            }
        }
    }
    Ok(())
}
