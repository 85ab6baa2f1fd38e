//! The sparse coders and the dictionary learners.

mod gap;
mod greedy;
mod learners;

use dict_learn::{Coder, Descent, Lasso, Omp, Selection, Signs};
use lowrank_core::{Error, Real};
use nalgebra::DMatrix;
use testkit::gaussian;
use testkit::plain::{Matrix, unit_columns};

use crate::gram_schmidt::{columns, norm, unit};
use crate::sweep::{Sweep, Verdict, by_precision, rounded};

/// How an input departs from Gaussian atoms of unit norm and Gaussian samples.
#[derive(Debug, Clone, Copy)]
enum Twist {
    SampleScale(f64),
    AtomScale(f64),
    /// It is added to the samples, and one atom is constant.
    Offset(f64),
    /// It is added to the samples and to the atoms.
    SharedOffset(f64),
    /// The norms range from one over this to this.
    UnevenAtoms(f64),
    UnevenFeatures(f64),
    HugeEntry(f64),
    /// Atoms come in pairs that differ by this much.
    NearRepeats(f64),
    /// The number of features, or for a learner, of samples.
    LongSide(usize),
}

impl Twist {
    fn all<T: Real>(sweep: &Sweep) -> Vec<Self> {
        use Twist::*;
        let (scale, far) = (by_precision::<T, _>(1e30, 1e150), by_precision::<T, _>(1e4, 1e8));
        let quick = [
            SampleScale(1.0),
            SampleScale(scale),
            AtomScale(1.0 / scale),
            Offset(1e3),
            SharedOffset(1e2),
            UnevenAtoms(1e3),
            HugeEntry(far * 10.0),
            LongSide(3000),
        ];
        let further = [
            SampleScale(1.0 / scale),
            SampleScale(scale.sqrt()),
            SampleScale(1.0 / scale.sqrt()),
            AtomScale(scale),
            AtomScale(1e-6),
            Offset(far),
            SharedOffset(far / 10.0),
            UnevenAtoms(1e1),
            UnevenAtoms(1e5),
            UnevenFeatures(1e2),
            HugeEntry(1e3),
            NearRepeats(0.0),
            NearRepeats(1e-3),
            LongSide(1_000_000),
        ];
        sweep.choices(&quick, &further)
    }

    fn apply(self, mut atoms: Matrix, mut samples: Matrix) -> [Matrix; 2] {
        let spread = |most: f64, at: usize, count: usize| {
            most.powf(2.0 * at as f64 / (count - 1) as f64 - 1.0)
        };
        let (features, count) = atoms.shape();
        match self {
            Self::SampleScale(scale) => samples *= scale,
            Self::AtomScale(scale) => atoms *= scale,
            Self::Offset(offset) => {
                atoms.column_mut(0).fill((features as f64).sqrt().recip());
                samples.add_scalar_mut(offset);
            }
            Self::SharedOffset(offset) => {
                atoms = unit_columns(atoms.add_scalar(offset / (features as f64).sqrt()));
                samples.add_scalar_mut(offset);
            }
            Self::UnevenAtoms(most) => {
                atoms = atoms.map_with_location(|_, at, x| x * spread(most, at, count))
            }
            Self::UnevenFeatures(most) => {
                let uneven = |row: usize, _: usize, x: f64| x * spread(most, row, features);
                (atoms, samples) = (
                    unit_columns(atoms.map_with_location(uneven)),
                    samples.map_with_location(uneven),
                );
            }
            Self::HugeEntry(entry) => samples[1] = entry,
            Self::NearRepeats(by) => {
                atoms = atoms.map_with_location(|row, at, x| atoms[(row, at / 2 * 2)] + by * x);
            }
            Self::LongSide(_) => {}
        }
        [atoms, samples]
    }

    /// The factors that the samples and the atoms were scaled by.
    fn units(self) -> (f64, f64) {
        match self {
            Self::SampleScale(scale) => (scale, 1.0),
            Self::AtomScale(scale) => (1.0, scale),
            _ => (1.0, 1.0),
        }
    }
}

/// A group's codes and its input, with atoms of unit norm and samples in their own unit.
struct Answer {
    atoms: Vec<Vec<f64>>,
    /// The atoms' norms before.
    norms: Vec<f64>,
    samples: Vec<Vec<f64>>,
    codes: Vec<Vec<f64>>,
    epsilon: f64,
}

impl Answer {
    fn residuals(&self) -> Vec<Vec<f64>> {
        let mut residuals = self.samples.clone();
        for (residual, code) in residuals.iter_mut().zip(&self.codes) {
            self.atoms
                .iter()
                .zip(code)
                .for_each(|(atom, value)| crate::gram_schmidt::add(residual, -value, atom));
        }
        residuals
    }

    /// How far the fit may move when an exact code is rounded.
    fn rounding(&self) -> f64 {
        16.0 * self.epsilon * (norm(&self.samples.concat()) + norm(&self.codes.concat()))
    }
}

struct Input<T: Real> {
    atoms: (DMatrix<T>, Matrix),
    samples: (DMatrix<T>, Matrix),
    unit: f64,
}

impl<T: Real> Input<T> {
    fn new(twist: Twist, seed: u64) -> Self {
        let (features, atoms, samples) = match twist {
            Twist::LongSide(features) => (features, 4, 2),
            _ => (16, 28, 6),
        };
        let atoms = unit_columns(gaussian(features, atoms, seed));
        let [atoms, samples] = twist.apply(atoms, gaussian(features, samples, seed + 1));
        Self { atoms: rounded(&atoms), samples: rounded(&samples), unit: twist.units().0 }
    }

    /// Judges each group. A mask hides every third feature, and the judge does not see those.
    fn judged(
        &self,
        coder: &dyn Coder<T>,
        is_masked: bool,
        judge: &dyn Fn(&Answer) -> Verdict,
    ) -> Result<Verdict, Error> {
        let ((atoms, exact_atoms), (samples, exact_samples)) = (&self.atoms, &self.samples);
        let is_seen = |row: usize| !is_masked || row % 3 != 2;
        let mask = is_masked.then(|| samples.map_with_location(|row, _, _| is_seen(row)));
        let codes = coder.encode(
            atoms.as_view(),
            samples.as_view(),
            mask.as_ref().map(DMatrix::as_view),
        )?;

        let seen = Vec::from_iter((0..atoms.nrows()).filter(|&row| is_seen(row)));
        let atoms = columns(&exact_atoms.select_rows(&seen));
        let norms = Vec::from_iter(atoms.iter().map(|atom| norm(atom)));
        let scaled = |atom: usize, _: usize, value: T| value.as_f64() / self.unit * norms[atom];
        let codes = columns(&codes.to_dense().map_with_location(scaled));
        let samples = columns(&(exact_samples.select_rows(&seen) / self.unit));
        let groups = samples.chunks(coder.group_size()).zip(codes.chunks(coder.group_size()));
        let verdicts = groups.map(|(samples, codes)| {
            judge(&Answer {
                atoms: atoms.iter().map(|atom| unit(atom)).collect(),
                norms: norms.clone(),
                samples: samples.to_vec(),
                codes: codes.to_vec(),
                epsilon: T::EPSILON.as_f64(),
            })
        });
        Ok(verdicts.fold(Verdict::Right, Verdict::and))
    }
}

pub fn run<T: Real>(sweep: &mut Sweep) {
    for twist in Twist::all::<T>(sweep) {
        let input = Input::<T>::new(twist, sweep.fresh_seed());
        pursuits(sweep, twist, &input);
        lassos(sweep, twist, &input);
        learners::run::<T>(sweep, twist);
    }
}

/// Each pair is a group size and whether there is a mask.
const FORMS: [(usize, bool); 3] = [(1, false), (1, true), (3, false)];

fn pursuits<T: Real>(sweep: &mut Sweep, twist: Twist, input: &Input<T>) {
    for (group_size, is_masked) in FORMS {
        for (max_atoms, error, selection) in [
            (3, 0.0, Selection::LeastResidual),
            (8, 0.0, Selection::Correlation),
            (usize::MAX, 1.0, Selection::LeastResidual),
        ] {
            let omp = Omp { max_atoms, error, selection, group_size };
            let scaled = Omp { error: error * input.unit, ..omp };
            sweep.case::<T>("Omp", format!("{twist:?}, {omp:?}, masked: {is_masked}"), || {
                input.judged(&scaled, is_masked, &|answer| greedy::judge(&omp, answer))
            });
        }
    }
}

fn lassos<T: Real>(sweep: &mut Sweep, twist: Twist, input: &Input<T>) {
    let (plain, atom_unit) = (Lasso::new(0.3), twist.units().1);
    let (elastic, non_negative) =
        (Lasso { ridge: 0.1, ..plain }, Lasso { signs: Signs::NonNegative, ..plain });
    let faint = |lasso: Lasso| Lasso { weight: 1e-3, ridge: lasso.ridge / 100.0, ..lasso };
    let problems = match twist {
        Twist::LongSide(_) => vec![plain],
        _ => sweep.choices(
            &[plain, faint(plain), elastic, non_negative],
            &[faint(elastic), faint(non_negative)],
        ),
    };
    for lasso in problems {
        // The judge's samples have lost their unit, and its atoms' norms have not.
        let judged = Lasso {
            weight: lasso.weight * atom_unit,
            ridge: lasso.ridge * atom_unit.powi(2),
            ..lasso
        };
        let problem = Lasso { weight: judged.weight * input.unit, ..judged };
        for (group_size, is_masked) in FORMS {
            let descent = Descent { group_size, ..Descent::new(problem) };
            let coders: [(_, &dyn Coder<T>); 2] = [("Lasso", &problem), ("Descent", &descent)];
            for (name, coder) in coders.into_iter().filter(|it| it.1.group_size() == group_size) {
                let case =
                    format!("{twist:?}, {lasso:?}, groups of {group_size}, masked: {is_masked}");
                sweep.case::<T>(name, case, || {
                    input.judged(coder, is_masked, &|answer| gap::judge(&judged, answer))
                });
            }
        }
    }
}
