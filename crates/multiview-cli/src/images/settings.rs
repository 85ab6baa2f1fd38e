//! The settings of a fit, in words and as JSON.

use multiview::settings::{self, Values, listed};
use multiview::{Candidate, Record};
use serde_json::{Map, Value, json};

/// The most candidates that the text shows. The JSON has all.
const CANDIDATES_SHOWN: usize = 8;

pub fn value_json(value: settings::Value) -> Value {
    match value {
        settings::Value::Number(number) => number.into(),
        settings::Value::Count(count) => count.into(),
        settings::Value::Word(word) => word.into(),
    }
}

pub fn values_json(values: &Values) -> Value {
    Map::from_iter(values.iter().map(|&(name, value)| (name.into(), value_json(value)))).into()
}

pub fn search_json(record: &Record) -> Value {
    let of_candidate = |Candidate { values, accuracy, failure, .. }: &Candidate| json!({ "settings": values_json(values), "accuracy": accuracy, "failure": failure });
    record.candidates.iter().map(of_candidate).collect()
}

/// What `method` ran with in each of some splits, and how its values were chosen.
pub fn sentences(method: &str, records: &[Record]) -> Vec<String> {
    let (first, mut lines) = (&records[0], Vec::new());
    let varies =
        |at: &usize| records.iter().any(|other| other.settings[*at] != first.settings[*at]);
    let of_setting = |at: usize| {
        let shown = if varies(&at) { records } else { &records[..1] };
        let values = Vec::from_iter(shown.iter().map(|record| record.settings[at].1.to_string()));
        format!("{}={}", first.settings[at].0, values.join("/"))
    };
    if !first.settings.is_empty() {
        let all = Vec::from_iter((0..first.settings.len()).map(of_setting)).join(" ");
        let by_split = (0..first.settings.len()).any(|at| varies(&at));
        let by_split = if by_split { ", where / separates the splits" } else { "" };
        lines.push(format!("{method} ran with {all}{by_split}."));
    }
    if !first.candidates.is_empty() {
        let mut ranked = Vec::from_iter(&first.candidates);
        ranked.sort_by(|a, b| b.accuracy.total_cmp(&a.accuracy));
        let told = |one: &&Candidate| {
            let failed = if one.failure.is_some() { ", with a fit that failed" } else { "" };
            format!("{} ({:.1}%{failed})", listed(&one.values), one.accuracy)
        };
        let mut shown = Vec::from_iter(ranked.iter().take(CANDIDATES_SHOWN).map(told));
        let more = ranked.len() - shown.len();
        shown.extend((more > 0).then(|| format!("{more} more")));
        let split = if records.len() > 1 { " of the first split" } else { "" };
        lines.push(format!(
            "For {method}, cross-validation on the training set{split} chose {} over {}.",
            shown[0],
            shown[1..].join(", ")
        ));
    }
    lines
}
