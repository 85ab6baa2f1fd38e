use std::fmt;

use anyhow::Result;
use eval::Spread;
use multiview::{Error, Outcome};
use serde::{Deserialize, Serialize};

/// One method's result on one split.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Score {
    pub accuracy: f64,
    pub fit_seconds: f64,
    pub rounds: Option<usize>,
    pub stop: Option<String>,
    pub summary: String,
    /// The value of each setting, as `--set` takes it.
    pub settings: Vec<(String, String)>,
    /// Whether each probe was answered rightly.
    pub verdicts: Vec<bool>,
}

impl From<Outcome> for Score {
    fn from(Outcome { accuracy, fit_seconds, recogniser, verdicts, .. }: Outcome) -> Self {
        let (report, settings) = (recogniser.report(), recogniser.record().settings.iter());
        Self {
            accuracy,
            fit_seconds,
            rounds: report.map(|report| report.rounds),
            stop: report.map(|report| report.stop.to_string()),
            summary: recogniser.summary().into(),
            settings: settings.map(|(name, value)| (name.to_string(), value.to_string())).collect(),
            verdicts,
        }
    }
}

/// A score, with the time to fit and to test, unless an earlier run had filed it.
pub struct Timed {
    pub score: Score,
    pub seconds: Option<f64>,
}

/// One method's results on one case.
#[derive(Debug, Clone)]
pub enum Cell {
    NoData,
    /// The method does not apply.
    Misfit,
    Failed(String),
    Scored(Vec<Score>),
}

impl Cell {
    /// Takes the next split's result. The first error stands for the whole cell.
    pub fn add(&mut self, result: &Result<Timed>) {
        let Self::Scored(scores) = self else { return };
        match result {
            Ok(timed) => scores.push(timed.score.clone()),
            Err(error) => match error.downcast_ref() {
                Some(Error::Misfit { .. } | Error::UnknownView { .. }) => *self = Self::Misfit,
                _ => *self = Self::Failed(format!("{error:#}")),
            },
        }
    }

    pub fn scores(&self) -> &[Score] {
        if let Self::Scored(scores) = self { scores } else { &[] }
    }

    pub fn accuracy(&self) -> Option<Spread> {
        let scores = Some(self.scores()).filter(|scores| !scores.is_empty())?;
        Some(Spread::of(scores.iter().map(|score| score.accuracy)))
    }

    pub fn verdicts(&self) -> Vec<Vec<bool>> {
        self.scores().iter().map(|score| score.verdicts.clone()).collect()
    }

    /// Whether there was something to run.
    pub fn applies(&self) -> bool {
        !matches!(self, Self::NoData | Self::Misfit)
    }
}

/// Each setting of these fits, with the values that it took: `dims=200 ridge=1,3`.
pub fn settings_used<'a>(scores: impl Iterator<Item = &'a Score>) -> String {
    let mut used: Vec<(&str, Vec<&str>)> = Vec::new();
    for (name, value) in scores.flat_map(|score| &score.settings) {
        match used.iter_mut().find(|(other, _)| other == name) {
            Some((_, values)) if values.contains(&&**value) => {}
            Some((_, values)) => values.push(value),
            None => used.push((name, vec![value])),
        }
    }
    Vec::from_iter(used.iter().map(|(name, values)| format!("{name}={}", values.join(","))))
        .join(" ")
}

/// `None` for a method that does not iterate.
pub fn mean_rounds<'a>(scores: impl Iterator<Item = &'a Score>) -> Option<f64> {
    let mean = Spread::of(scores.filter_map(|score| Some(score.rounds? as f64))).mean;
    mean.is_finite().then_some(mean)
}

impl fmt::Display for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.accuracy()) {
            (_, Some(spread)) => spread.fmt(formatter),
            (Self::Failed(cause), _) => write!(formatter, "failed: {cause}"),
            (Self::Misfit, _) => formatter.write_str("/"),
            _ => formatter.write_str("no data"),
        }
    }
}
