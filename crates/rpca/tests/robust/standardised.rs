//! Features with units of their own, and the list of gross errors.

use nalgebra::DMatrix;
use rpca::{Outliers, Pcp, StandardisedPcp, unobserved};
use testkit::{assert_close, gaussian, low_rank, sparse};

/// Each row gets another unit, of either sign, and a zero far from its values.
fn in_other_units(matrix: &DMatrix<f64>, offset: f64) -> DMatrix<f64> {
    matrix.map_with_location(|row, _, x| {
        (x + offset * row as f64) * (-10f64).powi(row as i32 % 9 - 4)
    })
}

#[test]
fn units_and_zeros_do_not_change_the_answer() {
    let noisy = low_rank::<f64>(9, 70, 2, 0)
        + gaussian::<f64>(9, 70, 1) * 0.2
        + sparse(9, 70, 0.03, 9.0, 2);
    let observed = DMatrix::from_fn(9, 70, |row, column| (row * 7 + column * 3) % 11 != 5);
    for outliers in [Outliers::Entries, Outliers::Columns, Outliers::None] {
        let settings = StandardisedPcp { pcp: Pcp { outliers, ..Pcp::default() } };
        let fit = |matrix: &DMatrix<f64>| {
            settings.run(matrix, Some(observed.as_view()), unobserved).unwrap().converged().unwrap()
        };
        let expected = in_other_units(&fit(&noisy).parts.low_rank, 100.0);
        let error = fit(&in_other_units(&noisy, 100.0)).parts.low_rank - expected;
        let units = in_other_units(&DMatrix::repeat(9, 70, 1.0), 0.0);
        assert!(error.component_div(&units).amax() < 1e-2, "{outliers:?}");
    }
}

#[test]
fn a_planted_matrix_and_its_errors_are_recovered_with_a_proof() {
    for rank in [0, 3] {
        let planted = gaussian::<f64>(40, rank, 0) * gaussian::<f64>(rank, 150, 1);
        let errors = sparse(40, 150, 0.04, 20.0, 2).map(|x| if x.abs() > 1.0 { x } else { 0.0 });
        let matrix = in_other_units(&(&planted + &errors), 3.0);
        let found = StandardisedPcp::default().fit(&matrix).unwrap();
        assert!(
            found.rank == rank && found.report.gap.is_some_and(|gap| (-1e-9..1e-3).contains(&gap))
        );
        assert_close(&found.parts.low_rank, &in_other_units(&planted, 3.0), 1e-6);
        let listed = found.parts.outlying_entries(&matrix).unwrap();
        assert!(listed.iter().all(|&place| errors[place] != 0.0));
        assert_eq!(listed.len(), errors.iter().filter(|&&error| error != 0.0).count());
    }
}

#[test]
fn noise_is_not_listed_among_the_gross_errors() {
    let mut matrix = low_rank::<f64>(30, 120, 2, 0) + gaussian::<f64>(30, 120, 1) * 0.1;
    (matrix[(4, 17)], matrix[(20, 90)]) = (matrix[(4, 17)] + 3.0, matrix[(20, 90)] - 30.0);
    let found = StandardisedPcp::default().fit(&matrix).unwrap().parts;
    let listed = found.outlying_entries(&matrix).unwrap();
    assert!(listed[..2] == [(20, 90), (4, 17)] && listed.len() < 6, "{listed:?}");
    assert!(found.outlying_entries(&matrix.transpose()).is_err());
}

#[test]
fn constant_rows_stay_and_single_precision_works() {
    let mut matrix = low_rank::<f32>(12, 40, 2, 0);
    matrix.row_mut(3).fill(7.5);
    matrix.row_mut(5).fill(0.0);
    for rank in [None, Some(3)] {
        let found =
            StandardisedPcp { pcp: Pcp { rank, ..Pcp::completion() } }.fit(&matrix).unwrap();
        assert_close(&found.parts.low_rank, &matrix, 1e-3);
    }
    let one = DMatrix::repeat(1, 1, 2.0);
    assert_eq!(StandardisedPcp::default().fit(&one).unwrap().parts.low_rank, one);
    assert!(StandardisedPcp::default().fit(&DMatrix::<f64>::zeros(0, 3)).is_err());
    assert!(StandardisedPcp::default().fit(&DMatrix::repeat(2, 2, f64::NAN)).is_err());
}
