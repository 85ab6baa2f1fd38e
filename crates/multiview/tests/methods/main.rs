//! The crate's tests, in one binary so that its generic code is compiled once.

#![cfg(test)]

mod cslrjsr;
mod list;
mod model_file;
mod recogniser;
mod repeatable;
mod settings;
mod sparse;
mod srcca;
mod vectors;
