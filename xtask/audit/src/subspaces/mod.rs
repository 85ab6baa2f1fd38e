//! The projections and the papers' methods.

mod closed_forms;
mod convex;
mod inputs;
mod not_convex;
mod oracle;

use lowrank_core::Real;

use crate::sweep::Sweep;

pub fn run<T: Real>(sweep: &mut Sweep) {
    closed_forms::run::<T>(sweep);
    convex::run::<T>(sweep);
    not_convex::run::<T>(sweep);
}
