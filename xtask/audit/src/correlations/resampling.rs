//! Covariates, held-out correlations and permutation tests.

use cca::{Cca, CrossValidation, Form, PermutationTest, Study};
use lowrank_core::Real;

use super::{Input, Twist, agreement, oracle};
use crate::sweep::{Sweep, Verdict};

impl<T: Real> Input<T> {
    pub(super) fn partial_and_resampled(&self, sweep: &mut Sweep) {
        let ridged = Cca { ridge: 0.1, ..Cca::default() };
        sweep.case::<T>("Cca", format!("{}, with covariates", self.name()), || {
            let study = Study::new(&self.own[..2])?.with_covariates(&self.own[2])?;
            let rest = [0, 1].map(|at| self.views[at].without(&self.views[2]).scaled(true));
            let fit = Form::from(ridged).fit(&study)?;
            Ok(agreement::<T>(fit.model().objectives(), &oracle::objectives(&rest, 0.1)))
        });
        let samples = self.own[0].ncols();
        if matches!(self.twist, Twist::Wide(_) | Twist::HugeEntry(_)) || samples > 1000 {
            return;
        }
        // With many samples for each feature, a planted relation holds up and is beyond chance.
        sweep.case::<T>("Cca", format!("{}, resampled", self.name()), || {
            let (plain, study) = (Cca::default(), Study::new(&self.own[..2])?);
            let held_out = CrossValidation::for_samples(samples).correlations(plain, &study)?[0];
            let error = (held_out.as_f64() - oracle::objectives(&self.views[..2], 0.0)[0]).abs();
            let p_value = PermutationTest { permutations: 19, seed: 0 }.p_values(plain, &study)?[0];
            Ok(Verdict::at_most("the held-out correlation's error", error, 0.1)
                .and(Verdict::at_most("the p-value", p_value, 0.05)))
        });
    }
}
