//! The crate's tests, in one binary so that its generic code is compiled once.

#![cfg(test)]

mod contract;
mod covariates;
mod extremes;
mod modes;
mod plain;
mod resampling;
mod trajectory;
mod units;
