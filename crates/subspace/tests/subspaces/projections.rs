//! Each projection against the equation that defines it.

use nalgebra::DMatrix;
use subspace::{Error, Lda, Lpp, Pca, Wccn, unobserved};
use testkit::{assert_close, assert_orthonormal, gaussian};

type Matrix = DMatrix<f64>;

fn labelled(features: usize, count: usize, classes: usize) -> (Matrix, Vec<usize>) {
    let labels: Vec<usize> = (0..count).map(|at| at % classes).collect();
    let centres = gaussian::<f64>(features, classes, 1).select_columns(&labels);
    (gaussian::<f64>(features, count, 0).add_scalar(3.0) + centres, labels)
}

/// `X (I - H) X'`, where `H` averages over the samples that share a label.
fn scatter(samples: &Matrix, labels: &[usize]) -> Matrix {
    let size = |label| labels.iter().filter(|&&other| other == label).count() as f64;
    let centring = Matrix::from_fn(labels.len(), labels.len(), |i, j| {
        f64::from(i == j) - f64::from(labels[i] == labels[j]) / size(labels[i])
    });
    samples * centring * samples.transpose()
}

/// The columns solve `A w = l B w`, in descending order of `l`.
#[track_caller]
fn assert_eigenvectors(a: &Matrix, b: &Matrix, basis: &Matrix) {
    let value = |at| {
        basis.column(at).dot(&(a * basis.column(at)))
            / basis.column(at).dot(&(b * basis.column(at)))
    };
    let values: Vec<f64> = (0..basis.ncols()).map(value).collect();
    assert!(values.is_sorted_by(|a, b| a >= b));
    assert_close(&(a * basis), &(b * basis * Matrix::from_diagonal(&values.into())), 1e-9);
}

#[test]
fn pca_diagonalises_the_scatter_when_tall_or_wide() {
    for (features, count) in [(8, 50), (50, 8)] {
        let (samples, _) = labelled(features, count, 3);
        let basis = Pca { dims: 20 }.fit(&samples).unwrap().basis;
        assert_eq!(basis.ncols(), features.min(count - 1));
        assert_orthonormal(&basis, 1e-10);
        let identity = Matrix::identity(features, features);
        assert_eigenvectors(&scatter(&samples, &vec![0; count]), &identity, &basis);
    }
}

#[test]
fn lda_solves_fishers_problem() {
    let (samples, labels) = labelled(9, 62, 4);
    let basis = Lda::default().fit(&samples, &labels).unwrap().basis;
    let total = scatter(&samples, &[0; 62]);
    assert_eq!(basis.ncols(), 3);
    assert_eigenvectors(&(&total - scatter(&samples, &labels)), &total, &basis);
}

#[test]
fn lda_has_fewer_directions_where_few_samples_repeat() {
    let (samples, labels) = labelled(30, 12, 10);
    assert_eq!(Lda::default().fit(&samples, &labels).unwrap().basis.ncols(), 2);
}

#[test]
fn lpp_solves_its_graphs_problem() {
    let (samples, _) = labelled(6, 40, 3);
    let found = Lpp::default().fit(&samples).unwrap();
    let distances = Matrix::from_fn(40, 40, |i, j| (samples.column(i) - samples.column(j)).norm());
    let is_near = |i, j| distances.row(i).iter().filter(|&&d| d < distances[(i, j)]).count() <= 5;
    let graph = Matrix::from_fn(40, 40, |i, j| {
        let heat = (-(distances[(i, j)] / distances.mean()).powi(2) / 2.0).exp();
        heat * f64::from(i != j && (is_near(i, j) || is_near(j, i)))
    });
    let centred = &samples - &found.mean * Matrix::from_element(1, 40, 1.0);
    let form = |middle: &Matrix| &centred * middle * centred.transpose();
    assert_eigenvectors(
        &form(&graph),
        &form(&Matrix::from_diagonal(&graph.column_sum())),
        &found.basis,
    );
}

#[test]
fn wccn_whitens_the_scatter_within_classes() {
    let (samples, labels) = labelled(12, 9, 3);
    let basis = Wccn { ridge: 0.5 }.fit(&samples, &labels).unwrap().basis;
    let (within, identity) = (scatter(&samples, &labels), Matrix::identity(12, 12));
    let metric = &within / within.diagonal().mean() + &identity * 0.5;
    assert_close(&(basis.transpose() * metric * basis), &identity, 1e-12);
}

#[test]
fn samples_that_show_nothing_are_refused() {
    let (alike, varied) = (Matrix::from_element(4, 6, 0.3), gaussian::<f64>(4, 6, 0));
    assert_eq!(Pca { dims: 2 }.fit(&alike), Err(Error::NoVariance(0)));
    assert_eq!(Lpp::default().fit(&alike), Err(Error::NoVariance(0)));
    assert_eq!(Lda::default().fit(&alike, &[0, 0, 0, 1, 1, 1]), Err(Error::NoVariance(0)));
    for labels in [&[7; 6][..], &[0, 1, 2, 3, 4, 5], &[0, 1]] {
        assert!(Lda::default().fit(&varied, labels).is_err());
    }
}

#[test]
fn whitened_pca_has_unit_covariance() {
    let (samples, _) = labelled(8, 50, 3);
    let features = Pca { dims: 5 }.fit_whitened(&samples).unwrap().transform(&samples).unwrap();
    assert_close(&(&features * features.transpose() / 49.0), &Matrix::identity(5, 5), 1e-10);
}

#[test]
fn mvda_brings_a_class_together_across_unrelated_views() {
    let (first, labels) = labelled(6, 90, 3);
    let second = gaussian::<f64>(9, 6, 5) * &first;
    let maps = subspace::Mvda::default().fit([&first, &second], &labels.repeat(2)).unwrap();
    let features = maps[0].transform(&first).unwrap();
    assert_eq!(features.nrows(), 2);
    assert_close(&maps[1].transform(&second).unwrap(), &features, 1e-8);
    let alone = Lda::default().fit(&first, &labels).unwrap().basis;
    assert_close(&testkit::plain::unit_columns(maps[0].basis.clone()).abs(), &alone.abs(), 1e-8);
}

#[test]
fn a_feature_in_tiny_units_still_separates_the_classes() {
    let (samples, labels) = labelled(5, 60, 3);
    let units = Matrix::from_diagonal(&vec![1e-6, 1e6, 1.0, 1e-3, 1e3].into());
    let usual = Lda::default().run(&samples, &labels, unobserved).unwrap();
    let uneven = Lda::default().run((units * samples).cast::<f32>(), &labels, unobserved).unwrap();
    assert!((uneven.report().objective / usual.report().objective - 1.0).abs() < 1e-4);
}

#[test]
fn long_sums_and_offsets_do_not_move_the_class_means() {
    let labels = [0, 1].repeat(100_000);
    let shift = |row, at: usize| [0.3, 0.1][row] * labels[at] as f64;
    let exact = gaussian::<f64>(2, labels.len(), 0)
        .map_with_location(|row, at, noise| f64::from((1e4 + noise + shift(row, at)) as f32));
    let found = Lda::default().fit(exact.clone().cast::<f32>(), &labels).unwrap().basis;
    let expected = Lda::default().fit(&exact, &labels).unwrap().basis;
    assert_close(&found.abs().cast(), &expected.abs(), 1e-4);
}

#[test]
fn wccn_gives_one_map_at_any_scale_and_none_for_copies() {
    let (samples, labels) = labelled(6, 30, 3);
    let fit = |samples: Matrix| Wccn { ridge: 0.1 }.fit(samples.cast::<f32>(), &labels).unwrap();
    for scale in [1e-30, 1e30] {
        assert_close(&fit(&samples * scale).basis, &fit(samples.clone()).basis, 1e-5);
    }
    assert_eq!(fit(samples.select_columns(&labels)).basis, DMatrix::identity(6, 6));
}

#[test]
fn mvda_names_the_view_that_does_not_vary() {
    let (samples, labels) = labelled(6, 30, 3);
    let views = [&samples, &Matrix::from_element(4, 30, 0.3)];
    assert_eq!(subspace::Mvda::default().fit(views, &labels.repeat(2)), Err(Error::NoVariance(1)));
}
