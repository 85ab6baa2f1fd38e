//! Each direction must reach the eigenvalue that a textbook solver finds for its problem.

use lowrank_core::{Error, Real};
use subspace::{Lda, Lpp, Mvda, Pca, Wccn};
use testkit::kit::partner;
use testkit::plain::{Matrix, identity, svd};

use super::inputs::{CLASSES, HARDSHIPS, Hardship, Labelled};
use super::oracle::{
    centred, distance_from_orthonormal, largest, singular_values, whitening, widened,
};
use crate::sweep::{Sweep, Verdict, by_precision};

/// The directions that PCA and LPP keep, and the principal directions that LPP searches in.
const DIMS: usize = 3;
const PRINCIPAL: usize = 6;

type Judge<T> = fn(&Labelled<T>) -> Result<Verdict, Error>;

pub fn run<T: Real>(sweep: &mut Sweep) {
    let long = if sweep.is_quick { 20_000 } else { 1_000_000 };
    let mut cases = Vec::from_iter(HARDSHIPS.map(|hardship| ((6, 60), hardship)));
    for hardship in sweep.choices(&[Hardship::Offset], &[Hardship::Huge]) {
        cases.extend([((4, long), hardship), ((long, 9), hardship)]);
    }
    for ((features, count), hardship) in cases {
        let input = Labelled::<T>::draw((features, count), hardship, sweep.fresh_seed());
        // LPP compares all pairs of samples, and WCCN's answer has a square of the features.
        let judges: [(_, Judge<T>, _); 6] = [
            ("Pca", pca, true),
            ("Pca, whitened", whitened_pca, true),
            ("Lda", lda, true),
            ("Lpp", lpp, count < long),
            ("Wccn", wccn, features < long),
            ("Mvda", mvda, features < long),
        ];
        for (solver, judge, _) in judges.into_iter().filter(|judge| judge.2) {
            sweep.case::<T>(solver, &input.name, || judge(&input));
        }
    }
}

fn tolerance<T: Real>() -> f64 {
    by_precision::<T, _>(2e-3, 1e-6)
}

/// A value that was not `found` counts as 0.
fn same_values<T: Real>(found: &[f64], expected: &[f64]) -> Verdict {
    let error = |(at, value): (usize, &f64)| found.get(at).unwrap_or(&0.0) - value;
    let error = largest(expected.iter().enumerate().map(error)) / expected[0];
    Verdict::at_most("an eigenvalue's error", error, tolerance::<T>())
}

fn pca<T: Real>(input: &Labelled<T>) -> Result<Verdict, Error> {
    let found = Pca { dims: DIMS }.fit(&input.samples)?.cast::<f64>();
    let samples = centred(&input.exact);
    let scores = found.basis.transpose() * &samples;
    let norms = Vec::from_iter(scores.row_iter().map(|row| row.norm()));
    let shift = (found.mean / input.unit - input.exact.column_mean()).amax() / input.exact.amax();
    let skew = distance_from_orthonormal(&found.basis);
    Ok(same_values::<T>(&norms, &singular_values(&samples)[..DIMS])
        .and(Verdict::at_most("the distance from orthonormal", skew, tolerance::<T>()))
        .and(Verdict::at_most("the mean's error", shift, by_precision::<T, _>(1e-6, 1e-11))))
}

fn whitened_pca<T: Real>(input: &Labelled<T>) -> Result<Verdict, Error> {
    let basis = widened(&Pca { dims: DIMS }.fit_whitened(&input.samples)?.basis) * input.unit;
    let freedom = (input.labels.len() - 1) as f64;
    let skew =
        distance_from_orthonormal(&(centred(&input.exact).transpose() * basis / freedom.sqrt()));
    Ok(Verdict::at_most("the covariance's distance from I", skew, tolerance::<T>()))
}

/// Each class's sum over the root of its size. Of centred samples, `Sb` is its outer product.
fn between(samples: &Matrix, labels: &[usize]) -> Matrix {
    let (mut sums, mut sizes) = (Matrix::zeros(samples.nrows(), CLASSES), [0.0f64; CLASSES]);
    for (at, &class) in labels.iter().enumerate() {
        (0..samples.nrows()).for_each(|row| sums[(row, class)] += samples[(row, at)]);
        sizes[class] += 1.0;
    }
    sums.map_with_location(|_, class, sum| sum / sizes[class].sqrt())
}

fn discriminates<T: Real>(basis: &Matrix, samples: &Matrix, labels: &[usize]) -> Verdict {
    let white = whitening(samples, labels.len() - CLASSES) * samples;
    let scores = basis.transpose() * samples / basis.amax();
    let of_means = between(&scores, labels);
    let norm = |row: Matrix| (&row / row.amax()).norm() * row.amax();
    let ratio = |at| norm(of_means.rows(at, 1).into()) / norm(scores.rows(at, 1).into());
    let ratios = Vec::from_iter((0..scores.nrows()).map(ratio));
    same_values::<T>(&ratios, &singular_values(&between(&white, labels))[..CLASSES - 1])
}

fn lda<T: Real>(input: &Labelled<T>) -> Result<Verdict, Error> {
    let basis = widened(&Lda::default().fit(&input.samples, &input.labels)?.basis);
    Ok(discriminates::<T>(&basis, &centred(&input.exact), &input.labels))
}

/// The second view keeps its own units.
fn mvda<T: Real>(input: &Labelled<T>) -> Result<Verdict, Error> {
    let (second, labels) = (partner::<T>(&input.labels), input.labels.repeat(2));
    let found = Mvda::default().fit([&input.samples, &second], &labels)?;
    let (features, count) = input.exact.shape();
    let mut blocks = Matrix::zeros(features + second.nrows(), 2 * count);
    blocks.view_mut((0, 0), (features, count)).copy_from(&centred(&input.exact));
    blocks.view_mut((features, count), second.shape()).copy_from(&centred(&widened(&second)));
    let first = widened(&found[0].basis) * input.unit;
    let basis = testkit::plain::stacked(&first, &widened(&found[1].basis));
    Ok(discriminates::<T>(&basis, &blocks, &labels))
}

fn lpp<T: Real>(input: &Labelled<T>) -> Result<Verdict, Error> {
    const NEIGHBOURS: usize = 2;
    let settings = Lpp { dims: DIMS, principal: PRINCIPAL, neighbours: NEIGHBOURS };
    let basis = widened(&settings.fit(&input.samples)?.basis);
    let (exact, count) = (&input.exact, input.labels.len());
    let distances =
        Matrix::from_fn(count, count, |i, j| (exact.column(i) - exact.column(j)).norm());
    let nearer = |i, j| distances.row(i).iter().filter(|&&it| it < distances[(i, j)]).count();
    let width = distances.mean();
    let graph = distances.map_with_location(|i, j, distance| {
        let is_linked = i != j && nearer(i, j).min(nearer(j, i)) <= NEIGHBOURS;
        f64::from(is_linked) * (-(distance / width).powi(2) / 2.0).exp()
    });
    let (samples, degrees) = (centred(exact), graph.column_sum());
    let weighted = samples.map_with_location(|_, at, entry| entry * degrees[at].sqrt());
    let linked = |scores: Matrix| &scores * &graph * scores.transpose();
    // Adding I makes the eigenvalues positive, so that they are the singular values.
    let shifted = linked(whitening(&weighted, PRINCIPAL) * &samples) + identity(PRINCIPAL);
    let expected = svd(&shifted).1.map(|value| (value - 1.0).max(0.0));
    let (above, below) = (linked(basis.transpose() * samples), basis.transpose() * weighted);
    let quotient = |at| above[(at, at)] / below.row(at).norm_squared();
    let quotients = Vec::from_iter((0..basis.ncols()).map(quotient));
    Ok(same_values::<T>(&quotients, &expected.as_slice()[..DIMS]))
}

fn wccn<T: Real>(input: &Labelled<T>) -> Result<Verdict, Error> {
    const RIDGE: f64 = 0.1;
    let basis = widened(&Wccn { ridge: RIDGE }.fit(&input.samples, &input.labels)?.basis);
    let of_class = |class: usize| {
        let members = Vec::from_iter((class..input.labels.len()).step_by(CLASSES));
        let deviations = centred(&input.exact.select_columns(&members));
        &deviations * deviations.transpose()
    };
    let (within, one) = ((0..CLASSES).map(of_class).sum::<Matrix>(), identity(basis.nrows()));
    let metric = &within / within.diagonal().mean() + &one * RIDGE;
    let error = largest((basis.transpose() * metric * basis - one).iter().copied());
    Ok(Verdict::at_most("the whitened scatter's distance from I", error, tolerance::<T>()))
}
