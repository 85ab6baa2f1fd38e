//! Inputs on which a solver that watches only its constraint ends far from the answer.

use nalgebra::DMatrix;
use rpca::{Error, Pcp, Real, Stop, Stopping, Unfinished};
use testkit::plain::Matrix;
use testkit::{assert_close, gaussian, low_rank, relative_error, sparse, with_singular_values};

fn mask(side: usize, share: f64, seed: u64) -> DMatrix<bool> {
    sparse(side, side, share, 1.0, seed).map(|draw| draw != 0.0)
}

fn at_rank(rank: usize) -> Pcp {
    Pcp { rank: Some(rank), ..Pcp::completion() }
}

#[test]
fn a_tenth_of_the_entries_complete_a_matrix() {
    let planted = low_rank::<f64>(300, 300, 3, 3);
    let parts = Pcp::completion().fit_masked(&planted, &mask(300, 0.1, 7)).unwrap();
    assert_eq!(parts.rank(), 3);
    assert_close(parts.low_rank(), &planted, 1e-6);
}

#[test]
fn too_few_entries_give_no_more_than_the_planted_nuclear_norm() {
    let planted = with_singular_values(500, 500, &[1.1, 0.9], 0);
    let parts = Pcp::completion().fit_masked(&planted, &mask(500, 0.05, 1)).unwrap();
    assert!(parts.report().objective < 2.0 * 1.0001);
    assert_close(parts.low_rank(), &planted, 0.05);
}

#[test]
fn a_high_rank_is_recovered_under_many_errors() {
    let planted = low_rank::<f64>(200, 200, 20, 3);
    let parts = Pcp::default().fit(&(&planted + sparse(200, 200, 0.2, 10.0, 5))).unwrap();
    assert_eq!(parts.rank(), 20);
    assert_close(parts.low_rank(), &planted, 1e-6);
    assert!(parts.report().gap.unwrap() < 1e-3);
}

#[test]
fn one_huge_entry_changes_nothing_else() {
    fn check<T: Real>(fill: f64, tolerance: f64) {
        let planted = low_rank::<f64>(200, 200, 3, 0);
        let mut data = (&planted + sparse(200, 200, 0.05, 10.0, 1)).map(T::of);
        data[(17, 40)] = T::of(fill);
        let parts = Pcp::default().fit(&data).unwrap();
        assert_close(&parts.low_rank().map(T::as_f64), &planted, tolerance);
        assert!((parts.sparse()[(17, 40)].as_f64() / fill - 1.0).abs() < 1e-6);
    }
    [1e12, 1e20, 9.97e36].into_iter().for_each(|fill| check::<f64>(fill, 1e-6));
    [1e9, 9.97e36].into_iter().for_each(|fill| check::<f32>(fill, 1e-5));
}

#[test]
fn an_offset_does_not_hide_what_varies() {
    let planted = low_rank::<f64>(120, 100, 3, 0);
    let data = (&planted + sparse(120, 100, 0.05, 10.0, 1)).add_scalar(1e7);
    assert_close(&Pcp::default().fit(&data).unwrap().low_rank().add_scalar(-1e7), &planted, 1e-5);
}

#[test]
fn a_tall_video_keeps_its_weak_directions_in_single_precision() {
    let (pixels, frames) = (76_800, 60);
    let background = gaussian::<f64>(pixels, 1, 0).map(|entry| 100.0 + 20.0 * entry);
    let planted =
        background * Matrix::repeat(1, frames, 1.0) + low_rank::<f64>(pixels, frames, 2, 1) * 2.0;
    let data = (&planted + sparse(pixels, frames, 0.02, 100.0, 2)).cast::<f32>();
    let parts = Pcp::default().fit(&data).unwrap();
    let error =
        (parts.low_rank().clone().cast::<f64>() - planted).norm() / (data.len() as f64).sqrt();
    assert!(parts.rank() == 3 && error < 0.01, "rank {}, error {error}", parts.rank());
}

#[test]
fn a_known_rank_completes_few_entries_of_an_ill_conditioned_matrix() {
    for (side, share, condition, rank) in
        [(500, 0.1, 100.0, 5), (500, 0.1, 100.0, 3), (500, 0.05, 30.0, 3), (1000, 0.02, 1.0, 3)]
    {
        let values = [0.0, -0.5, -1.0].map(|power| f64::powf(condition, power));
        let planted = with_singular_values(side, side, &values, 0);
        let parts = at_rank(rank).fit_masked(&planted, &mask(side, share, 1)).unwrap();
        assert_eq!(parts.rank(), 3);
        assert_close(parts.low_rank(), &planted, 1e-6);
    }
}

#[test]
fn noisy_tables_are_completed_once_their_noise_is_declared() {
    for seed in 0..20 {
        let (planted, observed) = (low_rank::<f64>(80, 80, 3, seed), mask(80, 0.3, seed + 100));
        let data = &planted + gaussian::<f64>(80, 80, seed + 200) * 0.3;
        let parts = Pcp { noise: 0.3, ..at_rank(3) }.fit_masked(&data, &observed).unwrap();
        assert!(relative_error(parts.low_rank(), &planted) < relative_error(&data, &planted));
        assert!(matches!(
            at_rank(3).fit_masked(&data, &observed),
            Err(Error::Unfinished(Unfinished(report))) if report.stop == Stop::Stalled
        ));
    }
}

#[test]
fn no_growth_or_tolerance_buys_a_wrong_answer() {
    let planted = low_rank::<f64>(100, 100, 10, 3);
    let data = &planted + sparse(100, 100, 0.15, 10.0, 5);
    let usual = Pcp::default();
    let best = usual.fit(&data).unwrap().report().objective;
    let loose = Stopping { tolerance: 1e-2, ..usual.stopping };
    for settings in [Pcp { growth: Some(30.0), ..usual }, Pcp { stopping: loose, ..usual }] {
        let report = *settings.fit(&data).unwrap().report();
        let excess = 1.0 - best / report.objective;
        assert!(excess <= report.gap.unwrap() && excess < 1e-3, "{report:?}");
    }
}

#[test]
fn an_unfinished_run_reports_a_gap_that_covers_its_error() {
    let data = low_rank::<f64>(60, 50, 3, 0) + sparse(60, 50, 0.1, 10.0, 1);
    let best = Pcp::default().fit(&data).unwrap().report().objective;
    for max_rounds in [1, 3, 8] {
        let hasty = Pcp { stopping: Stopping { tolerance: 1e-7, max_rounds }, ..Pcp::default() };
        let Err(Error::Unfinished(Unfinished(report))) = hasty.fit(&data) else { panic!() };
        assert!((1.0 - best / report.objective..1.0).contains(&report.gap.unwrap()), "{report:?}");
    }
}
