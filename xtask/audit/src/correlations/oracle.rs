//! CCA by orthonormal bases (Björck and Golub, 1973), which squares nothing.

use testkit::plain::{Matrix, identity, svd};

use crate::gram_schmidt::{Span, add, columns, dot, norm, unit};

/// Centred features.
pub struct View(Vec<Vec<f64>>);

fn centred(feature: &[f64]) -> Vec<f64> {
    let mut rest = Vec::from_iter(feature.iter().map(|entry| entry - feature[0]));
    let mean = rest.iter().sum::<f64>() / rest.len() as f64;
    rest.iter_mut().for_each(|entry| *entry -= mean);
    rest
}

pub fn pearson(a: &[f64], b: &[f64]) -> f64 {
    dot(&unit(&centred(a)), &unit(&centred(b)))
}

impl View {
    pub fn new(samples: &Matrix) -> Self {
        Self(columns(&samples.transpose()).iter().map(|feature| centred(feature)).collect())
    }

    /// The features that vary, at unit norm. Without `standardise`, all of them as they are.
    pub fn scaled(&self, standardise: bool) -> Self {
        let varying = self.0.iter().filter(|feature| norm(feature) > 0.0);
        Self(if standardise {
            varying.map(|feature| unit(feature)).collect()
        } else {
            self.0.clone()
        })
    }

    /// What the `covariates` leave of each feature.
    pub fn without(&self, covariates: &Self) -> Self {
        let mut rest = self.0.clone();
        for direction in covariates.whitened(0.0) {
            for feature in &mut rest {
                let along = dot(feature, &direction);
                add(feature, -along, &direction);
            }
        }
        Self(rest)
    }

    pub fn scores(&self, weights: &[f64]) -> Vec<f64> {
        let mut scores = vec![0.0; self.0[0].len()];
        self.0.iter().zip(weights).for_each(|(feature, &weight)| add(&mut scores, weight, feature));
        scores
    }

    /// The whitened features. A ridge is one more sample for each feature, which the other views
    /// have as zero.
    fn whitened(&self, ridge: f64) -> Vec<Vec<f64>> {
        let root = norm(&self.0.concat()) * (ridge / self.0.len() as f64).sqrt();
        let mut span = Span::default();
        for (at, feature) in self.0.iter().enumerate() {
            let extra = (0..self.0.len()).map(|own| if own == at { root } else { 0.0 });
            span.push(&Vec::from_iter(feature.iter().copied().chain(extra)));
        }
        span.0.iter_mut().for_each(|direction| direction.truncate(self.0[0].len()));
        span.0
    }

    /// Features whose inner products are those of a Gaussian kernel of width 1.
    pub fn gaussian_features(&self) -> Self {
        let (samples, spread) = (self.0[0].len(), norm(&self.0.concat()));
        let kernel = Matrix::from_fn(samples, samples, |a, b| {
            let distance: f64 = self.0.iter().map(|own| ((own[a] - own[b]) / spread).powi(2)).sum();
            (-distance * samples as f64 / 2.0).exp()
        });
        let (_, values, vectors) = svd(&kernel);
        Self::new(&(Matrix::from_diagonal(&values.map(f64::sqrt)) * vectors.transpose()))
    }
}

/// The objectives of as many components as the smallest view has, largest first.
pub fn objectives(views: &[View], ridge: f64) -> Vec<f64> {
    of_whitened(views.iter().map(|view| view.whitened(ridge)).collect())
}

/// The same for a ridge that is a share of each view's total variance.
pub fn of_total_ridge(views: &[View], ridge: f64) -> Vec<f64> {
    of_whitened(views.iter().map(|view| view.whitened(ridge * view.0.len() as f64)).collect())
}

fn of_whitened(views: Vec<Vec<Vec<f64>>>) -> Vec<f64> {
    if let [x, y] = &views[..] {
        return svd(&Matrix::from_fn(x.len(), y.len(), |i, j| dot(&x[i], &y[j]))).1.data.into();
    }
    let all = Vec::from_iter(
        views.iter().enumerate().flat_map(|(at, own)| own.iter().map(move |it| (at, it))),
    );
    let cross =
        |i: usize, j: usize| if all[i].0 == all[j].0 { 0.0 } else { dot(all[i].1, all[j].1) };
    // With the identity, no eigenvalue is negative, so they are the singular values.
    let values = svd(&(Matrix::from_fn(all.len(), all.len(), cross) + identity(all.len()))).1;
    let count = views.iter().map(Vec::len).min().unwrap_or(0);
    values.iter().take(count).map(|value| (value - 1.0) / (views.len() - 1) as f64).collect()
}

/// The largest share by which a pair of sparse weights exceeds a bound, or falls short of the best
/// weights for the other side.
pub fn sparse_violation(views: &[View], weights: &[Matrix; 2], bound: f64) -> f64 {
    let root = (views[0].0[0].len() as f64 - 1.0).sqrt();
    let of_side = |own: usize| {
        let (features, other) = (&views[own].0, views[1 - own].scores(weights[1 - own].as_slice()));
        let gradient = Vec::from_iter(features.iter().map(|feature| dot(&unit(feature), &other)));
        let found = Vec::from_iter(
            features.iter().zip(&weights[own]).map(|(it, weight)| weight * norm(it) / root),
        );
        // By duality, each level bounds the best value from above, and the least bound is exact.
        let upper = |level: f64| {
            bound * level
                + norm(&Vec::from_iter(gradient.iter().map(|g| (g.abs() - level).max(0.0))))
        };
        let (mut low, mut high) = (0.0, norm(&gradient));
        for _ in 0..200 {
            let third = (high - low) / 3.0;
            if upper(low + third) < upper(high - third) { high -= third } else { low += third }
        }
        let l1_norm: f64 = found.iter().map(|weight| weight.abs()).sum();
        [1.0 - dot(&gradient, &found) / upper(low), norm(&found) - 1.0, l1_norm / bound - 1.0]
    };
    [0, 1]
        .into_iter()
        .flat_map(of_side)
        .map(|it| if it.is_nan() { f64::INFINITY } else { it })
        .fold(0.0, f64::max)
}
