//! What an evaluation found, as a table and as JSON.

use anyhow::Result;
use eval::{Comparison, Interval, Splits, Spread};
use multiview::settings::listed;
use multiview::{Method, Outcome, Record, Trial};
use report::{Format, Table};
use serde_json::{Value, json};

use super::settings::{search_json, sentences, values_json};

/// One method's results over the splits.
pub struct Results {
    pub method: &'static Method,
    /// On the first split.
    pub first: Outcome,
    verdicts: Vec<Vec<bool>>,
    seconds: Vec<f64>,
    records: Vec<Record>,
}

/// The methods side by side. Each after the first is compared with the first.
pub struct Findings<'a> {
    rows: Vec<Row<'a>>,
}

struct Row<'a> {
    results: &'a Results,
    accuracies: Vec<f64>,
    interval: Interval,
    /// With its p-value after Holm's adjustment.
    comparison: Option<(Comparison, f64)>,
}

impl Results {
    pub fn new(method: &'static Method, first: Outcome) -> Self {
        let (verdicts, seconds) = (vec![first.verdicts.clone()], vec![first.fit_seconds]);
        Self { method, verdicts, seconds, records: vec![first.recogniser.record().clone()], first }
    }

    pub fn add(&mut self, outcome: Outcome) {
        let mut record = outcome.recogniser.record().clone();
        record.dictionaries.clear();
        self.records.push(record);
        self.seconds.push(outcome.fit_seconds);
        self.verdicts.push(outcome.verdicts);
    }

    fn mean_seconds(&self) -> f64 {
        Spread::of(self.seconds.clone()).mean
    }

    fn details(&self) -> String {
        let model = &self.first.recogniser;
        let ending =
            model.report().map(|report| format!("; {} at round {}", report.stop, report.rounds));
        format!("{}{}", model.summary(), ending.unwrap_or_default())
    }
}

impl<'a> Findings<'a> {
    pub fn new(all: &'a [Results], splits: Splits) -> Result<Self> {
        let compare = |other: &Results| splits.compare(&other.verdicts, &all[0].verdicts);
        let comparisons = all[1..].iter().map(compare).collect::<Result<Vec<_>, _>>()?;
        let adjusted = eval::holm(&Vec::from_iter(comparisons.iter().map(|it| it.p_value)));
        let comparisons = [None].into_iter().chain(comparisons.into_iter().zip(adjusted).map(Some));
        let row = |(results, comparison): (&'a Results, _)| {
            let accuracy = |split: &Vec<bool>| eval::accuracy(split.iter().copied());
            let accuracies = results.verdicts.iter().map(accuracy).collect();
            Ok(Row {
                results,
                accuracies,
                interval: splits.interval(&results.verdicts)?,
                comparison,
            })
        };
        Ok(Self { rows: all.iter().zip(comparisons).map(row).collect::<Result<_>>()? })
    }

    /// The table that suits this `format`.
    pub fn table(&self, format: Format) -> Table {
        if format == Format::Csv {
            return self.figures();
        }
        let (compares, is_brief) = (self.rows.len() > 1, format == Format::Latex);
        let kept = |cells: [String; 7]| {
            let keeps = [true, true, true, compares, compares, true, !is_brief];
            cells.into_iter().zip(keeps).filter_map(|(cell, keeps)| keeps.then_some(cell))
        };
        let lead = format!("lead over {}", self.rows[0].results.method.name);
        let headings = ["method", "accuracy (%)", "95% interval", &lead, "p", "fit (s)", "details"];
        let mut table = Table::new(kept(headings.map(Into::into)));
        for Row { results, accuracies, interval, comparison } in &self.rows {
            let p_value = |p: f64| if p < 0.001 { "<0.001".into() } else { format!("{p:.3}") };
            table.push(kept([
                results.method.name.into(),
                Spread::of(accuracies.clone()).to_string(),
                interval.to_string(),
                comparison
                    .map_or_default(|(it, _)| format!("{:+.2} ({})", it.difference, it.interval)),
                comparison.map_or_default(|(_, adjusted)| p_value(adjusted)),
                format!("{:.2}", results.mean_seconds()),
                results.details(),
            ]));
        }
        table
    }

    /// One number in each cell, for another program.
    fn figures(&self) -> Table {
        let headings = "method accuracy deviation low high difference difference_low difference_high \
            p_value fit_seconds settings details";
        let mut table = Table::new(headings.split(' '));
        for Row { results, accuracies, interval, comparison } in &self.rows {
            let Spread { mean, deviation, .. } = Spread::of(accuracies.clone());
            let own = [Some(mean), deviation, Some(interval.low), Some(interval.high)];
            let against = comparison.map_or([None; 4], |(it, adjusted)| {
                [it.difference, it.interval.low, it.interval.high, adjusted].map(Some)
            });
            let figures = own.into_iter().chain(against).chain([Some(results.mean_seconds())]);
            let figures =
                figures.map(|figure| figure.map_or_default(|it| format!("{:?}", it as f32)));
            let words = [listed(&results.records[0].settings), results.details()];
            table.push([results.method.name.into()].into_iter().chain(figures).chain(words));
        }
        table
    }

    /// What has to be read with the table: the test, and the settings.
    pub fn remarks(&self) -> Vec<String> {
        let test = match self.rows[0].accuracies.len() {
            1 => "McNemar's exact test on the shared probes",
            _ => {
                "the more cautious of McNemar's test over the probes and a paired t-test over the splits"
            }
        };
        let adjusted = if self.rows.len() > 2 { ", with Holm's adjustment" } else { "" };
        let test =
            format!("A lead is in points, with its 95% interval. p is from {test}{adjusted}.");
        let settings = self
            .rows
            .iter()
            .flat_map(|row| sentences(row.results.method.name, &row.results.records));
        (self.rows.len() > 1).then_some(test).into_iter().chain(settings).collect()
    }

    /// An array, unless there is one method.
    pub fn to_json(&self, trial: &Trial) -> Value {
        let ends = |interval: Interval| [interval.low, interval.high];
        let entry = |Row { results, accuracies, interval, comparison }: &Row<'_>| {
            let (accuracy, model) = (Spread::of(accuracies.clone()), &results.first.recogniser);
            let comparison = comparison.map(|(it, adjusted)| {
                json!({
                    "against": self.rows[0].results.method.name,
                    "difference": it.difference,
                    "interval": ends(it.interval),
                    "p_value": adjusted,
                    "unadjusted_p_value": it.p_value,
                })
            });
            json!({
                "method": results.method.name,
                "accuracy": accuracy.mean,
                "deviation": accuracy.deviation,
                "interval": ends(*interval),
                "comparison": comparison,
                "splits": accuracies,
                "fit_seconds": results.mean_seconds(),
                "train": trial.train.len(),
                "probes": trial.probes.len(),
                "details": model.summary(),
                "settings": values_json(&model.record().settings),
                "settings_by_split": results.records.iter().map(|it| values_json(&it.settings)).collect::<Value>(),
                "search": search_json(model.record()),
                "rounds": model.report().map(|report| report.rounds),
                "stop": model.report().map(|report| report.stop.to_string()),
            })
        };
        match &self.rows[..] {
            [only] => entry(only),
            all => all.iter().map(entry).collect(),
        }
    }
}
