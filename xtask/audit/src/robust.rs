use lowrank_core::Real;

use crate::sweep::Sweep;

pub fn run<T: Real>(_: &mut Sweep) {}
