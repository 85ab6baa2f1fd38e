use std::fmt;

use eval::Spread;
use multiview::Outcome;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// One method's result on one split.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Score {
    pub accuracy: f64,
    pub fit_seconds: f64,
    pub rounds: Option<usize>,
    pub stop: Option<String>,
    pub summary: String,
}

impl From<Outcome> for Score {
    fn from(Outcome { accuracy, fit_seconds, recogniser, .. }: Outcome) -> Self {
        let report = recogniser.report();
        Self {
            accuracy,
            fit_seconds,
            rounds: report.map(|report| report.rounds),
            stop: report.map(|report| report.stop.to_string()),
            summary: recogniser.summary().into(),
        }
    }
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
    pub fn scores(&self) -> &[Score] {
        if let Self::Scored(scores) = self { scores } else { &[] }
    }

    pub fn accuracy(&self) -> Option<Spread> {
        let scores = Some(self.scores()).filter(|scores| !scores.is_empty())?;
        Some(Spread::of(scores.iter().map(|score| score.accuracy)))
    }

    /// Nothing, where there was nothing to run.
    pub fn to_json(&self, case: &str, method: &str) -> Option<Value> {
        let case = case.parse::<u64>().map_or(json!(case), Value::from);
        let scores = self.scores().iter();
        let mut entry = json!({
            "case": case,
            "method": method,
            "accuracy": self.accuracy().map(|spread| spread.mean),
            "fit_seconds": Spread::of(scores.clone().map(|score| score.fit_seconds)).mean,
            "rounds": mean_rounds(scores.clone()),
            "splits": scores.map(|score| score.accuracy).collect::<Vec<_>>(),
        });
        match self {
            Self::NoData | Self::Misfit => return None,
            Self::Failed(cause) => entry["error"] = json!(cause),
            Self::Scored(_) => {}
        }
        Some(entry)
    }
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
