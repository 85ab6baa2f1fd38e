use lowrank_core::{Input, Real, check};
use lowrank_linalg::{centred, leading_svd, product, scale_columns, transposed, unit_columns};

use crate::classes::Classes;
use crate::pca::principal_axes;
use crate::{Error, Projection};

/// Directions that separate the classes less than this are dropped.
const WEAKEST: f64 = 1e-3;

/// Linear discriminant analysis: the unit directions `w` with `Sb w = l St w`, largest `l` first.
/// There is at most one fewer than the classes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Lda {
    /// The most principal directions to search in. It never takes more than the samples less the
    /// classes, as Fisherfaces does, since beyond that the within-class scatter is singular.
    pub principal: Option<usize>,
}

impl Lda {
    /// Fits samples that are columns, with a class number for each.
    pub fn fit<'a, T: Real>(
        &self,
        samples: impl Into<Input<'a, T>>,
        labels: &[usize],
    ) -> Result<Projection<T>, Error> {
        let samples = samples.into();
        let samples = samples.view();
        check::not_empty("the samples", samples)?;
        check::count("the number of principal directions", self.principal.unwrap_or(1))?;
        let classes = Classes::new(labels, samples.ncols())?.several_with_repeats()?;
        let room = samples.ncols() - classes.count();
        let (axes, values) = principal_axes(samples, self.principal.unwrap_or(room).min(room))?;
        let whitening = scale_columns(axes.basis, values.iter().map(|value| value.recip()));
        // Where the total scatter is the identity, the best directions span the class means.
        let roots = classes.sizes().iter().map(|&size| T::of(size as f64).sqrt());
        let means = scale_columns(centred(&classes.means(samples), &axes.mean)?, roots);
        let means = product(transposed(&whitening), &means)?;
        let between = leading_svd(&means, classes.count() - 1)?;
        let kept = between.values.iter().take_while(|&&value| value >= T::of(WEAKEST)).count();
        if kept == 0 {
            return Err(Error::SameMeans);
        }
        let basis = unit_columns(product(&whitening, between.left.columns(0, kept))?);
        Ok(Projection { mean: axes.mean, basis })
    }
}
