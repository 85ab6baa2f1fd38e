//! The crate's tests, in one binary so that its generic code is compiled once.

#![cfg(test)]

mod conditioning;
mod contract;
mod extremes;
mod operators;
mod solvers;
mod spectral;
mod stationary;
mod trajectory;
