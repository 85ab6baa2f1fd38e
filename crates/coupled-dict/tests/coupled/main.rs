//! The crate's tests, in one binary so that its generic code is compiled once.

#![cfg(test)]

mod contract;
mod coupling;
mod trajectory;
