//! Products against nalgebra's own.

use lowrank_linalg::{
    add_product, column_mean, frobenius_norm, gram, lower_triangle, product, product_into,
    transposed, unit_columns,
};
use nalgebra::DMatrix;
use proptest::prelude::*;
use testkit::{assert_close, gaussian, seeded};

proptest! {
    #![proptest_config(seeded!(48))]

    #[test]
    fn transposed_and_strided_factors(m in 0..40usize, k in 0..40usize, n in 0..40usize, seed: u64) {
        let (a, b) = (gaussian::<f64>(k + 3, m + 1, seed), gaussian::<f64>(k, n, !seed));
        let window = a.view((2, 1), (k, m));
        let expected = window.transpose() * &b;
        let mut out = DMatrix::from_element(m, n, f64::NAN);
        product_into(&mut out, transposed(window), &b).unwrap();
        assert_close(&out, &expected, 1e-13);
        add_product(&mut out, -3.0, transposed(window), &b).unwrap();
        assert_close(&out, &(expected * -2.0), 1e-13);
    }

    #[test]
    fn gram_in_single_precision(rows in 0..60usize, columns in 0..60usize, seed: u64) {
        let a = gaussian::<f32>(rows, columns, seed);
        assert_close(&gram(&a), &(a.transpose() * &a), 1e-5);
        assert_close(&gram(transposed(&a)), &(&a * a.transpose()), 1e-5);
    }
}

#[test]
fn products_cut_into_panels_are_whole() {
    for threads in [2, 3, 7] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let lower = gaussian::<f64>(301, 301, 1).lower_triangle();
            let (a, tall) = (gaussian::<f64>(301, 411, 2), gaussian::<f64>(9001, 61, 3));
            let triangle = lower_triangle(&lower);
            assert_close(&product(triangle, &a).unwrap(), &(&lower * &a), 1e-13);
            let flipped = product(transposed(&a), transposed(triangle)).unwrap();
            assert_close(&flipped, &(&lower * &a).transpose(), 1e-13);
            assert_close(&product(&lower, &a).unwrap(), &(&lower * &a), 1e-13);
            assert_close(&gram(&a), &(a.transpose() * &a), 1e-13);
            assert_close(&gram(&tall), &(tall.transpose() * &tall), 1e-13);
        });
    }
}

#[test]
fn shapes_that_do_not_fit_are_an_error() {
    let a = DMatrix::<f64>::zeros(3, 4);
    assert!(product(&a, &a).unwrap_err().to_string().contains("must be 4, but is 3"));
}

#[test]
fn norms_survive_extreme_scales() {
    for scale in [1e-300, 1.0, 1e300] {
        let matrix = DMatrix::from_column_slice(2, 2, &[3.0, 4.0, 0.0, 0.0]);
        assert!((frobenius_norm(&(&matrix * scale)) / scale - 5.0f64).abs() < 1e-14);
        assert_close(&unit_columns(&matrix * scale), &(matrix / 5.0), 1e-15);
    }
}

#[test]
fn the_mean_of_a_constant_row_is_exact() {
    assert_eq!(column_mean(&DMatrix::from_element(1, 777, 0.1)).unwrap()[0], 0.1);
}
