//! The earliest MAT 7.3 files have layout messages of version 2, in which hdf5-reader 0.13 skips
//! three reserved bytes of the five. Version 1 has the same fields, and is read correctly.

use std::collections::HashSet;

use hdf5_reader::btree_v1::collect_btree_v1_leaves;
use hdf5_reader::error::Result;
use hdf5_reader::io::Cursor;
use hdf5_reader::superblock::Superblock;
use hdf5_reader::symbol_table::SymbolTableNode;

const LAYOUT: u16 = 0x08;
const CONTINUATION: u16 = 0x10;
const SYMBOL_TABLE: u16 = 0x11;

/// Changes the version of each such message to 1, and no other byte.
pub(super) fn relabel(file: &mut [u8]) -> Result<()> {
    let superblock = Superblock::parse(&mut Cursor::new(file))?;
    let addressed = &mut file[superblock.base_address as usize..];
    for at in old_layouts(addressed, &superblock)? {
        addressed[at as usize] = 1;
    }
    Ok(())
}

/// Their addresses, found by following the object headers down from the root group.
fn old_layouts(bytes: &[u8], superblock: &Superblock) -> Result<Vec<u64>> {
    let (file, offsets, lengths) =
        (Cursor::new(bytes), superblock.offset_size, superblock.length_size);
    let mut runs = Vec::from_iter(first_run(&file, superblock.root_object_header_address()?)?);
    let (mut seen, mut layouts) = (HashSet::new(), Vec::new());
    while let Some((mut at, end)) = runs.pop() {
        while at < end && seen.insert(at) {
            let mut message = file.at_offset(at)?;
            let (kind, size) = (message.read_u16_le()?, message.read_u16_le()?);
            message.skip(4)?;
            at = message.position() + u64::from(size);
            match kind {
                LAYOUT if message.peek_bytes(1)? == [2] => layouts.push(message.position()),
                CONTINUATION => {
                    let start = message.read_offset(offsets)?;
                    runs.push((start, start.saturating_add(message.read_length(lengths)?)));
                }
                SYMBOL_TABLE => {
                    let tree = message.read_offset(offsets)?;
                    for (_, leaf) in
                        collect_btree_v1_leaves(bytes, tree, offsets, lengths, None, &[], None)?
                    {
                        for member in
                            SymbolTableNode::parse(&mut file.at_offset(leaf)?, offsets, lengths)?
                                .entries
                        {
                            runs.extend(first_run(&file, member.object_header_address)?);
                        }
                    }
                }
                _ => {}
            }
        }
    }
    Ok(layouts)
}

/// Where the first run of an object's messages starts and ends, if its header is of version 1.
fn first_run(file: &Cursor<'_>, header: u64) -> Result<Option<(u64, u64)>> {
    let mut fields = file.at_offset(header)?;
    let version = fields.read_u8()?;
    fields.skip(7)?;
    let (start, size) = (header + 16, fields.read_u32_le()?);
    Ok((version == 1).then_some((start, start + u64::from(size))))
}
