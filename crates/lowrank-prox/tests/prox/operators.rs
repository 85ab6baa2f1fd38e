//! One harness for every operator, and each operator against its peer.

use lowrank_prox::*;
use nalgebra::DMatrix;
use proptest::prelude::*;
use testkit::plain::Matrix;
use testkit::{assert_close, fixture, gaussian, low_rank, matrix, seeded};

/// What holds for any operator: its answer costs no more than any other point that we can think of.
#[track_caller]
fn check_any(penalty: &dyn Prox<f64>, input: &Matrix, step: f64, seed: u64) -> Matrix {
    let penalty = &penalty;
    let ((rows, columns), found) = (input.shape(), penalty.prox(input, step).unwrap());
    let cost = |point: &Matrix| {
        step * penalty.value(point).unwrap() + (point - input).norm_squared() / 2.0
    };
    let least = cost(&found);
    assert!(least.is_finite(), "its own answer is infeasible");
    let noise = gaussian::<f64>(rows, columns, seed);
    let nearby = [1e-3, 0.1, 3.0].map(|size| penalty.prox(&(input + &noise * size), step).unwrap());
    let plain = [input.clone(), &found * 0.99, &found * 1.01, &found * 0.0, &found + &noise * 1e-3];
    for other in nearby.iter().chain(&plain) {
        assert!(least <= cost(other) + 1e-9 * (1.0 + least.abs()), "{least} > {}", cost(other));
    }

    let mut taken = found.clone();
    penalty.apply_complement(input.as_view(), step, taken.as_view_mut()).unwrap();
    assert!((input - &found - taken).norm() <= 1e-12 * (input.norm() + found.norm()));

    let mut frame = DMatrix::from_element(rows + 2, columns, f64::NAN);
    penalty.prox_into(input, step, frame.rows_mut(1, rows)).unwrap();
    assert_close(&frame.rows(1, rows).into_owned(), &found, 1e-12);
    let refusal = penalty.prox(frame.rows(2, rows), step).unwrap_err().to_string();
    assert!(refusal.contains(&format!("NaN at row {}, column 0", rows - 1)), "{refusal}");
    assert!(penalty.prox_into(input, step, &mut frame).is_err());
    assert!(penalty.prox(input, -1.0).is_err() && penalty.value(&frame).is_err());
    found
}

/// A convex one also expands no distance. Where it has a conjugate, that meets Fenchel's equality
/// at the part removed, which is Moreau's identity.
#[track_caller]
fn check_convex(penalty: &dyn Prox<f64>, input: &Matrix, step: f64, seed: u64) -> Matrix {
    let found = check_any(penalty, input, step, seed);
    let penalty = &penalty;
    let other = gaussian(input.nrows(), input.ncols(), !seed);
    let moved = penalty.prox(&other, step).unwrap() - &found;
    assert!(moved.norm_squared() <= moved.dot(&(&other - input)) + 1e-8, "it is not firm");
    let slope = (input - &found) / step;
    if let Some(Dual { scale, value }) = penalty.dual(slope.as_view()).unwrap() {
        let gap = penalty.value(&found).unwrap() + value - slope.dot(&found);
        assert!(
            scale > 1.0 - 1e-7 && gap.abs() < 1e-7 * (1.0 + input.norm_squared() / step),
            "{scale} {gap}"
        );
    }
    found
}

#[track_caller]
fn check_norm(norm: &dyn Prox<f64>, input: &Matrix, step: f64, seed: u64) {
    let found = check_convex(norm, input, step, seed);
    for scale in [1e-200, 1e200] {
        let scaled = (&norm).prox(&(input * scale), step * scale).unwrap() / scale;
        assert!((scaled - &found).norm() <= 1e-9 * input.norm(), "it depends on the units");
    }
}

/// A projection leaves its own answer alone, and so any point inside a convex set.
#[track_caller]
fn check_projection(set: &dyn Prox<f64>, found: &Matrix) {
    let set = &set;
    assert!((set.prox(found, 1.0).unwrap() - found).norm() <= 1e-9 * (1.0 + found.norm()));
    assert_eq!(set.value(set.prox(&(found.map(f64::cos) * 1e5), 1.0).unwrap()), Ok(0.0));
}

fn check_all(input: &Matrix, step: f64, seed: u64) -> Result<(), Error> {
    let (rows, columns) = input.shape();
    macro_rules! each {
        ($check:ident: $($penalty:expr),+) => { $($check(&$penalty, input, step, seed);)+ };
    }
    macro_rules! sets {
        ($check:ident: $($set:expr),+) => { $(check_projection(&$set, &$check(&$set, input, step, seed));)+ };
    }
    let l1 = L1Norm::new(1.5)?;
    let sets = Groups::Sets(vec![(0..rows).step_by(2).collect(), (1..rows).step_by(2).collect()]);
    each!(check_norm: l1, L2Norm::new(1.5)?, LInfNorm::new(1.5)?, TotalVariation::new(1.5)?, Nuclear::new(1.5)?);
    each!(check_norm: GroupNorm::new(1.5, Groups::Rows)?, GroupNorm::new(1.5, Groups::Columns)?);
    each!(check_norm: SparseGroupNorm { entries: l1, groups: GroupNorm::new(0.5, sets.clone())? });
    each!(check_norm: GroupNorm::new(1.5, sets)?, WeightedL1::new(gaussian::<f64>(rows, columns, 1).abs())?);
    each!(check_norm: Scaled::new(0.3, l1)?, OnSingularValues(LInfNorm::new(1.5)?));
    each!(check_norm: SeparableSum::default().then(1, l1).then(rows - 1, Nuclear::new(0.5)?));
    each!(check_convex: ElasticNet::new(0.5, 2.0)?, Huber::new(0.7)?, OnSingularValues(Huber::new(0.7)?));
    each!(check_convex: Translated::new(gaussian(rows, columns, 2), l1)?, Conjugate(Huber::new(0.7)?));
    each!(check_any: L0Norm::new(0.4)?, Scad::new(0.6, 3.7)?, Mcp::new(0.6, 3.0)?, Rank::new(0.8)?);
    each!(check_any: WeightedNuclear::new(vec![0.0, 0.5, 2.0])?, OnSingularValues(Mcp::new(1.0, 3.0)?));
    sets!(check_convex: Bounds::new(-0.5, 2.0)?, Bounds::non_negative(), Simplex::new(2.0)?);
    sets!(check_convex: L1Ball::new(3.0)?, L2Ball::new(3.0)?, NuclearBall::new(9.0)?);
    sets!(check_any: MaxRank(2));
    check_projection(&Stiefel, &Stiefel.prox(input, step)?);
    let (design, targets) = (gaussian(7, rows, 3), gaussian(7, columns, 4));
    each!(check_convex: LeastSquares::new(&design, &targets)?);
    let square = input.view((0, 0), (rows.min(columns), rows.min(columns))).into_owned();
    check_projection(&PsdCone, &check_convex(&PsdCone, &square, step, seed));
    check_any(&Stiefel, &gaussian(rows, columns, !seed), step, seed);
    Ok(())
}

proptest! {
    #![proptest_config(seeded!(64))]

    #[test]
    fn every_operator_passes_the_harness(
        m in 1..24usize, n in 1..24usize, rank in 0..30usize, step in 0.01..6.0, seed: u64,
    ) {
        check_all(&low_rank(m, n, rank, seed), step, seed).unwrap();
    }

    #[test]
    fn scalar_operators_beat_every_point_of_a_grid(x in -8.0..8.0f64, step in 0.01..6.0f64) {
        fn check(penalty: impl Entrywise<Real = f64>, x: f64, step: f64) {
            let cost = |z: f64| step * penalty.penalty(z) + (z - x).powi(2) / 2.0;
            let least = cost(penalty.shrink(x, step));
            assert!((-800..=800).all(|at| least <= cost(f64::from(at) / 100.0) + 1e-12));
        }
        check(L0Norm::new(1.0).unwrap(), x, step);
        check(Scad::new(1.0, 3.7).unwrap(), x, step);
        check(Mcp::new(1.0, 3.0).unwrap(), x, step);
        check(Huber::new(1.0).unwrap(), x, step);
    }
}

#[test]
fn each_operator_agrees_with_its_peer_in_both_precisions() {
    fn check<T: Real>(tolerance: f64) -> Result<(), Error> {
        let (peers, of) = (&fixture("peers")["prox"], T::of);
        let input = matrix(&peers["input"]).map(of);
        macro_rules! agree {
            ($($name:literal: $penalty:expr),+) => {$(
                let error = ($penalty.prox(&input, of(0.7))?.map(T::as_f64) - matrix(&peers[$name])).amax();
                assert!(error < tolerance, "{}: {error}", $name);
            )+};
        }
        let (weight, pairs) = (of(1.5), Groups::Sets(vec![vec![0, 1], vec![2, 3], vec![4, 5]]));
        let rows = GroupNorm::new(weight, Groups::Rows)?;
        agree!(
            "l0": L0Norm::new(weight)?,
            "l1": L1Norm::new(weight)?,
            "elastic net": ElasticNet::new(weight, of(0.4))?,
            "l2": L2Norm::new(weight)?,
            "linf": LInfNorm::new(weight)?,
            "rows": rows,
            "sparse rows": SparseGroupNorm { entries: L1Norm::new(of(0.4))?, groups: rows },
            "sets": GroupNorm::new(weight, pairs)?,
            "total variation": TotalVariation::new(weight)?,
            "weighted l1": WeightedL1::new(DMatrix::from_fn(6, 4, |i, j| of((4 * i + j) as f64 / 10.0)))?,
            "scad": Scad::new(of(1.0), of(3.7))?,
            "bounds": Bounds::new(of(-1.0), of(2.0))?,
            "huber": Huber::new(of(0.5))?,
            "l2 ball": L2Ball::new(of(4.0))?,
            "simplex": Simplex::new(of(2.0))?,
            "l1 ball": L1Ball::new(of(8.0))?,
            "nuclear": Nuclear::new(of(4.0))?,
            "weighted nuclear": WeightedNuclear::new([1.0, 2.0, 3.0, 4.0].map(of).into())?,
            "nuclear ball": NuclearBall::new(of(6.0))?,
            "scad on singular values": OnSingularValues(Scad::new(weight, of(3.7))?)
        );
        Ok(())
    }
    check::<f64>(1e-7).unwrap();
    check::<f32>(1e-4).unwrap();
}

#[test]
fn a_norms_conjugate_is_its_dual_ball() {
    let input = gaussian::<f64>(9, 4, 0);
    let projected = L1Ball::new(2.0).unwrap().prox(&input, 0.3).unwrap();
    let conjugate = Conjugate(LInfNorm::new(2.0).unwrap());
    assert_close(&conjugate.prox(&input, 0.3).unwrap(), &projected, 1e-12);
    assert_eq!(
        (conjugate.value(&projected), conjugate.value(&input)),
        (Ok(0.0), Ok(f64::INFINITY))
    );
}

#[test]
fn threads_cut_a_large_matrix_without_changing_the_answer() {
    let (mut long, wide) = (gaussian::<f64>(200_001, 1, 0), gaussian::<f64>(300, 1001, 1));
    let (l1, rows) = (L1Norm::new(0.5).unwrap(), GroupNorm::new(31.0, Groups::Rows).unwrap());
    assert_eq!(l1.prox(&long, 1.0).unwrap(), testkit::plain::soft(&long, 0.5));
    let expected = testkit::plain::shrink_columns(&wide.transpose(), 31.0).transpose();
    assert_close(&rows.prox(&wide, 1.0).unwrap(), &expected, 1e-12);
    long[150_000] = f64::INFINITY;
    assert!(l1.prox(&long, 1.0).unwrap_err().to_string().contains("inf at row 150000"));
}

#[test]
fn bad_settings_are_refused() {
    assert!(Nuclear::new(-1.0).is_err() && GroupNorm::new(f64::NAN, Groups::Rows).is_err());
    assert!(Bounds::new(1.0, 0.0).is_err() && WeightedNuclear::new(vec![2.0, 1.0]).is_err());
    assert_eq!(
        GroupNorm::new(1.0, Groups::Sets(vec![vec![0, 2], vec![2]])),
        Err(Error::Overlap(2))
    );
    let beyond = GroupNorm::new(1.0, Groups::Sets(vec![vec![5]])).unwrap();
    assert!(beyond.prox(Matrix::zeros(5, 1), 1.0).is_err());
    assert!(PsdCone.prox(Matrix::zeros(5, 1), 1.0).is_err());
}
