//! Robust PCA and matrix completion.

mod map;
mod problem;

use lowrank_core::Real;
use rpca::{Outliers, Pcp};
use testkit::{gaussian, relative_error, with_singular_values};

use self::problem::Problem;
use crate::sweep::{Sweep, Verdict, by_precision};

pub fn run<T: Real>(sweep: &mut Sweep) {
    planted::<T>(sweep);
    not_recoverable::<T>(sweep);
    new_samples::<T>(sweep);
    sparse_completion::<T>(sweep);
    // The map holds both precisions against one run of the textbook solver.
    if by_precision::<T, bool>(false, true)
        && let Err(error) = map::draw(sweep)
    {
        sweep.case::<T>("textbook ADMM", "the map", || Ok(Verdict::Wrong(error.to_string())));
    }
}

fn name(settings: &Pcp) -> &'static str {
    match (settings.outliers, settings.rank) {
        (Outliers::None, None) => "Pcp, completion",
        (Outliers::None, Some(_)) => "Pcp, completion at a known rank",
        (_, Some(_)) => "Pcp, known rank",
        (Outliers::Columns, None) => "Pcp, outlying columns",
        _ => "Pcp",
    }
}

/// An easy problem for each mode, of rank 3. A known rank leaves room for an offset.
fn easy_problems(shape: (usize, usize), seed: u64) -> Vec<(&'static str, Problem)> {
    let clean = Problem::new(shape, 3, seed);
    let problems = [None, Some(4)].map(|rank| {
        let (robust, completion) =
            (Pcp { rank, ..Pcp::default() }, Pcp { rank, ..Pcp::completion() });
        [
            ("whole", clean.clone().with_errors(0.05).solved_by(robust)),
            ("masked", clean.clone().with_errors(0.03).observing(0.8).solved_by(robust)),
            ("half hidden", clean.clone().observing(0.5).solved_by(completion)),
        ]
    });
    problems.concat()
}

fn scales<T: Real>(sweep: &Sweep) -> Vec<f64> {
    let [tiny, huge] = by_precision::<T, _>([1e-36, 1e33], [1e-300, 1e300]);
    sweep.choices(&[tiny, huge], &[1e-20, 1e-6, 1.0, 255.0, 1e20])
}

/// Problems whose answer is the planted matrix, in hostile units and shapes.
fn planted<T: Real>(sweep: &mut Sweep) {
    let check = |sweep: &mut Sweep, case: String, problem: Problem| {
        sweep.case::<T>(name(&problem.settings), case, || problem.recovery::<T>());
    };
    for shape in sweep.choices(&[(120, 100)], &[(200, 200), (110, 400)]) {
        for (mode, easy) in easy_problems(shape, sweep.fresh_seed()) {
            for scale in scales::<T>(sweep) {
                let case = format!("{shape:?} {mode}, times {scale:e}");
                check(sweep, case, easy.clone().mapped(|_, entry| entry * scale));
            }
            for offset in sweep.choices(&[by_precision::<T, _>(1e3, 1e8)], &[10.0, 100.0]) {
                check(
                    sweep,
                    format!("{shape:?} {mode}, plus {offset:e}"),
                    easy.clone().shifted(offset),
                );
            }
            let largest = by_precision::<T, _>(f32::MAX.into(), f64::MAX);
            let fills = sweep.choices(&[1e9, 9.97e36], &[-9999.0, 1e12, 1e20, largest]);
            for fill in fills.into_iter().filter(|_| easy.settings.outliers != Outliers::None) {
                for count in sweep.choices(&[1], &[easy.data.len() / 100]) {
                    let mut filled = easy.clone();
                    (0..count).for_each(|at| {
                        filled.data[(at * at * 7919 + at * 31 + 5) % easy.data.len()] = fill
                    });
                    check(sweep, format!("{shape:?} {mode}, {count} entries of {fill:e}"), filled);
                }
            }
        }
    }
    for long in sweep.choices(&[20_000], &[1_000_000]) {
        for (shape, rank) in [((long, 12), None), ((12, long), None), ((long, 12), Some(1))] {
            let wave = |at: usize| 2.0 + (at as f64).sin();
            let planted = nalgebra::DMatrix::from_fn(shape.0, shape.1, |row, at| {
                wave(row) * (9.0 + wave(at))
            });
            let mut problem = Problem::of(planted, 0).solved_by(Pcp { rank, ..Pcp::default() });
            // One error in every seventh line along the short side.
            for line in (0..long).step_by(7) {
                problem.data
                    [if shape.0 == long { (line, line % 12) } else { (line % 12, line) }] += 50.0;
            }
            check(sweep, format!("{shape:?}"), problem);
        }
    }
}

/// Problems whose optimum is not known beforehand.
fn not_recoverable<T: Real>(sweep: &mut Sweep) {
    for shape in sweep.choices(&[(50, 30)], &[(60, 60), (30, 150), (400, 12)]) {
        let clean = Problem::new(shape, 3, sweep.fresh_seed());
        let (noisy, usual) = (clean.clone().with_noise(0.1), Pcp::default());
        let spoiled = noisy.clone().with_errors(0.05);
        let uneven = |column: usize, entry: f64| entry * 10f64.powi(column as i32 % 4 - 2);
        let mut strays = clean.clone().solved_by(Pcp { outliers: Outliers::Columns, ..usual });
        strays.data.columns_mut(0, 2).copy_from(&gaussian::<f64>(
            shape.0,
            2,
            sweep.fresh_seed() + 9,
        ));
        for (case, problem) in [
            ("noise that is not declared", spoiled.clone()),
            ("the same, plus 1000", spoiled.clone().shifted(1000.0)),
            ("noise alone", Problem::of(&clean.data * 0.0, sweep.fresh_seed()).with_noise(1.0)),
            ("whole numbers", spoiled.clone().mapped(|_, entry| entry.round().max(0.0))),
            ("uneven columns", clean.clone().with_errors(0.05).mapped(uneven)),
            (
                "declared noise",
                spoiled.clone().observing(0.7).solved_by(Pcp { noise: 0.1, ..usual }),
            ),
            ("understated noise", spoiled.clone().solved_by(Pcp { noise: 0.001, ..usual })),
            ("overstated noise", spoiled.solved_by(Pcp { noise: 10.0, ..usual })),
            (
                "declared noise",
                noisy.clone().observing(0.4).solved_by(Pcp { noise: 0.1, ..Pcp::completion() }),
            ),
            ("noise that is not declared", noisy.observing(0.4).solved_by(Pcp::completion())),
            ("uneven columns", clean.observing(0.6).mapped(uneven).solved_by(Pcp::completion())),
            ("two strays", strays.clone()),
            ("two strays, noise and a mask", strays.with_noise(0.1).observing(0.8)),
        ] {
            let Ok(textbook) = problem.textbook() else { continue };
            for scale in sweep.choices(&[1.0], &[1e-25, 1e25]) {
                let settings = Pcp { noise: problem.settings.noise * scale, ..problem.settings };
                let scaled = problem.clone().mapped(|_, entry| entry * scale).solved_by(settings);
                sweep.case::<T>(
                    name(&settings),
                    format!("{shape:?} {case}, times {scale:e}"),
                    || {
                        let found =
                            scaled.fit::<T>()?.low_rank().map(|entry| entry.as_f64() / scale);
                        problem.optimality::<T>(&found, &textbook)
                    },
                );
            }
        }
    }
}

/// Fits most columns, and must then clean the others.
fn new_samples<T: Real>(sweep: &mut Sweep) {
    for (mode, easy) in easy_problems((150, 140), sweep.fresh_seed()) {
        for (scale, fill) in
            scales::<T>(sweep).into_iter().map(|scale| (scale, None)).chain([(1.0, Some(1e30))])
        {
            sweep.case::<T>(
                "Pcp, new samples",
                format!("{mode}, times {scale:e}, {fill:?}"),
                || {
                    let (mut data, observed) = ((&easy.data * scale).map(T::of), &easy.observed);
                    if let Some(fill) = fill.filter(|_| easy.settings.outliers != Outliers::None) {
                        data[(7, 130)] = T::of(fill);
                    }
                    let model =
                        easy.settings.fit_masked(data.columns(0, 120), observed.columns(0, 120))?;
                    let found =
                        model.split_masked(data.columns(120, 20), observed.columns(120, 20))?;
                    let found = found.low_rank.map(|entry| entry.as_f64() / scale);
                    let error = relative_error(&found, &easy.planted.columns(120, 20).into_owned());
                    Ok(Verdict::at_most("the error", error, easy.accuracy::<T>()))
                },
            );
        }
    }
}

/// Few entries of an ill-conditioned matrix, at its rank and at too high a guess.
fn sparse_completion<T: Real>(sweep: &mut Sweep) {
    let further = [(500, 0.1, 100.0), (500, 0.05, 30.0), (1000, 0.02, 1.0), (500, 0.1, 1e3)];
    for (side, share, condition) in sweep.choices(&[(150, 0.3, 100.0)], &further) {
        for rank in [Some(3), Some(5)] {
            let (values, seed) =
                ([0.0, -0.5, -1.0].map(|power| f64::powf(condition, power)), sweep.fresh_seed());
            let problem = Problem::of(with_singular_values(side, side, &values, seed), seed)
                .observing(share)
                .solved_by(Pcp { rank, ..Pcp::completion() });
            let case = format!("{share} observed at condition {condition}, rank {rank:?}");
            sweep.case::<T>(name(&problem.settings), &case, || problem.recovery::<T>());

            let noise = 0.1 / condition / side as f64;
            let noisy =
                problem.clone().with_noise(noise).solved_by(Pcp { noise, ..problem.settings });
            sweep.case::<T>(name(&noisy.settings), format!("{case}, with noise"), || {
                let error = (noisy.fit::<T>()?.low_rank().map(T::as_f64) - &noisy.planted).norm();
                // Least squares leaves about the noise in each degree of freedom.
                let expected = noise * (6.0 * side as f64 / share).sqrt();
                Ok(Verdict::at_most("the error over that expected", error / expected, 2.0))
            });
        }
    }
}
