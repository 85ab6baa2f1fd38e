use faceio::ImageSet;
use lowrank_core::check;
use lowrank_linalg::{l1_norm, product_into, transposed};
use nalgebra::{DMatrix, DMatrixView};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::gallery::{Evidence, Gallery};
use super::sparse::{self, Atoms, Coding};
use crate::Error;

/// How strongly the halves that match best outweigh the others.
const SHARPNESS: f32 = 3.0;
/// The probes whose products with the gallery are held at once, on each thread.
const BLOCK: usize = 128;

/// How a probe's features give a score for each class.
///
/// A model file holds a matcher's position in this list, so a new one goes at the end.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Matcher {
    /// One less the Euclidean distance to the class's nearest image, where the mean distance to
    /// the whole gallery counts as 1.
    #[default]
    Nearest,
    /// The features are strips, each of two halves of the length given here. Each of the probe's
    /// halves finds its best cosine among that strip's halves in all of the class's images. The
    /// score is a soft maximum of those.
    Strips(Vec<usize>),
    /// SRC: one less the squared residual that the class's part of the probe's sparse code leaves.
    Sparse,
    /// SMBR: the same among the images of the probe's view. Probes that are ranked together are
    /// coded jointly.
    JointSparse,
    /// SRC or SMBR with other settings than the usual ones.
    Coded(Coding),
}

impl From<Coding> for Matcher {
    fn from(coding: Coding) -> Self {
        let mut usual = [Self::Sparse, Self::JointSparse].into_iter();
        usual.find(|usual| usual.coding() == Some(coding)).unwrap_or(Self::Coded(coding))
    }
}

impl Matcher {
    /// How it codes probes, if it does.
    pub(super) fn coding(&self) -> Option<Coding> {
        match self {
            Self::Sparse => Some(Coding::usual(Atoms::All)),
            Self::JointSparse => Some(Coding::usual(Atoms::OwnView)),
            Self::Coded(coding) => Some(*coding),
            Self::Nearest | Self::Strips(_) => None,
        }
    }

    pub(super) fn needs_views(&self) -> bool {
        self.coding().is_some_and(|coding| coding.atoms == Atoms::OwnView)
    }

    /// The most gallery images that it can search.
    pub(super) fn largest_gallery(&self) -> usize {
        self.coding().map_or(usize::MAX, |_| sparse::MOST_ATOMS)
    }

    /// For each probe, the evidence for each class. They may be of one subject, `together`.
    pub(super) fn weigh(
        &self,
        gallery: &Gallery,
        probes: &DMatrix<f32>,
        images: &ImageSet,
        together: bool,
    ) -> Result<Vec<Vec<Evidence>>, Error> {
        check::size("the number of features", gallery.features.nrows(), probes.nrows())?;
        match self {
            Self::Nearest => Ok(eval::map_distances(&gallery.features, probes, |_, squares| {
                let distances = Vec::from_iter(squares.iter().map(|square| square.sqrt()));
                let unit = (l1_norm(&distances) / distances.len() as f32).max(f32::MIN_POSITIVE);
                gallery.best_of_each_class(distances.iter().map(|distance| 1.0 - distance / unit))
            })?),
            Self::Sparse => Coding::usual(Atoms::All).weigh(gallery, probes, images, together),
            Self::JointSparse => {
                Coding::usual(Atoms::OwnView).weigh(gallery, probes, images, together)
            }
            Self::Coded(coding) => coding.weigh(gallery, probes, images, together),
            Self::Strips(halves) => {
                let block = |first: usize| {
                    by_strips(
                        gallery,
                        halves,
                        probes.columns(first, BLOCK.min(probes.ncols() - first)),
                    )
                };
                let blocks = (0..probes.ncols()).into_par_iter().step_by(BLOCK).map(block);
                Ok(blocks.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten().collect())
            }
        }
    }
}

fn by_strips(
    gallery: &Gallery,
    halves: &[usize],
    probes: DMatrixView<'_, f32>,
) -> Result<Vec<Vec<Evidence>>, Error> {
    let expected =
        halves.iter().fold(0usize, |sum, half| sum.saturating_add(half.saturating_mul(2)));
    check::size("the number of features", expected, probes.nrows())?;
    let zeros = |rows| DMatrix::<f32>::zeros(rows, probes.ncols());
    let [mut with_left, mut with_right, mut of_images] = [gallery.images.len(); 3].map(zeros);
    let (mut of_classes, mut first) = (zeros(gallery.classes.len()), 0);
    for &half in halves {
        for own in [first, first + half] {
            for (cosines, other) in [(&mut with_left, first), (&mut with_right, first + half)] {
                product_into(
                    cosines,
                    transposed(gallery.features.rows(other, half)),
                    probes.rows(own, half),
                )?;
            }
            with_left.zip_apply(&with_right, |left, right| *left = left.max(right));
            of_images += &with_left;
            for (mut sums, cosines) in of_classes.column_iter_mut().zip(with_left.column_iter()) {
                let best = gallery.best_of_each_class(cosines.as_slice().iter().copied());
                sums.iter_mut()
                    .zip(best)
                    .for_each(|(sum, best)| *sum += (SHARPNESS * best.score).exp());
            }
        }
        first += 2 * half;
    }
    let evidence =
        of_images.column_iter().zip(of_classes.column_iter()).map(|(of_images, sums)| {
            let likest = gallery.best_of_each_class(of_images.iter().copied());
            let score = |sum: f32| (sum / (2 * halves.len()) as f32).ln() / SHARPNESS;
            likest
                .into_iter()
                .zip(&sums)
                .map(|(likest, &sum)| Evidence { score: score(sum), ..likest })
                .collect()
        });
    Ok(evidence.collect())
}
