//! Masks, noise, outlying columns and a known rank: alone, together, and on new samples.

use nalgebra::DMatrix;
use rpca::{Error, Outliers, Pcp};
use testkit::plain::{Matrix, soft, svt};
use testkit::{assert_close, fixture, gaussian, low_rank, matrix, relative_error, sparse};

/// Hides entries, and writes NaN in them to show that they are not read.
fn hide(matrix: &Matrix, share: f64) -> (Matrix, DMatrix<bool>) {
    let observed = sparse(matrix.nrows(), matrix.ncols(), share, 1.0, 77).map(|draw| draw == 0.0);
    (matrix.zip_map(&observed, |entry, seen| if seen { entry } else { f64::NAN }), observed)
}

#[test]
fn it_agrees_with_pyrpca() {
    let peers = &fixture("peers")["rpca"];
    let parts = Pcp::default().fit(&matrix(&peers["input"])).unwrap();
    assert_close(parts.low_rank(), &matrix(&peers["low rank"]), 1e-5);
}

#[test]
fn hidden_entries_are_filled_in_with_or_without_errors_and_the_rank() {
    for (rows, columns, scale) in [(150, 120, 1.0), (210, 400, 1e-9)] {
        let planted = low_rank::<f64>(rows, columns, 4, 0) * scale;
        let errors = sparse(rows, columns, 0.05, 30.0, 1) * scale;
        for rank in [None, Some(4)] {
            let (holed, observed) = hide(&planted, 0.6);
            let completed =
                Pcp { rank, ..Pcp::completion() }.fit_masked(&holed, &observed).unwrap();
            assert_close(completed.low_rank(), &planted, 1e-5);
            assert_eq!((completed.rank(), completed.sparse().amax()), (4, 0.0));

            let (holed, observed) = hide(&(&planted + &errors), 0.3);
            let parts = Pcp { rank, ..Pcp::default() }.fit_masked(&holed, &observed).unwrap();
            assert_close(parts.low_rank(), &planted, 1e-5);
            assert_close(parts.sparse(), &errors.component_mul(&observed.map(f64::from)), 1e-4);
        }
    }
}

#[test]
fn a_known_rank_copes_with_weak_directions_and_too_high_a_guess() {
    let planted = testkit::with_singular_values(300, 260, &[3000.0, 400.0, 30.0], 0);
    let data = &planted + sparse(300, 260, 0.1, 100.0, 1);
    for rank in [3, 6, 9999] {
        let parts = Pcp { rank: Some(rank), ..Pcp::default() }.fit(&data).unwrap();
        assert_close(parts.low_rank(), &planted, 1e-5);
    }
    let single = Pcp { rank: Some(3), ..Pcp::default() }.fit(&data.cast::<f32>()).unwrap();
    assert_close(single.low_rank(), &planted.cast(), 1e-3);
}

#[test]
fn the_noisy_answer_is_a_fixed_point_of_both_operators() {
    let data = low_rank::<f64>(60, 40, 2, 0)
        + sparse(60, 40, 0.05, 20.0, 1)
        + gaussian::<f64>(60, 40, 2) * 0.1;
    let (holed, observed) = hide(&data, 0.2);
    let parts = Pcp { noise: 0.1, ..Pcp::default() }.fit_masked(&holed, &observed).unwrap();
    let seen = observed.map(f64::from);
    let level = 0.1 * (60f64.sqrt() + 40f64.sqrt()) * seen.mean().sqrt();
    let noise = (data - parts.low_rank() - parts.sparse()).component_mul(&seen);
    assert_close(&svt(&(parts.low_rank() + &noise), level), parts.low_rank(), 1e-5);
    assert_close(
        &soft(&(parts.sparse() + noise), level / (60.0 * seen.mean()).sqrt()),
        parts.sparse(),
        1e-5,
    );
}

#[test]
fn a_mask_noise_and_new_samples_work_together() {
    let clean = low_rank::<f64>(200, 160, 3, 0);
    let data = &clean + sparse(200, 160, 0.05, 30.0, 1) + gaussian::<f64>(200, 160, 2) * 0.1;
    let (holed, observed) = hide(&data, 0.3);
    for rank in [None, Some(3)] {
        let settings = Pcp { noise: 0.1, rank, ..Pcp::default() };
        let model = settings.fit_masked(holed.columns(0, 140), observed.columns(0, 140)).unwrap();
        let batch =
            model.split_masked(holed.columns(140, 20), observed.columns(140, 20)).unwrap().low_rank;
        // The noise alone is 6% of the clean matrix.
        assert!(relative_error(&batch, &clean.columns(140, 20).into_owned()) < 0.045);
        let alone =
            model.split_masked(holed.columns(150, 1), observed.columns(150, 1)).unwrap().low_rank;
        assert_close(&alone, &batch.columns(10, 1).into_owned(), 1e-4);
    }
}

#[test]
fn outlying_columns_are_found_at_any_shape() {
    for (rows, columns) in [(200, 100), (40, 900)] {
        let mut data = low_rank::<f64>(rows, columns, 3, 0);
        data.columns_mut(10, 8).copy_from(&(gaussian::<f64>(rows, 8, 1) * 2.0));
        let parts = Pcp { outliers: Outliers::Columns, ..Pcp::default() }.fit(&data).unwrap();
        let flagged = (0..columns).filter(|&at| parts.sparse().column(at).norm() > 1e-3);
        assert_eq!((parts.rank(), Vec::from_iter(flagged)), (3, Vec::from_iter(10..18)));
    }
}

#[test]
fn a_mask_that_cannot_serve_is_refused() {
    let (mut data, mut observed) = (gaussian::<f64>(6, 5, 0), DMatrix::from_element(6, 5, true));
    let refusal =
        |data: &Matrix, mask: &DMatrix<bool>| Pcp::default().fit_masked(data, mask).unwrap_err();
    assert!(refusal(&data, &observed.transpose()).to_string().contains("must be 6x5, but is 5x6"));
    observed.row_mut(4).fill(false);
    assert_eq!(refusal(&data, &observed), Error::Unobserved(rpca::Place::Row(4)));
    data[(2, 3)] = f64::NAN;
    assert!(refusal(&data, &observed).to_string().contains("NaN at row 2, column 3"));
}
