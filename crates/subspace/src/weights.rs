//! The weights `Z` of LRCS and CLRS, with the constraint `J = Z` that carries their nuclear norm.
//!
//! Both methods move `Z` from its anchor `J - U` by a step `B'W` of rank `p`. The next multiplier,
//! `U + Z - J`, is then that step. So `Z` has a rank of at most `2 p` more than `J`, and all three
//! are kept in factors. Their rows are in the coordinates of [`Views::row_space`].

use lowrank_core::{Error, Real};
use lowrank_linalg::{
    add_product, cholesky, gram, invert_lower, join_columns, lower_triangle, product,
    solve_shifted, transposed,
};
use nalgebra::DMatrix;

use crate::factored::Factored;
use crate::views::Views;

pub(crate) struct Weights<T: Real> {
    /// `Z`, whose factors end with those of the step.
    value: Factored<T>,
    step: Factored<T>,
    /// `J`.
    copy: Factored<T>,
    /// `U = Y / ρ`, and the multiple of the step that it is.
    multiplier: Factored<T>,
    rescaling: f64,
    /// `B'` for `B = P'X`, and `B` times the step.
    scores: DMatrix<T>,
    projected_step: DMatrix<T>,
    /// `X` times the left factor of the last step that [`regress`](Self::regress) met.
    combined_step: DMatrix<T>,
    /// The multiple of the step before the last that `Z` lacks.
    earlier_share: f64,
}

impl<T: Real> Weights<T> {
    /// All three start at zero.
    pub fn new(views: &Views<T>) -> Self {
        let zeros = Factored::zeros(views.row_space.ncols(), views.count());
        let [value, step, copy, multiplier] = [(); 4].map(|()| zeros.clone());
        let [scores, projected_step] = Default::default();
        let combined_step = DMatrix::zeros(views.features(), 0);
        Self {
            value,
            step,
            copy,
            multiplier,
            rescaling: 1.0,
            scores,
            projected_step,
            combined_step,
            earlier_share: 0.0,
        }
    }

    /// `Z`.
    pub fn value(&self) -> &Factored<T> {
        &self.value
    }

    /// `J = threshold(Z + U)`. It uses up `Z`, which the next step replaces.
    pub fn update_copy(
        &mut self,
        threshold: impl FnOnce(&Factored<T>) -> Result<Factored<T>, Error>,
    ) -> Result<(), Error> {
        let left = &mut self.value.left;
        let mut of_step = left.columns_range_mut(left.ncols() - self.step.left.ncols()..);
        of_step *= T::of(1.0 + self.rescaling);
        self.copy = threshold(&self.value)?;
        Ok(())
    }

    /// Takes the projection `P` of the steps to come.
    pub fn project(&mut self, views: &Views<T>, projection: &DMatrix<T>) -> Result<(), Error> {
        self.scores = views.project(projection)?;
        self.projected_step = self.step.projected(&self.scores)?;
        Ok(())
    }

    /// `B Z`, after [`project`](Self::project) and until the multiplier moves.
    pub fn projected_value(&self) -> Result<DMatrix<T>, Error> {
        let mut projected = self.projected_step.clone();
        self.copy.add_projected(&mut projected, T::one(), &self.scores)?;
        self.multiplier.add_projected(&mut projected, -T::one(), &self.scores)?;
        Ok(projected)
    }

    /// `Z = H + B'W`, where `H = J - U` and `solve` finds `W` from `B B'` and `B H`. It needs a
    /// call of [`project`](Self::project) since the last step.
    pub fn update_value(
        &mut self,
        solve: impl FnOnce(DMatrix<T>, DMatrix<T>) -> Result<DMatrix<T>, Error>,
    ) -> Result<(), Error> {
        let mut projected = &self.projected_step * T::of(-self.rescaling);
        self.copy.add_projected(&mut projected, T::one(), &self.scores)?;
        let right = solve(gram(&self.scores), projected)?;
        self.step = Factored { left: self.scores.clone(), right };
        let terms = [(1.0, &self.copy), (-1.0, &self.multiplier), (1.0, &self.step)];
        (self.value, self.earlier_share) = (Factored::sum(&terms)?, self.rescaling);
        Ok(())
    }

    /// `Z - J`, until the multiplier moves.
    pub fn residual(&self) -> Result<DMatrix<T>, Error> {
        Factored::sum(&[(1.0, &self.step), (-1.0, &self.multiplier)])?.to_dense()
    }

    /// `Y += ρ (Z - J)`, after which ρ becomes `next_rho`.
    pub fn update_multiplier(&mut self, rho: f64, next_rho: f64) -> Result<(), Error> {
        self.rescaling = rho / next_rho;
        self.multiplier = Factored::sum(&[(self.rescaling, &self.step)])?;
        Ok(())
    }

    /// `(C N C' + shift I)^-1 (C K' + rest)` with `C = X Z` and `K` the `scores`. For `Z = L R`, `N`
    /// is given by the `scatter` `R N R'`. Once it is called, it has to be for every step.
    pub fn regress(
        &mut self,
        views: &Views<T>,
        (scatter, shift): (DMatrix<T>, T),
        scores: &DMatrix<T>,
        rest: DMatrix<T>,
    ) -> Result<DMatrix<T>, Error> {
        let root = &root(scatter)?;
        // With `D = X L F`, that is `(D D' + shift I)^-1 (D target + rest)`: Woodbury's identity.
        let design = product(&self.combined(views)?, lower_triangle(root))?;
        let cross = product(&self.value.right, transposed(scores))?;
        let mut target = product(lower_triangle(&invert_lower(root)?), &cross)?;
        let mut solved = rest / shift;
        add_product(&mut target, -T::one(), transposed(&design), &solved)?;
        add_product(&mut solved, T::one(), &design, &solve_shifted(gram(&design), shift, target)?)?;
        Ok(solved)
    }

    /// `X L`. The multiplier's part of `L` is a multiple of the last step's, whose product is kept.
    fn combined(&mut self, views: &Views<T>) -> Result<DMatrix<T>, Error> {
        let (left, step) = (&self.value.left, self.step.left.ncols());
        let unknown = left.ncols() - step - self.combined_step.ncols();
        let first = views.combine(left.columns(0, unknown))?;
        let last = views.combine(left.columns_range(left.ncols() - step..))?;
        let earlier = std::mem::replace(&mut self.combined_step, last) * T::of(-self.earlier_share);
        join_columns(&[&first, &earlier, &self.combined_step].map(Into::into))
    }
}

/// The lower triangular `F` with `F F'` the `scatter`. The rows of `R` may depend on each other, so
/// the diagonal is raised by its rounding error.
fn root<T: Real>(mut scatter: DMatrix<T>) -> Result<DMatrix<T>, Error> {
    let diagonal = scatter.diagonal();
    let mut share = T::EPSILON * T::of(4.0);
    loop {
        scatter.set_diagonal(&(&diagonal * (T::one() + share)).add_scalar(T::MIN_POSITIVE.sqrt()));
        match cholesky(&scatter) {
            Err(Error::NotPositiveDefinite(_)) if share < T::one() => share *= T::of(8.0),
            found => return found,
        }
    }
}
