use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use lowrank_core::check;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::Error;

/// Which samples of each group train. It is written `first:T` or `random:T`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Pick {
    /// The first so many.
    First(usize),
    /// So many, drawn afresh in each group.
    Random(usize),
}

/// Positions of samples, each list in ascending order.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Split {
    /// Those to fit.
    pub train: Vec<usize>,
    /// The others.
    pub test: Vec<usize>,
}

impl Pick {
    /// The samples that each group gives to training.
    pub fn count(self) -> usize {
        let (Self::First(count) | Self::Random(count)) = self;
        count
    }

    /// Splits `groups` of positions. A group that is too small goes to training whole.
    pub fn split(self, groups: &[Vec<usize>], seed: u64) -> Result<Split, Error> {
        check::count("the training images of each class", self.count())?;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (mut train, mut test) = (Vec::new(), Vec::new());
        for mut group in groups.iter().cloned() {
            if let Self::Random(_) = self {
                group.shuffle(&mut rng);
            }
            test.extend(group.drain(self.count().min(group.len())..));
            train.extend(group);
        }
        if test.is_empty() {
            return Err(Error::NothingToTest(self.count()));
        }
        train.sort_unstable();
        test.sort_unstable();
        Ok(Split { train, test })
    }
}

impl fmt::Display for Pick {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::First(count) => write!(formatter, "first:{count}"),
            Self::Random(count) => write!(formatter, "random:{count}"),
        }
    }
}

impl FromStr for Pick {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once(':').map(|(kind, count)| (kind, count.trim().parse())) {
            Some(("first", Ok(count @ 1..))) => Ok(Self::First(count)),
            Some(("random", Ok(count @ 1..))) => Ok(Self::Random(count)),
            _ => Err("give first:T or random:T, where T is the training images of each class"),
        }
    }
}

/// The positions of each label's samples, in ascending order of the labels.
pub fn groups(labels: &[usize]) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<usize, Vec<usize>>::new();
    labels.iter().enumerate().for_each(|(at, &label)| groups.entry(label).or_default().push(at));
    groups.into_values().collect()
}

/// At most `count` of the items, evenly spaced.
pub fn evenly<T: Copy>(items: &[T], count: usize) -> Vec<T> {
    let count = count.min(items.len());
    (0..count).map(|at| items[at * items.len() / count]).collect()
}

/// At most `count` splits, in which each sample is tested once unless it is alone in its group.
///
/// A split tests a run of neighbours from each group, since files that follow each other are often
/// near copies. Every group stays in every split's training part.
pub fn folds(groups: &[Vec<usize>], count: usize) -> Vec<Split> {
    let count = count.min(groups.iter().map(Vec::len).max().unwrap_or(0));
    let fold = |fold: usize| {
        let mut split = Split { train: Vec::new(), test: Vec::new() };
        for group in groups {
            for (at, &sample) in group.iter().enumerate() {
                let is_tested = group.len() > 1 && at * count / group.len() == fold;
                if is_tested { &mut split.test } else { &mut split.train }.push(sample);
            }
        }
        split
    };
    (0..count).filter(|_| count > 1).map(fold).collect()
}
