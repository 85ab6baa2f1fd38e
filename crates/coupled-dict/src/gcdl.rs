use std::collections::BTreeMap;

use dict_learn::{Coder, Lasso, Online};
use lowrank_core::{Input, Iteration, Observer, Real, Run, Stopping, check, unobserved};
use lowrank_linalg::{converted, product, scale_columns, transposed};

use crate::cluster_cca::{self, Clusters};
use crate::coding::{View, check_views, joint_start};
use crate::embedding::cast;
use crate::{Embedding, Error, Matrix};

/// The products wanted in the common space, with a sample's own class and with another.
const SAME: f64 = 0.8;
const DIFFERENT: f64 = -0.5;

/// What each class is pushed away from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Rivals {
    /// GCDL1: the mean of the nearest other class.
    Classes,
    /// GCDL2: the nearest code of another class.
    Samples,
}

/// Generalised coupled dictionary learning (Mandal and Biswas, 2016). The views are coupled by
/// their classes, so their columns need not be paired.
///
/// The problem is not convex, and the method runs a fixed number of rounds. `Completed` does not
/// certify a minimum. The report's residual is the codes' relative change in the last round.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Gcdl {
    /// Which variant.
    pub rivals: Rivals,
    /// k, the atoms in each dictionary.
    #[doc(alias = "n_components")]
    pub atoms: usize,
    /// How samples are coded.
    pub coder: Lasso,
    /// μ, the weight of the coupling.
    #[doc(alias = "mu")]
    pub weight: f64,
    /// κ, the ridge on the codes' second moments.
    #[doc(alias = "kappa")]
    pub ridge: f64,
    /// η, the weight of the rivals.
    #[doc(alias = "eta")]
    pub repulsion: f64,
    /// The batches of online learning that start the dictionaries.
    pub start_batches: usize,
    /// The rounds to run. There is no stopping test.
    #[doc(alias = "max_iter")]
    pub rounds: usize,
    /// Seeds the start.
    pub seed: u64,
}

impl Gcdl {
    /// The authors' settings.
    pub fn new(rivals: Rivals) -> Self {
        let coder = Lasso { ridge: 0.001, ..Lasso::new(0.01) };
        Self {
            rivals,
            atoms: 70,
            coder,
            weight: 0.04,
            ridge: 1.0,
            repulsion: 0.1,
            start_batches: 10,
            rounds: 10,
            seed: 0,
        }
    }

    /// Fits two views, with a class number for each sample. A class that only one view has shapes
    /// that view's dictionary, and not the maps.
    pub fn fit<'a, T: Real>(
        &self,
        views: [impl Into<Input<'a, T>>; 2],
        labels: [&[usize]; 2],
    ) -> Result<[Embedding<T>; 2], Error> {
        Ok(self.run(views, labels, unobserved)?.converged()?)
    }

    /// Like [`fit`](Self::fit), but `observer` sees each round and may cancel.
    pub fn run<'a, T: Real>(
        &self,
        views: [impl Into<Input<'a, T>>; 2],
        labels: [&[usize]; 2],
        mut observer: impl Observer,
    ) -> Result<Run<[Embedding<T>; 2]>, Error> {
        cast(self.solve(&views.map(converted), labels, None, &mut observer)?)
    }

    /// The same from given `dictionaries` and `codes`.
    pub fn run_from<'a, 'd, 'c, T: Real>(
        &self,
        views: [impl Into<Input<'a, T>>; 2],
        labels: [&[usize]; 2],
        dictionaries: [impl Into<Input<'d, T>>; 2],
        codes: [impl Into<Input<'c, T>>; 2],
        mut observer: impl Observer,
    ) -> Result<Run<[Embedding<T>; 2]>, Error> {
        let start = (dictionaries.map(converted), codes.map(converted));
        cast(self.solve(&views.map(converted), labels, Some(start), &mut observer)?)
    }

    fn solve(
        &self,
        samples: &[Matrix; 2],
        labels: [&[usize]; 2],
        start: Option<Start>,
        observer: &mut dyn Observer,
    ) -> Result<Run<[Embedding; 2]>, Error> {
        let _span = tracing::info_span!("gcdl").entered();
        check_views(samples, self.atoms)?;
        check::non_negative("the coupling's weight", self.weight)?;
        check::positive("the ridge", self.ridge)?;
        check::non_negative("the rivals' weight", self.repulsion)?;
        let members = common_classes(samples, labels)?;
        let (dictionaries, codes) = start.map_or_else(|| self.start(samples, &members), Ok)?;
        let views = View::pair(samples, dictionaries, codes)?;
        let mut solver = Solver { settings: self, views, members, maps: Default::default() };
        let report = Stopping::iterate_exactly(self.rounds, &mut solver, observer)?;
        Ok(Run::new(View::embeddings(solver.views, solver.maps, self.coder), report))
    }

    /// One dictionary, learned from pairs within each class. If a sample is left without a partner,
    /// each view is coded by itself.
    fn start(&self, samples: &[Matrix; 2], members: &[Vec<Vec<usize>>; 2]) -> Result<Start, Error> {
        let classes = members[0].iter().zip(&members[1]);
        let (first, second): (Vec<usize>, Vec<usize>) =
            classes.flat_map(|(a, b)| a.iter().copied().zip(b.iter().copied())).unzip();
        let paired = [&samples[0].select_columns(&first), &samples[1].select_columns(&second)];
        let online = Online { seed: self.seed, ..Online::new(self.atoms, self.coder) };
        let (dictionaries, shared) = joint_start(paired, online, self.start_batches)?;

        let all_paired = samples.iter().all(|view| view.ncols() == first.len());
        let codes = |view: usize, order: &[usize]| {
            if !all_paired {
                return Ok(self.coder.code(&dictionaries[view], &samples[view])?.to_dense());
            }
            let mut codes = shared.clone();
            for (&at, code) in order.iter().zip(shared.column_iter()) {
                codes.set_column(at, &code);
            }
            Ok::<_, Error>(codes)
        };
        let codes = [codes(0, &first)?, codes(1, &second)?];
        Ok((dictionaries, codes))
    }
}

/// Each view's dictionary, and each view's codes.
type Start = ([Matrix; 2], [Matrix; 2]);

/// For each view, the positions of the samples of each class that both views have.
fn common_classes(
    samples: &[Matrix; 2],
    labels: [&[usize]; 2],
) -> Result<[Vec<Vec<usize>>; 2], Error> {
    let mut classes: BTreeMap<usize, [Vec<usize>; 2]> = BTreeMap::new();
    for view in 0..2 {
        check::size("the number of labels", samples[view].ncols(), labels[view].len())?;
        labels[view]
            .iter()
            .enumerate()
            .for_each(|(at, &label)| classes.entry(label).or_default()[view].push(at));
    }
    classes.retain(|_, members| members.iter().all(|view| !view.is_empty()));
    if classes.len() < 2 {
        return Err(Error::TooFewClasses(classes.len()));
    }
    Ok([0, 1].map(|view| classes.values().map(|members| members[view].clone()).collect()))
}

struct Solver<'a> {
    settings: &'a Gcdl,
    views: [View<'a>; 2],
    members: [Vec<Vec<usize>>; 2],
    /// Each `T_i`.
    maps: [Matrix; 2],
}

impl Iteration for Solver<'_> {
    type Error = Error;

    /// The residual is the relative change in the codes.
    fn round(&mut self) -> Result<f64, Error> {
        let Gcdl { weight, coder, .. } = *self.settings;
        let clusters =
            [0, 1].map(|at| Clusters { codes: &self.views[at].codes, members: &self.members[at] });
        self.maps = cluster_cca::maps(clusters, self.settings)?;
        let (similarities, mut change) = ([self.similarity(0)?, self.similarity(1)?], 0.0f64);
        for (at, similarity) in similarities.iter().enumerate() {
            let (target, earlier) = (self.target(at), self.views[at].codes.clone());
            self.views[at].code_towards(&target, similarity, weight, coder)?;
            self.views[at].sweep()?;
            change = change.max((&self.views[at].codes - &earlier).norm() / earlier.norm());
        }
        Ok(change)
    }

    fn objective(&self) -> Result<f64, Error> {
        let Gcdl { weight, coder, .. } = *self.settings;
        let of_view = |(at, view): (usize, &View<'_>)| {
            let mismatch =
                (self.target(at) - product(&self.similarity(at)?, &view.codes)?).norm_squared();
            Ok((view.squared_residual()? + weight * mismatch) / 2.0
                + coder.weight * view.codes.lp_norm(1))
        };
        self.views.iter().enumerate().map(of_view).sum()
    }
}

impl Solver<'_> {
    /// `K_i`: a row for each class, and a column for each sample.
    fn target(&self, view: usize) -> Matrix {
        let mut target = Matrix::from_element(
            self.members[view].len(),
            self.views[view].codes.ncols(),
            DIFFERENT,
        );
        for (class, members) in self.members[view].iter().enumerate() {
            members.iter().for_each(|&at| target[(class, at)] = SAME);
        }
        target
    }

    /// `G_i`: from this view's codes to their products with the other view's class medians.
    fn similarity(&self, view: usize) -> Result<Matrix, Error> {
        let (codes, map) = (&self.views[1 - view].codes, &self.maps[1 - view]);
        let common = product(map, codes)?;
        let scales = common
            .column_iter()
            .map(|code| code.norm())
            .map(|norm| if norm > 0.0 { norm.recip() } else { 0.0 });
        let (unit, members) = (scale_columns(codes.clone(), scales), &self.members[1 - view]);
        let medians = Matrix::from_fn(unit.nrows(), members.len(), |atom, class| {
            median(members[class].iter().map(|&at| unit[(atom, at)]).collect())
        });
        product(transposed(&product(map, &medians)?), &self.maps[view])
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
