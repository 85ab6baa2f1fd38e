use dict_learn::{Lasso, Online};
use lowrank_core::{Input, Iteration, Observer, Real, Run, Stopping, check, unobserved};
use lowrank_linalg::{
    converted, gram, numerical_svd, product, scale_columns, solve_shifted, transposed,
};

use crate::coding::{View, check_views, joint_start};
use crate::embedding::cast;
use crate::{Embedding, Error, Matrix};

/// How the codes of two views are tied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Coupling {
    /// SCDL (Wang, Zhang, Liang and Pan, 2012): a map `W_i` takes each view's codes to the other's.
    /// The first view's codes are the common space.
    Direct,
    /// CDL (Huang and Wang, 2013): a map `U_i` takes a common space to each view's codes.
    Common,
}

/// SCDL and CDL, for views whose columns are paired. They differ only in their [`Coupling`].
///
/// The problem is not convex. `Converged` is the authors' test: their measure of the objective
/// changed by less than the tolerance in one round. That does not certify a minimum, so the report
/// has no gap.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias("scdl", "cdl"))]
pub struct Paired {
    /// Which method.
    pub coupling: Coupling,
    /// k, the atoms in each dictionary.
    #[doc(alias = "n_components")]
    pub atoms: usize,
    /// How samples are coded.
    pub coder: Lasso,
    /// μ, the weight of the coupling.
    #[doc(alias("mu", "gamma"))]
    pub weight: f64,
    /// ν, the ridge on the maps.
    #[doc(alias = "nu")]
    pub map_ridge: f64,
    /// The share, from 0 to 1, of the way to its best value that a map moves in a round.
    pub map_step: f64,
    /// The batches of online learning that start the dictionaries.
    pub start_batches: usize,
    /// When to stop. The tolerance applies to the objective's relative change.
    pub stopping: Stopping,
    /// Seeds the start.
    pub seed: u64,
}

impl Paired {
    /// SCDL with its authors' settings.
    pub fn scdl() -> Self {
        Self {
            coupling: Coupling::Direct,
            atoms: 50,
            coder: Lasso { ridge: 0.001, ..Lasso::new(0.01) },
            weight: 0.01,
            map_ridge: 0.1,
            map_step: 0.05,
            start_batches: 100,
            stopping: Stopping { tolerance: 0.005, max_rounds: 100 },
            seed: 0,
        }
    }

    /// CDL with the same settings.
    pub fn cdl() -> Self {
        Self { coupling: Coupling::Common, ..Self::scdl() }
    }

    /// Fits two views. Column `j` of both must show the same thing. Running out of rounds is an
    /// error.
    pub fn fit<'a, T: Real>(
        &self,
        views: [impl Into<Input<'a, T>>; 2],
    ) -> Result<[Embedding<T>; 2], Error> {
        Ok(self.run(views, unobserved)?.converged()?)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each round and may cancel, and an unfinished
    /// answer can be kept.
    pub fn run<'a, T: Real>(
        &self,
        views: [impl Into<Input<'a, T>>; 2],
        mut observer: impl Observer,
    ) -> Result<Run<[Embedding<T>; 2]>, Error> {
        cast(self.solve(&views.map(converted), None, &mut observer)?)
    }

    /// The same from given `dictionaries`, and `codes` that both views share at first.
    pub fn run_from<'a, 'd, 'c, T: Real>(
        &self,
        views: [impl Into<Input<'a, T>>; 2],
        dictionaries: [impl Into<Input<'d, T>>; 2],
        codes: impl Into<Input<'c, T>>,
        mut observer: impl Observer,
    ) -> Result<Run<[Embedding<T>; 2]>, Error> {
        let start = (dictionaries.map(converted), converted(codes));
        cast(self.solve(&views.map(converted), Some(start), &mut observer)?)
    }

    fn solve(
        &self,
        samples: &[Matrix; 2],
        start: Option<([Matrix; 2], Matrix)>,
        observer: &mut dyn Observer,
    ) -> Result<Run<[Embedding; 2]>, Error> {
        let _span = tracing::info_span!("paired dictionaries").entered();
        check_views(samples, self.atoms)?;
        check::non_negative("the coupling's weight", self.weight)?;
        check::positive("the maps' ridge", self.map_ridge)?;
        let is_share = (0.0..=1.0).contains(&self.map_step);
        check::parameter("the maps' step", self.map_step, "from 0 to 1", is_share)?;
        let online = Online { seed: self.seed, ..Online::new(self.atoms, self.coder) };
        let (dictionaries, codes) = match start {
            Some(start) => start,
            None => joint_start(samples.each_ref(), online, self.start_batches)?,
        };
        let identity = Matrix::identity(codes.nrows(), codes.nrows());
        let mut solver = Solver {
            settings: self,
            views: View::pair(samples, dictionaries, [codes.clone(), codes])?,
            maps: [identity.clone(), identity.clone()],
            across: [identity.clone(), identity.clone()],
            objective: 0.0,
        };
        let report = self.stopping.iterate(&mut solver, observer)?;
        let maps = match self.coupling {
            Coupling::Direct => [identity, solver.across[1].clone()],
            Coupling::Common => solver.inverse_maps()?,
        };
        Ok(Run::new(View::embeddings(solver.views, maps, self.coder), report))
    }
}

struct Solver<'a> {
    settings: &'a Paired,
    views: [View<'a>; 2],
    /// What is learned: each `W_i`, or each `U_i`.
    maps: [Matrix; 2],
    /// Each `W_i`.
    across: [Matrix; 2],
    objective: f64,
}

impl Iteration for Solver<'_> {
    type Error = Error;

    fn round(&mut self) -> Result<f64, Error> {
        let Paired { weight, coder, .. } = *self.settings;
        let [first, second] = &mut self.views;
        second.code_towards(&first.codes, &self.across[1], weight, coder)?;
        first.code_towards(&second.codes, &self.across[0], weight, coder)?;
        self.views.iter_mut().try_for_each(View::sweep)?;
        self.update_maps()?;

        let earlier = self.objective;
        self.objective = self.measure(0)? + self.measure(1)?;
        Ok((earlier - self.objective).abs() / self.objective)
    }

    fn objective(&self) -> Result<f64, Error> {
        Ok(self.objective)
    }
}

impl Solver<'_> {
    fn update_maps(&mut self) -> Result<(), Error> {
        let codes = self.views.each_ref().map(|view| &view.codes);
        match self.settings.coupling {
            Coupling::Direct => {
                self.maps =
                    [self.moved(0, codes[0], codes[1])?, self.moved(1, codes[1], codes[0])?];
                self.across = self.maps.clone();
            }
            Coupling::Common => {
                let [first, second] = self.inverse_maps()?;
                let common = [product(&first, codes[0])?, product(&second, codes[1])?];
                self.maps =
                    [self.moved(0, &common[1], codes[0])?, self.moved(1, &common[0], codes[1])?];
                let [first, second] = self.inverse_maps()?;
                self.across = [product(&self.maps[1], &first)?, product(&self.maps[0], &second)?];
            }
        }
        Ok(())
    }

    /// A view's map, moved part of the way to the ridge regression of `to` on `from`.
    fn moved(&self, view: usize, from: &Matrix, to: &Matrix) -> Result<Matrix, Error> {
        let Paired { map_ridge, map_step, .. } = *self.settings;
        let best =
            solve_shifted(gram(transposed(from)), map_ridge, &product(from, transposed(to))?)?;
        Ok(&self.maps[view] * (1.0 - map_step) + best.transpose() * map_step)
    }

    fn inverse_maps(&self) -> Result<[Matrix; 2], Error> {
        let inverse = |map: &Matrix| {
            let found = numerical_svd(map)?;
            if found.values.len() < map.nrows() {
                return Err(Error::SingularMap);
            }
            let scaled = scale_columns(found.right, found.values.iter().map(|value| value.recip()));
            product(&scaled, transposed(&found.left))
        };
        Ok([inverse(&self.maps[0])?, inverse(&self.maps[1])?])
    }

    /// One view's share of what the authors' stopping test watches. It need not fall each round.
    fn measure(&self, at: usize) -> Result<f64, Error> {
        let (Paired { weight, map_ridge, coder, .. }, view) = (*self.settings, &self.views[at]);
        let densest = view.codes.column_iter().map(|code| code.lp_norm(1)).fold(0.0, f64::max);
        let mismatch =
            (&self.views[1 - at].codes - product(&self.across[at], &view.codes)?).norm_squared();
        let coupling = mismatch / 2.0 + map_ridge * self.maps[at].norm();
        Ok(view.squared_residual()? / 4.0 + coder.weight * densest + weight * coupling)
    }
}
