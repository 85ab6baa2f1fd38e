use dict_learn::{Lasso, Online};
use lowrank_core::{Error, check, threads};
use lowrank_linalg::{polar, product, transposed, unit_columns};
use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::Cslrjsr;
use super::span::Span;

/// Where the iteration begins. The codes, the copies and the multipliers begin at zero.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Start {
    /// `P`, with a row for each entry of a sample.
    pub projection: DMatrix<f64>,
    /// Each view's `D_i`, with a row for each column of `P`, and equally many atoms.
    pub dictionaries: Vec<DMatrix<f64>>,
}

impl Start {
    /// A random projection, and dictionaries learned online from the projected views.
    pub(super) fn draw(span: &Span, settings: &Cslrjsr) -> Result<Self, Error> {
        let mut rng = ChaCha8Rng::seed_from_u64(settings.seed);
        let (directions, dims) = (span.basis.ncols(), span.dims(settings));
        let noise = DMatrix::from_fn(directions, dims, |_, _| rng.sample::<f64, _>(StandardNormal));
        let projection = polar(&noise)?;

        let atoms = settings.atoms.unwrap_or(dims.div_ceil(span.views.len().max(2)));
        let learner =
            Online { passes: 2, seed: rng.random(), ..Online::new(atoms, Lasso::new(0.15)) };
        let dictionaries = threads::map(&span.views, |view| {
            Ok(learner.fit(unit_columns(product(transposed(&projection), view)?))?.dictionary)
        });
        Ok(Self {
            dictionaries: dictionaries.into_iter().collect::<Result<_, Error>>()?,
            projection,
        })
    }

    /// Checks a caller's start, and expresses it in the span's coordinates.
    pub(super) fn within(self, span: &Span) -> Result<Self, Error> {
        let (features, dims) = self.projection.shape();
        check::data("the first projection", self.projection.as_view())?;
        check::size("the first projection's row count", span.basis.nrows(), features)?;
        check::size("the number of dictionaries", span.views.len(), self.dictionaries.len())?;
        for dictionary in &self.dictionaries {
            check::data("a first dictionary", dictionary.as_view())?;
            check::size("an atom's row count", dims, dictionary.nrows())?;
            check::size("the number of atoms", self.dictionaries[0].ncols(), dictionary.ncols())?;
        }
        Ok(Self { projection: product(transposed(&span.basis), &self.projection)?, ..self })
    }
}
