//! Scores by how well each class's gallery images rebuild a probe, within its sparse code.

use std::collections::BTreeMap;

use dict_learn::{Coder, Lasso};
use faceio::ImageSet;
use lowrank_core::check;
use lowrank_linalg::add_scaled;
use nalgebra::{DMatrix, DMatrixView};

use super::gallery::{Evidence, Gallery};
use crate::{Error, Smbr};

/// The lasso needs the square of the gallery's size in memory.
pub(crate) const MOST_ATOMS: usize = 16_000;
const CODER: Lasso = Lasso::new(0.01);

/// Gallery images as atoms. `None` is an atom of zeros, which holds a place.
struct Dictionary {
    images: Vec<Option<usize>>,
    atoms: DMatrix<f64>,
}

/// SRC: each probe is coded in the whole gallery.
pub(super) fn in_gallery(
    gallery: &Gallery,
    probes: &DMatrix<f32>,
) -> Result<Vec<Vec<Evidence>>, Error> {
    Dictionary::new(gallery, (0..gallery.images.len()).map(Some).collect()).weigh(gallery, probes)
}

/// SMBR for probes that come alone: SRC within each probe's own view.
pub(super) fn in_own_view(
    gallery: &Gallery,
    probes: &DMatrix<f32>,
    images: &ImageSet,
) -> Result<Vec<Vec<Evidence>>, Error> {
    let (views, mut evidence) = (images.views(), vec![Vec::new(); probes.ncols()]);
    for (view, members) in views.names.iter().zip(views.members()) {
        let found =
            Dictionary::of_view(gallery, view)?.weigh(gallery, &probes.select_columns(&members))?;
        members.into_iter().zip(found).for_each(|(at, found)| evidence[at] = found);
    }
    Ok(evidence)
}

/// SMBR for probes of one subject.
pub(super) fn jointly(
    gallery: &Gallery,
    probes: &DMatrix<f32>,
    images: &ImageSet,
) -> Result<Vec<Vec<Evidence>>, Error> {
    let (views, probes) = (images.views(), probes.map(f64::from));
    let of_views = views.names.iter().map(|view| Dictionary::of_view(gallery, view));
    let of_views = of_views.collect::<Result<Vec<_>, _>>()?;
    let atoms: Vec<DMatrixView<'_, f64>> =
        views.ids.iter().map(|&view| of_views[view].atoms.as_view()).collect();
    let codes = Smbr::default().fit(&atoms, &probes)?.codes;
    let evidence = |(at, &view): (usize, &usize)| {
        of_views[view].evidence(gallery, probes.column(at).as_slice(), codes.column(at).as_slice())
    };
    Ok(views.ids.iter().enumerate().map(evidence).collect())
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

    fn weigh(&self, gallery: &Gallery, probes: &DMatrix<f32>) -> Result<Vec<Vec<Evidence>>, Error> {
        let atoms = self.images.len();
        check::parameter(
            "a sparse coder's gallery",
            atoms as f64,
            "at most 16000 images",
            atoms <= MOST_ATOMS,
        )?;
        free_memory::check(atoms * (atoms + probes.ncols()) * size_of::<f64>())?;
        let probes = probes.map(f64::from);
        let codes = CODER.code(&self.atoms, &probes)?.to_dense();
        let pairs = probes.column_iter().zip(codes.column_iter());
        Ok(pairs
            .map(|(probe, code)| self.evidence(gallery, probe.as_slice(), code.as_slice()))
            .collect())
    }

    /// One less the squared residual that each class's atoms leave of a probe of unit norm.
    fn evidence(&self, gallery: &Gallery, probe: &[f64], code: &[f64]) -> Vec<Evidence> {
        let score = |rest: &[f64]| 1.0 - lowrank_linalg::dot(rest, rest) as f32;
        let mut weights = vec![0.0; gallery.images.len()];
        let mut rests: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for ((image, atom), &weight) in self.images.iter().zip(self.atoms.column_iter()).zip(code) {
            if let (&Some(image), true) = (image, weight != 0.0) {
                let rest = rests.entry(gallery.images[image]).or_insert_with(|| probe.into());
                add_scaled(rest, -weight, atom.as_slice());
                weights[image] = weight as f32;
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
