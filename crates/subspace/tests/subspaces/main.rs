//! The crate's tests, in one binary so that its generic code is compiled once.

#![cfg(test)]

mod contract;
mod low_rank;
mod projections;
mod trajectory;
