//! Joins each coder's settings to its fast solver and its careful one.

use std::collections::BTreeMap;

use lowrank_core::{Error, Real, check};
use nalgebra::DMatrixView;

use super::batches::{Method, code_all};
use super::careful;
use super::path::Path;
use super::pursuit::Pursuit;
use super::working_set::Sweeps;
use super::{Descent, Lasso, Omp};
use crate::compiled::compiled;
use crate::{Coder, Codes};

/// The dictionary, the samples and their mask.
type Data<'d, 's, 'm, T> = (DMatrixView<'d, T>, DMatrixView<'s, T>, Option<DMatrixView<'m, bool>>);

type Encode<Settings, T> = fn(Settings, Data<'_, '_, '_, T>) -> Result<Codes<T>, Error>;

impl<T: Real> Coder<T> for Omp {
    fn encode(
        &self,
        dictionary: DMatrixView<'_, T>,
        samples: DMatrixView<'_, T>,
        observed: Option<DMatrixView<'_, bool>>,
    ) -> Result<Codes<T>, Error> {
        compiled!(by_pursuit, Encode<Omp, T>)(*self, (dictionary, samples, observed))
    }

    fn group_size(&self) -> usize {
        self.group_size
    }
}

fn by_pursuit<T: Real>(omp: Omp, data: Data<'_, '_, '_, T>) -> Result<Codes<T>, Error> {
    check::count("the most atoms in a code", omp.max_atoms)?;
    check::non_negative("the error", omp.error)?;
    let method = Method {
        group_size: omp.group_size,
        fast: &|| Box::new(Pursuit::new(omp)),
        careful: &|problem| Some(careful::pursue(&omp, problem)),
    };
    code_all(method, data.0, data.1, data.2)
}

impl<T: Real> Coder<T> for Lasso {
    fn encode(
        &self,
        dictionary: DMatrixView<'_, T>,
        samples: DMatrixView<'_, T>,
        observed: Option<DMatrixView<'_, bool>>,
    ) -> Result<Codes<T>, Error> {
        compiled!(by_path, Encode<Lasso, T>)(*self, (dictionary, samples, observed))
    }

    fn penalty(&self, codes: &Codes<T>) -> f64 {
        self.with_norm(codes.0.values().iter().map(|value| value.as_f64().abs()).sum(), codes)
    }
}

fn by_path<T: Real>(lasso: Lasso, data: Data<'_, '_, '_, T>) -> Result<Codes<T>, Error> {
    lasso.check()?;
    let method = Method {
        group_size: 1,
        fast: &|| Box::new(Path::new(&lasso)),
        careful: &|problem| careful::search_signs(&lasso, problem),
    };
    code_all(method, data.0, data.1, data.2)
}

impl<T: Real> Coder<T> for Descent {
    fn encode(
        &self,
        dictionary: DMatrixView<'_, T>,
        samples: DMatrixView<'_, T>,
        observed: Option<DMatrixView<'_, bool>>,
    ) -> Result<Codes<T>, Error> {
        compiled!(by_descent, Encode<Descent, T>)(*self, (dictionary, samples, observed))
    }

    fn penalty(&self, codes: &Codes<T>) -> f64 {
        let mut norms = BTreeMap::new();
        for (atom, sample, value) in codes.0.triplet_iter() {
            let norm = norms.entry((sample / self.group_size.max(1), atom)).or_insert(0.0);
            *norm = value.as_f64().hypot(*norm);
        }
        self.problem.with_norm(norms.into_values().sum(), codes)
    }

    fn group_size(&self) -> usize {
        self.group_size
    }
}

fn by_descent<T: Real>(descent: Descent, data: Data<'_, '_, '_, T>) -> Result<Codes<T>, Error> {
    descent.problem.check()?;
    check::positive("the tolerance", descent.tolerance)?;
    let method = Method {
        group_size: descent.group_size,
        fast: &|| Box::new(Sweeps::new(descent)),
        careful: &|problem| match problem.samples.ncols() {
            1 => careful::search_signs(&descent.problem, problem),
            _ => careful::fit_row_norms(&descent, problem),
        },
    };
    code_all(method, data.0, data.1, data.2)
}
