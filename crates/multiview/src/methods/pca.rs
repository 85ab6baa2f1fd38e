use subspace::Pca;

use super::{DIMS, unit_samples};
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
    learn: |train, _| {
        let summary = format!("{} pixels", train.size().pixels());
        Ok(Learned { stages: vec![Stage::UnitNorm], summary, ..Learned::default() })
    },
};

pub const PLAIN: Method = Method {
    name: "pca",
    title: "PCA",
    about: "principal components (eigenfaces)",
    needs: Needs::NOTHING,
    learn: |train, context| {
        let projection = Pca { dims: context.dims.unwrap_or(DIMS) }.fit(&unit_samples(train))?;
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
        let dims = context.dims.unwrap_or(DIMS.min(train.len().div_ceil(3)));
        Ok(Learned::projecting(&Pca { dims }.fit_whitened(&unit_samples(train))?, None))
    },
};
