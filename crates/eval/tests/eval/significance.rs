//! Intervals and tests. The expected values are SciPy's, unless a formula is given.

use eval::{Interval, Splits, holm};

/// The first `right` of `probes` are right.
fn verdicts(right: usize, probes: usize) -> Vec<bool> {
    (0..probes).map(|at| at < right).collect()
}

#[track_caller]
fn assert_spans(found: Interval, low: f64, high: f64) {
    assert!((found.low - low).abs() < 1e-5 && (found.high - high).abs() < 1e-5, "{found:?}");
}

#[test]
fn one_split_gives_wilsons_interval() {
    assert_spans(Splits::Fixed.interval(&[verdicts(81, 263)]).unwrap(), 25.528852, 36.620958);
    let perfect = Splits::Random { train: 500 }.interval(&[verdicts(20, 20)]).unwrap();
    assert_spans(perfect, 83.887484, 100.0);
}

#[test]
fn one_split_gives_mcnemars_exact_test() {
    // 794 probes are right in both, 150 in the first alone and 86 in the second alone.
    let second = (0..1600).map(|at| at < 794 || (944..1030).contains(&at)).collect();
    let found = Splits::Fixed.compare(&[verdicts(944, 1600)], &[second]).unwrap();
    assert!((found.p_value / 3.715_936e-5 - 1.0).abs() < 1e-6);
    assert_eq!(found.difference, 4.0);
    // (64 ± 1.959964 sqrt(237 - 64^2 / 1602)) / 1602
    assert_spans(found.interval, 2.121_719, 5.868_294);
    let same = [verdicts(5, 9)];
    assert_eq!(Splits::Fixed.compare(&same, &same).unwrap().p_value, 1.0);
}

#[test]
fn overlapping_splits_are_corrected() {
    let [first, second] = [[900, 800, 950, 850, 880], [850, 810, 860, 800, 790]]
        .map(|splits| splits.map(|right| verdicts(right, 1000)));
    let random = Splits::Random { train: 4000 };
    assert_spans(Splits::Fixed.interval(&first).unwrap(), 80.653337, 94.546663);
    assert_spans(random.interval(&first).unwrap(), 77.180005, 98.019995);
    let few_train = Splits::Random { train: 250 };
    assert_spans(few_train.interval(&first).unwrap(), 77.180005, 98.019995);
    let found = random.compare(&second, &first).unwrap();
    assert_spans(found.interval, -13.033962, 2.233962);
    assert!((found.p_value - 0.121_003_92).abs() < 1e-7);
    assert!((Splits::Fixed.compare(&first, &second).unwrap().p_value - 0.042_139_14).abs() < 1e-7);
}

#[test]
fn repeating_one_result_adds_no_certainty() {
    let of = |splits| {
        let [first, second] = [18, 16].map(|right| vec![verdicts(right, 20); splits]);
        (Splits::Fixed.interval(&first).unwrap(), Splits::Fixed.compare(&first, &second).unwrap())
    };
    assert_eq!(of(50), of(1));
    assert!((of(50).1.p_value - 0.5).abs() < 1e-12);
}

#[test]
fn unpaired_verdicts_are_refused() {
    assert!(Splits::Fixed.interval(&[]).is_err());
    assert!(Splits::Fixed.compare(&[verdicts(1, 2)], &[verdicts(1, 3)]).is_err());
    assert!(Splits::Fixed.compare(&[verdicts(1, 2)], &[]).is_err());
}

#[test]
fn holms_adjustment_keeps_the_order() {
    assert_eq!(holm(&[0.25, 0.03125, 0.1875, 0.75]), [0.5625, 0.125, 0.5625, 0.75]);
}
