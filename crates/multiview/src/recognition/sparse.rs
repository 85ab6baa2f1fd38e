//! Scores by how well each class's gallery images rebuild a probe, within its sparse code.

use std::collections::BTreeMap;

use dict_learn::{Coder, Lasso};
use faceio::ImageSet;
use lowrank_core::{Stopping, check};
use lowrank_linalg::add_scaled;
use nalgebra::{DMatrix, DMatrixView};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::gallery::{Evidence, Gallery};
use crate::{Error, JointCodes, Smbr};

/// The lasso needs the square of the gallery's size in memory.
pub(crate) const MOST_ATOMS: usize = 16_000;

/// Which gallery images rebuild a probe.
///
/// A model file holds a choice's position in this list, so a new one goes at the end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Atoms {
    /// All of them, as in SRC.
    All,
    /// Those of the probe's view, as in SMBR. Probes that are ranked together are coded jointly.
    OwnView,
    /// Each sample's features are this many views, one after another, which are coded jointly.
    Stacked(usize),
}

/// How a probe is coded. A model file holds these fields in this order.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Coding {
    /// What it is coded in.
    pub atoms: Atoms,
    /// The weight of the code's l1 norm, or of the l2,1 norm of joint codes.
    pub weight: f64,
    /// As in [`Smbr`].
    pub error_weight: Option<f64>,
    /// That of [`Smbr`], which runs for joint codes or with errors. The lasso is exact.
    pub tolerance: f64,
    /// The most rounds of [`Smbr`].
    pub max_rounds: usize,
}

/// Gallery images as atoms. `None` is an atom of zeros, which holds a place.
struct Dictionary {
    images: Vec<Option<usize>>,
    atoms: DMatrix<f64>,
}

impl Coding {
    /// What [`Matcher::Sparse`](super::Matcher::Sparse) and its joint form stand for. Model files
    /// rely on these values.
    pub fn usual(atoms: Atoms) -> Self {
        Self { atoms, weight: 0.01, error_weight: None, tolerance: 1e-6, max_rounds: 5000 }
    }

    pub(super) fn weigh(
        &self,
        gallery: &Gallery,
        probes: &DMatrix<f32>,
        images: &ImageSet,
        together: bool,
    ) -> Result<Vec<Vec<Evidence>>, Error> {
        let whole = || Dictionary::new(gallery, (0..gallery.images.len()).map(Some).collect());
        match self.atoms {
            Atoms::All => self.each(&whole(), 1, gallery, probes),
            Atoms::Stacked(views) => self.each(&whole(), views, gallery, probes),
            Atoms::OwnView if together && probes.ncols() > 1 => self.fused(gallery, probes, images),
            Atoms::OwnView => {
                let (views, mut evidence) = (images.views(), vec![Vec::new(); probes.ncols()]);
                for (view, members) in views.names.iter().zip(views.members()) {
                    let own = Dictionary::of_view(gallery, view)?;
                    let found = self.each(&own, 1, gallery, &probes.select_columns(&members))?;
                    members.into_iter().zip(found).for_each(|(at, found)| evidence[at] = found);
                }
                Ok(evidence)
            }
        }
    }

    fn smbr(&self) -> Smbr {
        let &Self { weight, error_weight, tolerance, max_rounds, .. } = self;
        Smbr { joint_weight: weight, error_weight, stopping: Stopping { tolerance, max_rounds } }
    }

    /// Codes each probe by itself. Its features are this many `views`, one after another.
    fn each(
        &self,
        dictionary: &Dictionary,
        views: usize,
        gallery: &Gallery,
        probes: &DMatrix<f32>,
    ) -> Result<Vec<Vec<Evidence>>, Error> {
        let atoms = dictionary.images.len();
        let fits = atoms <= MOST_ATOMS;
        check::parameter("a sparse coder's gallery", atoms as f64, "at most 16000 images", fits)?;
        free_memory::check(atoms * (atoms + probes.ncols()) * size_of::<f64>())?;
        let probes = probes.map(f64::from);
        if views == 1 && self.error_weight.is_none() {
            let codes = Lasso::new(self.weight).code(&dictionary.atoms, &probes)?.to_dense();
            let evidence = |at| {
                dictionary.evidence(gallery, probes.column(at).as_slice(), codes.columns(at, 1))
            };
            return Ok((0..probes.ncols()).map(evidence).collect());
        }
        let length = probes.nrows().checked_div(views).unwrap_or(0);
        check::size("the number of features", length * views, probes.nrows())?;
        let parts = Vec::from_iter((0..views).map(|at| dictionary.atoms.rows(at * length, length)));
        let evidence = |probe: &[f64]| {
            let observed = DMatrix::from_column_slice(length, views, probe);
            let JointCodes { codes, errors } = self.smbr().fit(&parts, &observed)?;
            Ok(dictionary.evidence(gallery, (observed - errors).as_slice(), codes.as_view()))
        };
        probes.as_slice().par_chunks_exact(probes.nrows()).map(evidence).collect()
    }

    /// Codes probes of one subject jointly, each in its own view.
    fn fused(
        &self,
        gallery: &Gallery,
        probes: &DMatrix<f32>,
        images: &ImageSet,
    ) -> Result<Vec<Vec<Evidence>>, Error> {
        let (views, probes) = (images.views(), probes.map(f64::from));
        let of_views = views.names.iter().map(|view| Dictionary::of_view(gallery, view));
        let of_views = of_views.collect::<Result<Vec<_>, _>>()?;
        let atoms: Vec<DMatrixView<'_, f64>> =
            views.ids.iter().map(|&view| of_views[view].atoms.as_view()).collect();
        let JointCodes { codes, errors } = self.smbr().fit(&atoms, &probes)?;
        let cleaned = probes - errors;
        let evidence = |(at, &view): (usize, &usize)| {
            of_views[view].evidence(gallery, cleaned.column(at).as_slice(), codes.columns(at, 1))
        };
        Ok(views.ids.iter().enumerate().map(evidence).collect())
    }
}

impl Dictionary {
    fn new(gallery: &Gallery, images: Vec<Option<usize>>) -> Self {
        let entry =
            |row, atom: usize| images[atom].map_or(0.0, |at| gallery.features[(row, at)].into());
        Self { atoms: DMatrix::from_fn(gallery.features.nrows(), images.len(), entry), images }
    }

    /// One view's images. The k-th image of a class has the same place in every view.
    fn of_view(gallery: &Gallery, name: &str) -> Result<Self, Error> {
        let view = Error::find_view(&gallery.view_names, name)?;
        let (mut counts, mut places) = (BTreeMap::new(), BTreeMap::new());
        for (image, (&class, &own)) in gallery.images.iter().zip(&gallery.views).enumerate() {
            let count = counts.entry((class, own)).or_insert(0);
            let place = places.entry((class, *count)).or_insert(None);
            *place = place.or((own == view).then_some(image));
            *count += 1;
        }
        Ok(Self::new(gallery, places.into_values().collect()))
    }

    /// One less the squared residual that each class's atoms leave of a probe of unit norm.
    /// `codes` has a column for each view in the probe, and the residual is their mean.
    fn evidence(
        &self,
        gallery: &Gallery,
        probe: &[f64],
        codes: DMatrixView<'_, f64>,
    ) -> Vec<Evidence> {
        let (views, length) = (codes.ncols(), probe.len() / codes.ncols());
        let score = |rest: &[f64]| 1.0 - lowrank_linalg::dot(rest, rest) as f32 / views as f32;
        let mut weights = vec![0.0; gallery.images.len()];
        let mut rests: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for (view, code) in codes.column_iter().enumerate() {
            let rows = view * length..(view + 1) * length;
            for ((image, atom), &weight) in
                self.images.iter().zip(self.atoms.column_iter()).zip(&code)
            {
                if let (&Some(image), true) = (image, weight != 0.0) {
                    let rest = rests.entry(gallery.images[image]).or_insert_with(|| probe.into());
                    add_scaled(&mut rest[rows.clone()], -weight, &atom.as_slice()[rows.clone()]);
                    weights[image] += weight as f32;
                }
            }
        }
        let (unexplained, heaviest) =
            (score(probe), gallery.best_of_each_class(weights.into_iter()));
        let of_class = |(class, heaviest)| Evidence {
            score: rests.get(&class).map_or(unexplained, |rest| score(rest)),
            ..heaviest
        };
        heaviest.into_iter().enumerate().map(of_class).collect()
    }
}
