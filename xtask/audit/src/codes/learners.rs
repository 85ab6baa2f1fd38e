//! One update of each learner against the textbook's, from the same codes.

use dict_learn::{Alternating, Coder, Omp, Stream, Update, unobserved};
use lowrank_core::Real;
use testkit::plain::{Matrix, inverse, unit_columns};
use testkit::{gaussian, sparse};

use super::Twist;
use crate::gram_schmidt::{Span, add, columns, dot, norm, unit};
use crate::sweep::{Sweep, Verdict, rounded};

const CODER: Omp =
    Omp { max_atoms: 2, error: 0.0, selection: dict_learn::Selection::Correlation, group_size: 1 };
/// The first samples, on which the dictionaries are compared.
const WITNESSES: usize = 300;

pub fn run<T: Real>(sweep: &mut Sweep, twist: Twist) {
    let count = if let Twist::LongSide(count) = twist { count } else { WITNESSES };
    let seed = sweep.fresh_seed();
    let planted = unit_columns(gaussian(8, 5, seed));
    let samples =
        &planted * sparse(5, count, 0.4, 3.0, seed + 1) + gaussian::<f64>(8, count, seed + 2) * 0.1;
    let [start, samples] =
        twist.apply(unit_columns(planted + gaussian::<f64>(8, 5, seed + 3) * 0.15), samples);
    let ((start, _), (samples, exact)) = (rounded::<T>(&start), rounded::<T>(&samples));
    let (exact, unit_start) =
        (exact / twist.units().0, lowrank_linalg::unit_columns(start.clone()));
    let (before, codes) = (unit_start.map(T::as_f64), CODER.code(&unit_start, &samples));
    let codes = codes.map(|codes| codes.to_dense().map(|value| value.as_f64() / twist.units().0));

    for (name, update) in [
        ("K-SVD", Some(Update::KSvd)),
        ("approximate K-SVD", Some(Update::ApproximateKSvd)),
        ("MOD", Some(Update::Mod)),
        ("Lagrange dual", Some(Update::LagrangeDual)),
        ("Stream", None),
    ] {
        sweep.case::<T>(name, format!("{twist:?}"), || {
            let found = if let Some(update) = update {
                let learner = Alternating { rounds: 1, ..Alternating::new(5, CODER, update) };
                learner.run_from(&start, &samples, unobserved)?.converged()?.dictionary
            } else {
                let mut stream = Stream::new(&start, 0)?;
                stream.feed(CODER, &samples)?;
                stream.dictionary().clone()
            };
            let codes = codes.as_ref().map_err(Clone::clone)?;
            let expected = match update {
                Some(Update::KSvd) => {
                    k_svd(&before, &exact, codes, if count > 10_000 { 10 } else { 200 })
                }
                Some(Update::ApproximateKSvd) => k_svd(&before, &exact, codes, 1),
                Some(Update::Mod) => least_squares(&exact, codes),
                Some(_) => block_descent(&before, &exact, codes, 2000),
                None => block_descent(&before, &exact, codes, 1),
            };
            let [found, expected, before] = [&found.map(T::as_f64), &expected, &before]
                .map(|atoms| misfit(atoms, &exact, codes));
            let rounding = 64.0 * T::EPSILON.as_f64() * exact.columns(0, WITNESSES).norm();
            Ok(Verdict::at_most(
                "the misfit's excess",
                (found - expected - rounding) / before,
                0.01,
            ))
        });
    }
}

/// What is left of the witnesses by least squares in the atoms that their codes use.
fn misfit(atoms: &Matrix, samples: &Matrix, codes: &Matrix) -> f64 {
    if !atoms.iter().all(|entry| entry.is_finite()) {
        return f64::NAN;
    }
    let atoms = columns(atoms);
    let rest = |at: usize| {
        let mut span = Span::default();
        (0..atoms.len())
            .filter(|&atom| codes[(atom, at)] != 0.0)
            .for_each(|atom| _ = span.push(&atoms[atom]));
        norm(&span.outside(samples.column(at).as_slice()))
    };
    norm(&Vec::from_iter((0..WITNESSES).map(rest)))
}

fn k_svd(start: &Matrix, samples: &Matrix, codes: &Matrix, power_steps: usize) -> Matrix {
    let (mut atoms, mut residuals) = (columns(start), columns(&(samples - start * codes)));
    for (at, atom) in atoms.iter_mut().enumerate() {
        let users = (0..codes.ncols()).filter(|&user| codes[(at, user)] != 0.0);
        let mut uses = Vec::from_iter(users.map(|user| (user, codes[(at, user)])));
        uses.iter().for_each(|&(user, value)| add(&mut residuals[user], value, atom));
        for _ in 0..power_steps {
            let mut sum = vec![0.0; atom.len()];
            uses.iter().for_each(|&(user, value)| add(&mut sum, value, &residuals[user]));
            *atom = unit(&sum);
            uses.iter_mut().for_each(|(user, value)| *value = dot(&residuals[*user], atom));
        }
        uses.iter().for_each(|&(user, value)| add(&mut residuals[user], -value, atom));
    }
    Matrix::from_vec(start.nrows(), start.ncols(), atoms.concat())
}

fn least_squares(samples: &Matrix, codes: &Matrix) -> Matrix {
    let mut gram = codes * codes.transpose();
    // An unused atom becomes zero.
    (0..gram.nrows()).for_each(|at| {
        gram[(at, at)] = if gram[(at, at)] > 0.0 { gram[(at, at)] * (1.0 + 1e-12) } else { 1.0 }
    });
    samples * codes.transpose() * inverse(gram)
}

fn block_descent(start: &Matrix, samples: &Matrix, codes: &Matrix, sweeps: usize) -> Matrix {
    let (gram, cross, mut atoms) =
        (codes * codes.transpose(), samples * codes.transpose(), start.clone());
    for at in (0..sweeps).flat_map(|_| 0..gram.nrows()).filter(|&at| gram[(at, at)] > 0.0) {
        let atom =
            atoms.column(at) + (cross.column(at) - &atoms * gram.column(at)) / gram[(at, at)];
        atoms.set_column(at, &(&atom / atom.norm().max(1.0)));
    }
    atoms
}
