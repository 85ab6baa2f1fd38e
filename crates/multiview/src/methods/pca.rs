use subspace::Pca;

use super::{PCA, unit_samples};
use crate::settings::{Settings, Value};
use crate::{Learned, Memory, Method, Needs, Stage};

pub const RAW: Method = Method {
    name: "raw",
    title: "Raw pixels",
    about: "the nearest image, with each at unit norm",
    needs: Needs {
        takes_dims: false,
        memory: Memory { copies: 0, squares: 0, features: None, ..Memory::PCA },
        ..Needs::NOTHING
    },
    learn: |train, context| {
        let values = if context.vectors.is_some() { "values" } else { "pixels" };
        let summary = format!("{} {values}", train.size().pixels());
        Ok(Learned { stages: vec![Stage::UnitNorm], summary, ..Learned::default() })
    },
};

pub const PLAIN: Method = Method {
    name: "pca",
    title: "PCA",
    about: "principal components (eigenfaces)",
    needs: Needs { settings: Settings(|| Box::new(PCA)), ..Needs::NOTHING },
    learn: |train, context| {
        let projection = context.tune(PCA)?.fit(&unit_samples(train))?;
        Ok(Learned::projecting(&projection, None))
    },
};

pub const WHITENED: Method = Method {
    name: "wpca",
    title: "Whitened PCA",
    about: "principal components, each at unit variance",
    needs: Needs::NOTHING,
    learn: |train, context| {
        // At full rank, whitening puts all training images equally far apart.
        let dims = context.dims.unwrap_or(PCA.dims.min(train.len().div_ceil(3)));
        let projection = Pca { dims }.fit_whitened(&unit_samples(train))?;
        Ok(Learned {
            settled: vec![("dims", Value::Count(dims))],
            ..Learned::projecting(&projection, None)
        })
    },
};
