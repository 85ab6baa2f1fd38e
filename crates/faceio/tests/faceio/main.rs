//! Sets of images, as people and programs save them.

#![cfg(test)]

mod arrays;
mod depths;
mod files;
mod images;
mod jpegs;
mod labels;
mod layouts;
mod tiffs;
#[allow(dead_code, reason = "the other crate's tests use the rest")]
#[path = "../../../matrix-files/tests/matrix_files/write.rs"]
mod write;
