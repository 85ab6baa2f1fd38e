use lowrank_linalg::converted;
use lowrank_prox::Prox;

use super::Matrix;
use lowrank_core::Error;

/// A copy `C` of a variable `V` that carries one of its norms, tied to it by a multiplier `Y`.
pub(super) struct Split<Norm> {
    pub norm: Norm,
    copy: Matrix,
    multiplier: Matrix,
    scratch: Matrix,
}

impl<Norm: Prox<f64>> Split<Norm> {
    pub fn new(norm: Norm, (rows, columns): (usize, usize)) -> Self {
        let zeros = || Matrix::zeros(rows, columns);
        Self { norm, copy: zeros(), multiplier: zeros(), scratch: zeros() }
    }

    /// `C = prox(V + Y / penalty)`, with a step of `1 / penalty`.
    pub fn update_copy(&mut self, variable: &Matrix, penalty: f64) -> Result<(), Error> {
        self.shift(variable, penalty);
        Ok(self.norm.prox_into(&self.scratch, penalty.recip(), &mut self.copy)?)
    }

    /// The same, by this split's `norm` in single precision.
    pub fn update_copy_roughly(
        &mut self,
        variable: &Matrix,
        penalty: f64,
        norm: &impl Prox<f32>,
    ) -> Result<(), Error> {
        self.shift(variable, penalty);
        self.copy = converted(&norm.prox(&converted(&self.scratch), penalty.recip() as f32)?);
        Ok(())
    }

    fn shift(&mut self, variable: &Matrix, penalty: f64) {
        let step = penalty.recip();
        let inputs = variable.as_slice().iter().zip(self.multiplier.as_slice());
        for (shifted, (variable, multiplier)) in self.scratch.as_mut_slice().iter_mut().zip(inputs)
        {
            *shifted = variable + multiplier * step;
        }
    }

    /// `Y += penalty (V - C)`. Returns the gap `V - C`.
    pub fn update_multiplier(&mut self, variable: &Matrix, penalty: f64) -> &Matrix {
        let inputs = variable.as_slice().iter().zip(self.copy.as_slice());
        let outputs = self.scratch.as_mut_slice().iter_mut().zip(self.multiplier.as_mut_slice());
        for ((gap, multiplier), (variable, copy)) in outputs.zip(inputs) {
            *gap = variable - copy;
            *multiplier += penalty * *gap;
        }
        &self.scratch
    }

    /// `out += penalty C - Y`, from `first_column` on: this split's share of the variable's update.
    pub fn add_pull(&self, out: &mut Matrix, first_column: usize, penalty: f64) {
        let first = first_column * self.copy.nrows();
        let inputs = self.copy.as_slice()[first..].iter().zip(&self.multiplier.as_slice()[first..]);
        for (out, (copy, multiplier)) in out.as_mut_slice().iter_mut().zip(inputs) {
            *out += penalty * copy - multiplier;
        }
    }
}
