//! Partial CCA.

use cca::{Cca, CrossValidation, Error, Form, Input, KernelCca, Study};
use testkit::plain::Matrix;
use testkit::{assert_close, gaussian};

use crate::modes::row;
use crate::resampling::{RIDGED, rates, related};

/// Adds a strong effect of the `covariates` to each view.
fn confounded(views: [Matrix; 2], covariates: Matrix) -> Study<'static, f64> {
    let views = views.map(|view| {
        gaussian::<f64>(view.nrows(), covariates.nrows(), 5) * &covariates * 5.0 + view
    });
    Study::new(views).unwrap().with_covariates(covariates).unwrap()
}

/// By Gram-Schmidt.
fn residuals(view: &Matrix, covariates: &Matrix) -> Matrix {
    let count = covariates.nrows() + 1;
    let mut rows = Matrix::from_fn(count + view.nrows(), view.ncols(), |row, at| match row {
        0 => 1.0,
        _ if row < count => covariates[(row - 1, at)],
        _ => view[(row - count, at)],
    });
    for at in 0..count {
        let unit = rows.row(at).normalize();
        rows -= &rows * unit.transpose() * unit;
    }
    rows.remove_rows(0, count)
}

#[test]
fn it_is_the_cca_of_the_residuals_with_fewer_degrees_of_freedom() {
    let ([x, y], z) = (related([4, 1], 30, 0.7, 0), gaussian::<f64>(3, 30, 9));
    // A constant covariate and a repeated one take no freedom.
    let mut padded = z.clone().insert_rows(3, 2, 4.0);
    padded.set_row(4, &(z.row(0) * 1e6));
    let study = Study::new([&x, &y]).unwrap().with_covariates(&padded).unwrap();
    let rest = Study::new([residuals(&x, &z), residuals(&y, &z)]).unwrap();
    let ridged = Cca { components: None, ..RIDGED };
    for form in [Cca::default().into(), ridged.into(), Form::from(KernelCca::new(1))] {
        let (fit, expected) = (form.fit(&study).unwrap(), form.fit(&rest).unwrap());
        assert_close(&row(fit.model().correlations()), &row(expected.model().correlations()), 1e-8);
        assert_close(&row(&fit.score(&study).unwrap()), &row(fit.model().correlations()), 1e-8);
        let one = fit.transform(0, x.columns(7, 1), Some(padded.columns(7, 1).into())).unwrap();
        let all = fit.transform(0, &x, Some(Input::from(&padded))).unwrap();
        assert!((one[0] - all[7]).abs() < 1e-8 && fit.transform(0, &x, None).is_err());
    }
    // It is the F test of four more terms in a regression that has a constant and three others.
    let plain = Form::from(Cca::default()).fit(&study).unwrap();
    assert_eq!(plain.model().significance().unwrap()[0].freedom, [4.0, 22.0]);
}

#[test]
fn a_feature_that_the_covariates_explain_gets_no_weight() {
    let ([x, y], z) = (related([4, 3], 30, 0.7, 0), gaussian::<f64>(1, 30, 9));
    let mut padded = x.clone().insert_row(4, 0.0);
    padded.set_row(4, &(z.row(0) * 0.3).add_scalar(2.0));
    let fit = |x: &Matrix, z: &Matrix| {
        let study = Study::new([x, &y])?.with_covariates(z)?;
        Form::from(RIDGED).fit(&study).map(|fit| row(fit.model().correlations()))
    };
    assert_close(&fit(&padded, &z).unwrap(), &fit(&x, &z).unwrap(), 1e-10);
    assert_close(
        &fit(&x, &Matrix::repeat(1, 30, 2.0)).unwrap(),
        &row(RIDGED.fit(&x, &y).unwrap().correlations()),
        1e-10,
    );
    assert_eq!(fit(&x, &y), Err(Error::NoVariance(1)));
    assert!(fit(&x, &gaussian(29, 30, 0)).unwrap_err().to_string().contains("covariates' rank"));
    assert!(fit(&x, &gaussian(1, 29, 0)).is_err());
}

#[test]
fn shared_covariates_neither_raise_the_rejections_nor_leak_into_held_out_samples() {
    // Shuffling plain residuals rejects nearly all of these. The second noise is skewed.
    for shape in [|noise| noise, f64::exp] {
        let noise = |seed| {
            let views = related([8, 8], 30, 0.0, seed).map(|view| view.map(shape));
            confounded(views, gaussian(10, 30, !seed))
        };
        let (rejected, held_out) = rates(&RIDGED.into(), 200, noise);
        assert!(
            (0.015..=0.09).contains(&rejected) && held_out.abs() < 0.06,
            "{rejected}, {held_out}"
        );
    }
    let signal = |seed| confounded(related([3, 3], 60, 1.0, seed), gaussian(3, 60, !seed));
    let (rejected, held_out) = rates(&RIDGED.into(), 20, signal);
    assert!(rejected >= 0.9 && held_out > 0.6, "{rejected}, {held_out}");
}

#[test]
fn a_category_that_a_fold_has_not_seen_does_not_count_as_a_relation() {
    // Six samples each have a category of their own.
    let categories = Matrix::from_fn(6, 200, |row, at| 20.0 * f64::from(row == at));
    let study = confounded(related([1, 1], 200, 0.0, 0), categories);
    let held_out = CrossValidation::for_samples(200).correlations(Cca::default(), &study).unwrap();
    assert!(held_out[0].abs() < 0.25, "{held_out:?}");
}
