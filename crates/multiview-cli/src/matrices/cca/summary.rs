//! The results in words, as a table and as JSON.

use cca::{Fit, Form, Kernel};
use matrix_files::listed;
use report::Table;
use serde_json::{Value, json};

use super::data::Data;
use super::evidence::{Evidence, HeldOut, Test};
use super::scored::Scored;
use crate::answer::Answer;

const LOADINGS_SHOWN: usize = 5;

pub struct Summary {
    pub introduction: String,
    /// Each column's heading and cells. The first is the figure to report.
    columns: Vec<(&'static str, Vec<String>)>,
    pub notes: Vec<String>,
    pub json: Value,
}

impl Summary {
    fn of_data(data: &Data) -> Self {
        let (samples, widths) = (data.samples(), data.widths());
        let plural = if samples == 1 { "" } else { "s" };
        let mut introduction =
            format!("{samples} sample{plural}, with {} columns.", listed(&widths));
        if !data.dropped.is_empty() {
            introduction += &format!(" Left out for missing cells: {} more.", data.dropped.len());
        }
        let covariates =
            Vec::from_iter(data.covariates.iter().flat_map(|(coding, _)| coding.names()));
        if !covariates.is_empty() {
            introduction += &format!(" The effect of {} is taken out.", listed(&covariates));
        }
        let json = json!({
            "samples": samples,
            "features": widths,
            "covariates": covariates,
            "dropped_rows": data.dropped,
            "inputs": data.inputs,
        });
        Self { introduction, columns: Vec::new(), notes: Vec::new(), json }
    }

    /// For samples that a saved fit was applied to.
    pub fn of_new_samples(data: &Data, correlations: Option<Vec<f64>>) -> Self {
        let mut summary = Self::of_data(data);
        summary.introduction += " They are scored by a saved fit.";
        summary.columns.extend(correlations.as_ref().map(|found| ("correlation", fixed(found))));
        if correlations.is_none() {
            summary.introduction += " Correlations need every view of three samples or more.";
        }
        summary.json["correlations"] = json!(correlations);
        summary
    }

    pub fn of_fit(data: &Data, form: &Form, fit: &Fit<f64>, evidence: &Evidence) -> Self {
        let (mut summary, model) = (Self::of_data(data), fit.model());
        summary.add_form(form, fit.ridge());
        summary.json["correlations"] = json!(model.correlations());
        summary.json["objectives"] = json!(model.objectives());
        summary.add_correlations(&evidence.held_out, model.correlations());
        if fit.ridge() > 0.0 {
            summary.columns.push(("with the ridge", fixed(model.objectives())));
        }
        evidence.test.iter().for_each(|test| summary.add_test(test));
        summary
    }

    fn add_form(&mut self, form: &Form, ridge: f64) {
        let (name, words, standardise) = match form {
            Form::Search(search) => {
                ("linear", format!("The ridge is {ridge}, by cross-validation"), search.standardise)
            }
            Form::Sparse(sparse) => {
                let bounds = listed(sparse.bounds.map(|bound| format!("{bound:.2}")));
                (
                    "sparse",
                    format!("The weights are sparse, with l1 norms up to {bounds}"),
                    sparse.standardise,
                )
            }
            Form::Kernel(settings) => {
                let kernel = match settings.kernel {
                    Kernel::Gaussian { width } => format!("Gaussian of width {width}"),
                    Kernel::Polynomial { degree } => format!("a polynomial of degree {degree}"),
                    other => format!("{other:?}"),
                };
                (
                    "kernel",
                    format!("The kernel is {kernel}, and the ridge is {ridge}"),
                    settings.standardise,
                )
            }
            _ => {
                let keeps_units = matches!(form, Form::Linear(linear) if !linear.standardise);
                ("linear", format!("The ridge is {ridge}"), !keeps_units)
            }
        };
        let units = if standardise { "" } else { ", on columns that are not standardised" };
        self.introduction += &format!(" {words}{units}.");
        self.json["form"] = json!(name);
        self.json["ridge"] = json!(ridge);
        self.json["standardised"] = json!(standardise);
    }

    fn add_correlations(&mut self, held_out: &HeldOut, fitted: &[f64]) {
        self.json["held_out_correlations"] = Value::Null;
        let heading = match held_out {
            HeldOut::Needless => "correlation",
            HeldOut::Lacking(why) => {
                self.notes.push(format!(
                    "The fitted correlations overstate the relation. There are no held-out ones: {why}."
                ));
                "fitted correlation"
            }
            HeldOut::Found(folds, found) => {
                let repeats = if folds.repeats > 1 {
                    format!(", dealt {} times", folds.repeats)
                } else {
                    String::new()
                };
                self.notes.push(format!(
                    "Report the held-out correlation, which comes from samples that the fit had not seen ({} folds{repeats}). \
                     The fitted one overstates the relation.",
                    folds.folds
                ));
                // They are estimates, and further digits would change with the seed.
                self.columns.push((
                    "held-out correlation",
                    found.iter().map(|it| format!("{it:.3}")).collect(),
                ));
                self.json["held_out_correlations"] =
                    (0..fitted.len()).map(|at| json!(found.get(at))).collect();
                self.json["folds"] = json!(folds.folds);
                self.json["repeats"] = json!(folds.repeats);
                "fitted correlation"
            }
        };
        self.columns.push((heading, fixed(fitted)));
    }

    fn add_test(&mut self, test: &Test) {
        match test {
            Test::Wilks(tests) => {
                let (lambdas, p_values): (Vec<_>, Vec<_>) =
                    tests.iter().map(|test| (test.lambda, test.p_value)).unzip();
                self.columns.push(("Wilks' lambda", fixed(&lambdas)));
                let shown =
                    |&p: &f64| if p < 1e-300 { "< 1e-300".into() } else { format!("{p:.2e}") };
                self.columns.push(("p", p_values.iter().map(shown).collect()));
                self.json["test"] = json!("wilks");
                self.json["wilks_lambda"] = json!(lambdas);
                self.json["p_values"] = json!(p_values);
            }
            Test::Permutation(test, p_values) => {
                let (count, digits) =
                    (test.permutations, test.permutations.ilog10().max(2) as usize + 1);
                self.notes.push(format!(
                    "The p-values come from {count} permutations, so none is below 1/{}.",
                    count + 1
                ));
                self.columns
                    .push(("p", p_values.iter().map(|p| format!("{p:.digits$}")).collect()));
                self.json["test"] = json!("permutation");
                self.json["permutations"] = json!(count);
                self.json["p_values"] = json!(p_values);
            }
        }
    }

    /// Of the first components, up to `most`.
    pub fn table(&self, most: usize) -> Table {
        let mut table =
            Table::new(["component"].into_iter().chain(self.columns.iter().map(|column| column.0)));
        for at in 0..self.components().min(most) {
            let cells =
                self.columns.iter().map(|column| column.1.get(at).cloned().unwrap_or_default());
            table.push([(at + 1).to_string()].into_iter().chain(cells));
        }
        table
    }

    pub fn components(&self) -> usize {
        self.columns.iter().map(|column| column.1.len()).max().unwrap_or(0)
    }

    /// It ends with the largest loadings of those `views` whose columns have names.
    pub fn into_answer(self, views: &[Scored<'_>]) -> Answer {
        let mut parts = vec![self.introduction.clone()];
        parts.extend(
            (self.components() > 0).then(|| self.table(usize::MAX).to_string().trim_end().into()),
        );
        parts.extend((!self.notes.is_empty()).then(|| self.notes.join("\n")));
        let named = views.iter().filter(|scored| scored.view.table.column_names.is_some());
        let lines = Vec::from_iter(named.map(|scored| {
            let (table, used) = (&scored.view.table, scored.strongest(0));
            let shown =
                |&at: &usize| format!("{} {:.2}", table.column_name(at), scored.loadings[(at, 0)]);
            let largest = Vec::from_iter(used.iter().take(LOADINGS_SHOWN).map(shown)).join(", ");
            let (used, all) = (used.len(), table.values.nrows());
            let share = if used < all {
                format!(", which uses {used} of {all} columns")
            } else {
                String::new()
            };
            report::printable(&format!("  {}{share}: {largest}", scored.view.name))
        }));
        if !lines.is_empty() {
            parts.push(format!("The largest loadings on component 1:\n{}", lines.join("\n")));
        }
        Answer { text: parts.join("\n\n"), json: self.json }
    }
}

fn fixed(values: &[f64]) -> Vec<String> {
    values.iter().map(|value| format!("{value:.6}")).collect()
}
