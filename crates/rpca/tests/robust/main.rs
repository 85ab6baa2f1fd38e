//! The crate's tests, in one binary so that its generic code is compiled once.

#![cfg(test)]

mod contract;
mod hard;
mod lrr;
mod modes;
mod pcp;
mod standardised;
mod trajectory;
