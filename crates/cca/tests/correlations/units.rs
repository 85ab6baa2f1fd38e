//! Standardising, in every form.

use cca::{Cca, Form, KernelCca, Moments, RidgeSearch, SparseCca, Study};
use testkit::plain::Matrix;
use testkit::{assert_close, gaussian};

use crate::modes::row;
use crate::resampling::related;

/// Each form's objectives, and the search's scores.
fn answers([x, y]: &[Matrix; 2], standardise: bool) -> Vec<Matrix> {
    let ridged = Cca { components: Some(2), ridge: 0.3, standardise };
    let forms: [Form; 3] = [
        ridged.into(),
        SparseCca { standardise, ..SparseCca::new(1, [1.5; 2]) }.into(),
        KernelCca { standardise, ..KernelCca::new(2) }.into(),
    ];
    let study = Study::new([x, y]).unwrap();
    let mut all = forms.map(|form| row(form.fit(&study).unwrap().model().objectives())).to_vec();
    all.extend([
        row(ridged.fit_moments(&Moments::of([x, y]).unwrap()).unwrap().objectives()),
        row(ridged.fit_views([x, y, &gaussian(3, x.ncols(), 9)]).unwrap().objectives()),
        row(&RidgeSearch { standardise, ..RidgeSearch::new(1) }.fit(x, y).unwrap().scores),
    ]);
    all
}

#[test]
fn no_form_depends_on_a_features_unit_unless_it_is_told_to() {
    for features in [5, 60] {
        let views = related([features, 4], 40, 1.0, 0);
        let mut other = views.clone();
        other[0].row_mut(1).scale_mut(1e3);
        other[1].row_mut(3).scale_mut(1e-2);
        for (a, b) in answers(&views, false).iter().zip(answers(&other, false)) {
            assert!((a - b).amax() > 1e-3);
        }
        // Nor does a constant feature dilute the ridge.
        other[0] = other[0].clone().insert_row(0, 7.0);
        for (a, b) in answers(&views, true).iter().zip(answers(&other, true)) {
            assert_close(a, &b, 1e-6);
        }
    }
}

#[test]
fn the_search_scores_wide_views_as_fits_of_its_folds_do() {
    // Repeating each feature twelve times makes a view wide, and divides its ridge by twelve.
    let views = related([4, 3], 30, 1.0, 0);
    let wide =
        views.each_ref().map(|it| Matrix::from_fn(it.nrows() * 12, 30, |i, j| it[(i / 12, j)]));
    for standardise in [true, false] {
        let search = |ridge: f64, [x, y]: &[Matrix; 2]| {
            let settings = RidgeSearch { ridges: vec![ridge], standardise, ..RidgeSearch::new(1) };
            row(&settings.fit(x, y).unwrap().scores)
        };
        assert_close(&search(0.5, &views), &search(6.0, &wide), 1e-7);
    }
}
