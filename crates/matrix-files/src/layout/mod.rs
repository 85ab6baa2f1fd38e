//! Which rows and columns of a file are names, and which are data. `docs/tables.md` has the rules.

mod first_row;
mod header;
mod keys;
mod names;
mod padding;

pub(crate) use self::header::take_header;
pub(crate) use self::keys::{Uses, find_keys, is_category};
pub(crate) use self::names::{counts_rows, holds_words, is_unnamed};
pub(crate) use self::padding::{empty_columns, remove_empty_rows, remove_summary_row};
