//! The operators in `f32`, on long sides and at the ends of the range.

use lowrank_prox::*;
use nalgebra::DMatrix;
use testkit::plain;
use testkit::{assert_close, assert_orthonormal, gaussian};

#[test]
fn the_nuclear_norm_of_a_very_tall_matrix_counts_every_value() {
    let matrix = gaussian::<f32>(530_000, 4, 0);
    let exact = matrix.clone().cast::<f64>();
    let expected = plain::svd(&(exact.transpose() * exact)).1.map(f64::sqrt).sum();
    let found = Nuclear::new(1.0).unwrap().value(&matrix).unwrap();
    assert!((f64::from(found) / expected - 1.0).abs() < 1e-5, "{found} for {expected}");
}

#[test]
fn an_offset_leaves_the_small_singular_values_right() {
    let matrix = gaussian::<f32>(10_000, 20, 0).add_scalar(100.0);
    let exact = matrix.clone().cast::<f64>();
    let (_, squares, right) = plain::svd(&(exact.transpose() * &exact));
    let with_values = |map: fn(f64) -> f64| {
        let factors = squares.map(|square| map(square.sqrt()) / square.sqrt());
        &exact * (&right * DMatrix::from_diagonal(&factors) * right.transpose())
    };
    assert_close(&MaxRank(20).prox(&matrix, 1.0).unwrap(), &matrix, 3e-6);
    let shrunk = Nuclear::new(50.0).unwrap().prox(&matrix, 1.0).unwrap();
    assert_close(&shrunk.cast(), &with_values(|value| value - 50.0), 3e-6);
    let basis = Stiefel.prox(&matrix, 1.0).unwrap().cast();
    assert_orthonormal(&basis, 3e-6);
    assert_close(&basis, &with_values(|_| 1.0), 1e-4);
}

#[test]
fn thresholds_hold_where_their_squares_leave_the_range() {
    type WithStep = (Box<dyn Prox<f32>>, f32);
    let operators = |unit: f32| -> Result<[WithStep; 5], Error> {
        Ok([
            (Box::new(L0Norm::new(unit)?), unit),
            (Box::new(Rank::new(8.0 * unit)?), unit),
            (Box::new(Scad::new(0.5 * unit, 3.7)?), 4.0),
            (Box::new(Mcp::new(0.5 * unit, 3.0)?), 4.0),
            (Box::new(L2Ball::new(unit)?), 1.0),
        ])
    };
    let matrix = gaussian::<f32>(12, 9, 0);
    for unit in [2f32.powi(-100), 2f32.powi(100)] {
        let pairs = operators(unit).unwrap().into_iter().zip(operators(1.0).unwrap());
        for ((scaled, step), (plain, plain_step)) in pairs {
            let found = scaled.prox(&matrix * unit, step).unwrap() / unit;
            assert_close(&found, &plain.prox(&matrix, plain_step).unwrap(), 1e-5);
        }
    }
    let onto_a_speck = L2Ball::new(1e-30).unwrap().prox(&matrix * 1e30, 1.0).unwrap() * 1e30;
    assert_close(&onto_a_speck.cast(), &plain::unit_columns(matrix.cast()), 1e-6);
}

#[test]
fn long_sums_keep_their_digits() {
    let zigzag = DMatrix::from_fn(1_000_001, 1, |at, _| if at % 2 == 0 { 0.0 } else { 0.1f32 });
    let variation = TotalVariation::new(1.0).unwrap().value(&zigzag).unwrap();
    let rows = GroupNorm::new(2.0, Groups::Rows).unwrap().value(&zigzag).unwrap();
    assert!((variation - 1e5).abs() < 0.1 && (rows - 1e5).abs() < 0.1, "{variation}, {rows}");
}

#[test]
fn a_simplex_keeps_its_total_among_many_small_entries_and_a_large_one() {
    let mut entries = gaussian::<f32>(200_000, 1, 0) * 1e-3;
    entries[7] = 1e4;
    let projected = Simplex::new(10_050.0).unwrap().prox(&entries, 1.0).unwrap().cast::<f64>();
    assert!((projected.sum() - 10_050.0).abs() < 0.05, "{}", projected.sum());
}

#[test]
fn a_far_centre_does_not_make_a_projection_infeasible() {
    let centre = gaussian::<f32>(40, 1, 0) * 1e5;
    let near = Translated::new(&centre, Bounds::new(-0.3, 0.3).unwrap()).unwrap();
    assert_eq!(near.value(near.prox(&centre * 2.0, 1.0).unwrap()), Ok(0.0));
    assert_eq!(near.value(centre.add_scalar(1.0)), Ok(f32::INFINITY));
}

#[test]
fn a_step_that_a_combinator_would_lose_is_refused() {
    let (tiny, l1) = (gaussian::<f32>(3, 1, 0) * 1e-30, L1Norm::new(1e30).unwrap());
    assert!(Scaled::new(1e-30, l1).unwrap().prox(&tiny, 1e-30).is_err());
    assert!(Conjugate(l1).prox(&tiny, 1e30).is_err());
}
