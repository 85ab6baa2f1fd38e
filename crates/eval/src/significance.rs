//! How sure an accuracy is, and whether two methods differ.
//!
//! Two things vary: which probes there are, and which split or seed was drawn. Each gives an
//! interval and a test, and the more cautious of the two is reported. So splits that happen to
//! agree cannot claim more than their probes show.

use std::fmt;

use lowrank_core::check;
use special::Beta;

use crate::{Error, Spread, accuracy};

/// The share of experiments in which an interval may miss.
const RISK: f64 = 0.05;
/// The normal distribution's quantile at `1 - RISK / 2`.
const NORMAL: f64 = 1.959_963_984_540_054;

/// How the repeats of an experiment differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Splits {
    /// All have the same probes. Only the seed of the method or of the noise changes.
    Fixed,
    /// Each divides one set afresh, so they overlap.
    Random {
        /// The number of samples that train.
        train: usize,
    },
}

/// A 95% confidence interval, in percent. It is written `low to high`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Interval {
    /// Its lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// How one method's accuracy differs from another's on the same probes.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Comparison {
    /// The first's accuracy less the second's, in percentage points.
    pub difference: f64,
    /// Where the true difference lies.
    pub interval: Interval,
    /// The chance of so large a difference, either way, between equally good methods.
    pub p_value: f64,
}

impl Splits {
    /// The interval of the mean accuracy. `verdicts` says, for each split, which probes were right.
    ///
    /// It is Wilson's interval over the probes. With several splits it also covers Student's
    /// interval over them, with Nadeau and Bengio's correction if they overlap.
    pub fn interval(self, verdicts: &[Vec<bool>]) -> Result<Interval, Error> {
        let probes = probes_of(verdicts.iter())?;
        let spread = Spread::of(verdicts.iter().map(|split| accuracy(split.iter().copied())));
        let (share, count) = (spread.mean / 100.0, self.distinct(probes, verdicts.len()));
        let added = NORMAL * NORMAL;
        let reach = NORMAL * (count * share * (1.0 - share) + added / 4.0).sqrt();
        let unit = 100.0 / (count + added);
        let wilson = Interval::around(unit * (count * share + added / 2.0), unit * reach);
        let student = self.student(spread, probes, verdicts.len());
        Ok(student.map_or(wilson, |(interval, _)| wilson.covering(interval)).within(0.0, 100.0))
    }

    /// Compares two methods' verdicts on the same splits, probe by probe.
    ///
    /// The test is McNemar's exact one, and the interval is Agresti and Min's. With several splits
    /// the paired t-test over them, corrected as in [`interval`](Self::interval), has to agree.
    pub fn compare(self, first: &[Vec<bool>], second: &[Vec<bool>]) -> Result<Comparison, Error> {
        check::size("the number of splits", first.len(), second.len())?;
        let probes = probes_of(first.iter().chain(second))?;
        let leads = |a: &[Vec<bool>], b: &[Vec<bool>]| {
            let alone =
                |(a, b): (&Vec<bool>, &Vec<bool>)| a.iter().zip(b).filter(|(a, b)| a > b).count();
            Vec::from_iter(a.iter().zip(b).map(|pair| alone(pair) as f64))
        };
        let (wins, losses) = (leads(first, second), leads(second, first));
        let points = |(wins, losses): (&f64, &f64)| 100.0 * (wins - losses) / probes as f64;
        let spread = Spread::of(wins.iter().zip(&losses).map(points));

        let count = self.distinct(probes, first.len());
        let [wins, losses] = [wins, losses].map(|all| Spread::of(all).mean * count / probes as f64);
        let (fewer, more) = (wins.min(losses), wins.max(losses));
        let mut p_value =
            if more > fewer { (2.0 * beta(0.5, more, fewer + 1.0)).min(1.0) } else { 1.0 };
        // Half a probe is added to each of the four kinds of outcome.
        let (lead, unit) = (wins - losses, 100.0 / (count + 2.0));
        let reach = NORMAL * (wins + losses + 1.0 - lead * lead / (count + 2.0)).sqrt();
        let mut interval = Interval::around(unit * lead, unit * reach);
        if let Some((over_splits, chance)) = self.student(spread, probes, first.len()) {
            (interval, p_value) = (interval.covering(over_splits), p_value.max(chance));
        }
        Ok(Comparison {
            difference: spread.mean,
            interval: interval.within(-100.0, 100.0),
            p_value,
        })
    }

    /// The most samples that can have been probes.
    fn distinct(self, probes: usize, splits: usize) -> f64 {
        match self {
            Self::Fixed => probes as f64,
            Self::Random { train } => (probes as f64 + train as f64).min((probes * splits) as f64),
        }
    }

    /// The interval of the mean over the splits, and the p-value of its being 0, if they vary.
    fn student(self, spread: Spread, probes: usize, splits: usize) -> Option<(Interval, f64)> {
        let overlap = match self {
            Self::Fixed => 0.0,
            // With few training samples, the splits differ by those, and they hardly overlap.
            Self::Random { train } => probes.min(train) as f64 / probes.max(train) as f64,
        };
        let deviation = spread.deviation.filter(|&deviation| deviation > 0.0)?;
        let error = deviation * (1.0 / splits as f64 + overlap).sqrt();
        // For Student's t, `freedom / (freedom + t^2)` has a beta distribution.
        let (freedom, t) = (splits as f64 - 1.0, spread.mean / error);
        let edge = RISK.inv_inc_beta(freedom / 2.0, 0.5, (freedom / 2.0).ln_beta(0.5));
        let interval = Interval::around(spread.mean, error * (freedom / edge - freedom).sqrt());
        Some((interval, beta(freedom / (freedom + t * t), freedom / 2.0, 0.5)))
    }
}

/// The distribution function of the beta distribution.
fn beta(x: f64, a: f64, b: f64) -> f64 {
    x.inc_beta(a, b, a.ln_beta(b))
}

/// The number of probes, which all splits have to share.
fn probes_of<'a>(mut splits: impl Iterator<Item = &'a Vec<bool>>) -> Result<usize, Error> {
    let probes = splits.next().map_or(0, Vec::len);
    check::count("the number of probes", probes)?;
    splits.try_for_each(|split| check::size("the number of probes", probes, split.len()))?;
    Ok(probes)
}

/// Holm's adjustment, for p-values of several comparisons that are read together.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order = Vec::from_iter(0..p_values.len());
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut floor) = (p_values.to_vec(), 0.0_f64);
    for (rank, at) in order.into_iter().enumerate() {
        floor = floor.max((p_values.len() - rank) as f64 * p_values[at]).min(1.0);
        adjusted[at] = floor;
    }
    adjusted
}

impl Interval {
    fn around(centre: f64, reach: f64) -> Self {
        Self { low: centre - reach, high: centre + reach }
    }

    fn covering(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn within(self, least: f64, most: f64) -> Self {
        Self { low: self.low.max(least), high: self.high.min(most) }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.2} to {:.2}", self.low, self.high)
    }
}
