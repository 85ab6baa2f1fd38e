//! Every form of CCA.

mod oracle;
mod resampling;

use cca::{Cca, CcaModel, Kernel, KernelCca, Moments, RidgeSearch, SparseCca};
use lowrank_core::{Error, Real};
use nalgebra::DMatrix;
use testkit::gaussian;
use testkit::plain::Matrix;

use self::oracle::{View, pearson};
use crate::sweep::{Sweep, Verdict, by_precision, rounded};

/// How the views depart from a few Gaussian features with two shared causes.
#[derive(Debug, Clone, Copy)]
enum Twist {
    /// X is multiplied by it, and the others are divided.
    Scale(f64),
    Offset(f64),
    /// X's features' units range from one over this to this.
    UnevenFeatures(f64),
    /// X is this much of itself, plus one feature that all its own share.
    NearlyDependent(f64),
    ConstantAndRepeated,
    HugeEntry(f64),
    /// With more features than samples, and this offset.
    Wide(f64),
}

impl Twist {
    fn views(self, samples: usize, seed: u64) -> Vec<Matrix> {
        let (samples, features) =
            if let Self::Wide(_) = self { (15, [24, 18, 3]) } else { (samples, [4, 3, 2]) };
        let causes = gaussian::<f64>(3, samples, seed);
        let view = |(features, at): (usize, u64)| {
            let view = gaussian::<f64>(features, 2, seed + at) * causes.rows(0, 2)
                + gaussian::<f64>(features, samples, seed + at + 8);
            view.map_with_location(|row, sample, entry| match (self, at == 1) {
                (Self::Scale(scale), true) => entry * scale,
                (Self::Scale(scale), false) => entry / scale,
                (Self::Offset(offset) | Self::Wide(offset), _) => entry + offset,
                (Self::UnevenFeatures(most), true) => entry * most.powf(row as f64 / 1.5 - 1.0),
                (Self::NearlyDependent(share), true) => causes[(2, sample)] + share * entry,
                (Self::ConstantAndRepeated, true) if row > 1 => [0.7, view[(0, sample)]][row - 2],
                (Self::HugeEntry(huge), true) if (row, sample) == (1, 7) => huge,
                _ => entry,
            })
        };
        features.into_iter().zip(1..).map(view).collect()
    }
}

pub fn run<T: Real>(sweep: &mut Sweep) {
    use Twist::*;
    let (scale, far) = (by_precision::<T, _>(1e30, 1e150), by_precision::<T, _>(1e5, 1e10));
    let weak = by_precision::<T, _>(1e-3, 1e-5);
    let twists = sweep.choices(
        &[
            Scale(1.0),
            Scale(scale),
            Offset(far),
            UnevenFeatures(scale),
            NearlyDependent(weak),
            HugeEntry(1e20),
            Wide(far),
        ],
        &[
            Scale(1.0 / scale),
            Scale(scale.sqrt()),
            Offset(1e2),
            Offset(1e3),
            UnevenFeatures(1e3),
            NearlyDependent(0.05),
            ConstantAndRepeated,
            HugeEntry(1e4),
            Wide(0.0),
        ],
    );
    let long = sweep.choices(
        &[(NearlyDependent(0.05), 20_000)],
        &[(NearlyDependent(0.01), 1_000_000), (Offset(1e3), 1_000_000)],
    );
    for (twist, samples) in twists.into_iter().map(|twist| (twist, 500)).chain(long) {
        let (own, exact): (Vec<_>, Vec<_>) =
            twist.views(samples, sweep.fresh_seed()).iter().map(rounded::<T>).unzip();
        let input = Input { twist, own, views: exact.iter().map(View::new).collect() };
        // The longest inputs take most of the time, and their features share a unit.
        for standardise in [true, false].into_iter().take(if samples > 20_000 { 1 } else { 2 }) {
            let scaled = input.views.iter().map(|view| view.scaled(standardise)).collect();
            let case = Case { input: &input, standardise, scaled };
            case.linear(sweep);
            case.other_forms(sweep);
        }
        input.partial_and_resampled(sweep);
    }
}

struct Input<T: Real> {
    twist: Twist,
    own: Vec<DMatrix<T>>,
    views: Vec<View>,
}

impl<T: Real> Input<T> {
    fn name(&self) -> String {
        format!("{:?}, {} samples", self.twist, self.own[0].ncols())
    }
}

/// An input, with the way that it is scaled.
struct Case<'a, T: Real> {
    input: &'a Input<T>,
    standardise: bool,
    scaled: Vec<View>,
}

impl<T: Real> Case<'_, T> {
    fn name(&self) -> String {
        self.input.name() + if self.standardise { "" } else { ", in its own units" }
    }

    fn linear(&self, sweep: &mut Sweep) {
        let forms = [(2, 0.1), (3, 0.1), (2, 0.0), (3, 0.0)];
        for (count, ridge) in
            forms.into_iter().take(if let Twist::Wide(_) = self.input.twist { 2 } else { 4 })
        {
            let (settings, views) = (
                Cca { components: None, ridge, standardise: self.standardise },
                &self.input.own[..count],
            );
            let expected = oracle::objectives(&self.scaled[..count], ridge);
            let case = format!("{}, {count} views, a ridge of {ridge}", self.name());
            sweep.case::<T>(
                "Cca",
                &case,
                || Ok(self.judge(&settings.fit_views(views)?, &expected)),
            );
            sweep.case::<T>("Moments", case, || {
                Ok(self.judge(&settings.fit_moments(&in_batches(views)?)?, &expected))
            });
        }
    }

    fn other_forms(&self, sweep: &mut Sweep) {
        let (x, y, views) = (&self.input.own[0], &self.input.own[1], &self.scaled[..2]);
        let standardise = self.standardise;
        let settings = KernelCca { standardise, ..KernelCca::new(1) };
        sweep.case::<T>("RidgeSearch", self.name(), || {
            let choice = RidgeSearch { standardise, ..RidgeSearch::new(1) }.fit(x, y)?;
            let fit = self.judge(&choice.model, &oracle::objectives(views, choice.ridge)[..1]);
            // A signal far below the least ridge competes with chance, so folds differ widely.
            let is_swamped =
                matches!(self.input.twist, Twist::NearlyDependent(share) if share < 0.01);
            if is_swamped || matches!(self.input.twist, Twist::Wide(_) | Twist::HugeEntry(_)) {
                return Ok(fit);
            }
            // With many samples for each feature, those held out correlate like those fitted.
            let best = choice.scores.iter().copied().fold(f64::MIN, f64::max);
            let difference = (best - choice.model.correlations()[0].as_f64()).abs();
            Ok(fit.and(Verdict::at_most(
                "the held-out score's error",
                difference,
                4.0 / (x.ncols() as f64).sqrt(),
            )))
        });
        if standardise {
            sweep.case::<T>("SparseCca", self.name(), || {
                let model = SparseCca::new(1, [1.4; 2]).fit(x, y)?;
                let weights = [model.x(), model.y()].map(|map| map.basis.map(T::as_f64));
                let violation = oracle::sparse_violation(&self.input.views[..2], &weights, 1.4);
                Ok(Verdict::at_most("the violation", violation, 1e-5)
                    .and(self.judge_scores(&model)))
            });
        }
        sweep.case::<T>("KernelCca", format!("{}, linear", self.name()), || {
            // Landmarks that span the features make this kernel's fit the linear one.
            // Only the sample that holds a huge entry spans that feature.
            let kernel = Kernel::Polynomial { degree: 1 };
            let landmarks = if let Twist::HugeEntry(_) = self.input.twist { x.ncols() } else { 20 };
            let model = KernelCca { kernel, landmarks, ..settings }.fit(x, y)?;
            Ok(agreement::<T>(model.objectives(), &oracle::of_total_ridge(views, 1e-3)[..1]))
        });
        sweep.case::<T>("KernelCca", format!("{}, Gaussian", self.name()), || {
            let [x, y] = [x, y].map(|view| view.columns(0, 15).into_owned());
            let model = settings.fit(&x, &y)?;
            let features = [&x, &y].map(|view| {
                View::new(&view.map(T::as_f64)).scaled(standardise).gaussian_features()
            });
            let [u, v] = [model.x().transform(&x)?, model.y().transform(&y)?]
                .map(|scores| scores.map(T::as_f64));
            let scores =
                agreement::<T>(model.correlations(), &[pearson(u.as_slice(), v.as_slice())]);
            Ok(agreement::<T>(model.objectives(), &oracle::of_total_ridge(&features, 1e-3)[..1])
                .and(scores))
        });
    }

    fn judge(&self, model: &CcaModel<T>, expected: &[f64]) -> Verdict {
        // Under a ridge, a feature that dwarfs the others lowers its view's rank, and with it the
        // number of components. Between two views, those that are lost must be worth nothing.
        let is_pair = model.views().count() == 2;
        let count = if is_pair || !self.has_dwarfed_features() {
            expected.len()
        } else {
            model.objectives().len()
        };
        agreement::<T>(model.objectives(), &expected[..count]).and(self.judge_scores(model))
    }

    fn has_dwarfed_features(&self) -> bool {
        !self.standardise
            && matches!(self.input.twist, Twist::UnevenFeatures(_) | Twist::HugeEntry(_))
    }

    /// Whether the first weights give the correlation that the model claims.
    fn judge_scores(&self, model: &CcaModel<T>) -> Verdict {
        let maps = self.input.views.iter().zip(model.views());
        let scores = Vec::from_iter(
            maps.map(|(view, map)| view.scores(map.basis.map(T::as_f64).as_slice())),
        );
        let pairs = (0..scores.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let correlations = Vec::from_iter(pairs.map(|(a, b)| pearson(&scores[a], &scores[b])));
        let mean = correlations.iter().sum::<f64>() / correlations.len() as f64;
        agreement::<T>(&model.correlations()[..1], &[mean])
    }
}

/// A value that one list lacks counts as zero.
fn agreement<T: Real>(found: &[T], expected: &[f64]) -> Verdict {
    let error = |at: usize| {
        let difference =
            found.get(at).map_or(0.0, |it| it.as_f64()) - expected.get(at).unwrap_or(&0.0);
        Verdict::at_most(
            "a correlation's error",
            difference.abs(),
            by_precision::<T, _>(1e-3, 1e-5),
        )
    };
    (0..found.len().max(expected.len())).map(error).fold(Verdict::Right, Verdict::and)
}

/// One sample, and then batches of a seventh of them.
fn in_batches<T: Real>(views: &[DMatrix<T>]) -> Result<Moments<T>, Error> {
    let (samples, mut moments) =
        (views[0].ncols(), Moments::of(views.iter().map(|view| view.columns(0, 1)))?);
    for first in (1..samples).step_by(samples / 7) {
        moments.add(
            views.iter().map(|view| view.columns_range(first..samples.min(first + samples / 7))),
        )?;
    }
    Ok(moments)
}
