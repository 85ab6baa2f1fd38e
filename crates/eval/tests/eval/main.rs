//! Splits, noise, the nearest neighbour and the metrics.

mod significance;

use eval::{Error, Pick, SaltAndPepper, Spread, accuracy, nearest};
use testkit::gaussian;

fn groups() -> Vec<Vec<usize>> {
    vec![(0..20).collect(), (20..40).collect(), vec![40]]
}

#[test]
fn a_random_split_is_a_seeded_partition_drawn_afresh_in_each_group() {
    let split = Pick::Random(5).split(&groups(), 3).unwrap();
    let mut all = [split.train.clone(), split.test.clone()].concat();
    all.sort_unstable();
    assert_eq!(all, (0..41).collect::<Vec<_>>());
    assert_eq!(split.train.len(), 11);
    assert!((0..5).any(|at| split.train[at] + 20 != split.train[at + 5]));
    assert_eq!(split, Pick::Random(5).split(&groups(), 3).unwrap());
    assert_ne!(split, Pick::Random(5).split(&groups(), 4).unwrap());
}

#[test]
fn the_first_images_train() {
    let pick: Pick = "first:2".parse().unwrap();
    assert_eq!(pick.split(&groups(), 9).unwrap().train, [0, 1, 20, 21, 40]);
    assert_eq!(Pick::First(20).split(&groups(), 0), Err(Error::NothingToTest(20)));
    assert!("first:0".parse::<Pick>().is_err());
}

#[test]
fn the_nearest_neighbour_survives_a_large_offset_in_single_precision() {
    let [gallery, probes] =
        [(50, 1), (700, 2)].map(|(count, seed)| gaussian::<f32>(6, count, seed).add_scalar(3e3));
    for (probe, found) in probes.column_iter().zip(nearest(&gallery, &probes).unwrap()) {
        let distance = |at: usize| (gallery.column(at) - probe).norm();
        assert!((0..50).all(|other| distance(found) <= distance(other) + 1e-5));
    }
}

#[test]
fn noise_has_its_density_and_is_half_white() {
    let mut pixels = vec![0.5; 100_000];
    SaltAndPepper { density: 0.15 }.apply([pixels.as_mut_slice()], 0).unwrap();
    for level in [0.0, 1.0] {
        assert!(pixels.iter().filter(|&&pixel| pixel == level).count().abs_diff(7500) < 300);
    }
    assert!(SaltAndPepper { density: 1.5 }.apply([], 0).is_err());
}

#[test]
fn metrics() {
    assert_eq!(accuracy([true, false, true, true]), 75.0);
    assert_eq!(Spread::of([1.0, 2.0, 3.0]).to_string(), "2.00 ± 1.00");
    assert_eq!(Spread::of([4.0]).to_string(), "4.00");
}

#[test]
fn folds_test_each_sample_once_and_keep_every_group() {
    let groups = [vec![0, 1, 2, 3, 4, 5], vec![6], vec![7, 8]];
    let tested: Vec<_> = eval::folds(&groups, 3).into_iter().map(|fold| fold.test).collect();
    assert_eq!(tested, [vec![0, 1, 7], vec![2, 3, 8], vec![4, 5]]);
    assert!(eval::folds(&[vec![0], vec![1]], 5).is_empty());
}

#[test]
fn a_block_covers_its_share() {
    let mut image = vec![-1.0; 20 * 30];
    eval::Occlusion { area: 0.25 }.apply([image.as_mut_slice()], 30, 0).unwrap();
    let covered = image.chunks(30).map(|row| row.iter().filter(|&&pixel| pixel >= 0.0).count());
    assert_eq!(covered.filter(|&count| count > 0).collect::<Vec<_>>(), [15; 10]);
}

#[test]
fn the_nearest_neighbour_is_the_same_at_any_scale_and_beside_a_huge_sample() {
    let [gallery, probes] =
        [(50, 1), (300, 2)].map(|(count, seed)| gaussian::<f32>(6, count, seed));
    let expected = nearest(&gallery, &probes).unwrap();
    for scale in [1e-30, 1e30] {
        assert_eq!(nearest(&gallery * scale, &probes * scale).unwrap(), expected);
        let squares = eval::map_distances(&gallery * scale, &probes * scale, |_, all| all[0]);
        assert!(matches!(squares, Err(Error::OutOfRange(_))));
    }
    for huge in [1e7, 1e30] {
        assert_eq!(nearest(gallery.clone().insert_column(50, huge), &probes).unwrap(), expected);
    }
}
