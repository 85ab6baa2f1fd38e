//! The crate's tests, in one binary so that its generic code is compiled once.

#![cfg(test)]

mod coders;
mod contract;
mod extremes;
mod learning;
mod trajectory;
