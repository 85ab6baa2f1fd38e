//! Fitting a method, with cross-validation to choose among the values that a caller gives.

use std::collections::BTreeMap;

use eval::Split;
use faceio::ImageSet;
use lowrank_core::{Stop, Unfinished};

use super::method::{Context, Learned, Method};
use super::needs::{Reads, Workload};
use super::recogniser::Recogniser;
use super::record::{Candidate, Record};
use super::stage::Stage;
use super::vectors::Columns;
use crate::Error;
use crate::settings::{DIMS, Setting, Value, Values};

const FOLDS: usize = 5;

impl Method {
    /// Fits `train`, which also becomes the gallery.
    pub fn fit(&self, train: &ImageSet, context: &Context<'_>) -> Result<Recogniser, Error> {
        self.fit_for(train, None, context)
    }

    /// Fits `train`, for a `gallery` of other images if one is given.
    ///
    /// Where the context gives a setting several values, five-fold cross-validation on `train`
    /// chooses among all their combinations. A tie goes to the values that were given first.
    pub fn fit_for(
        &self,
        train: &ImageSet,
        gallery: Option<&ImageSet>,
        context: &Context<'_>,
    ) -> Result<Recogniser, Error> {
        let mut grid = self.grid(context.settings)?;
        self.check_fit(train, &Workload::new(train, gallery, train.size()), context.vectors)?;
        let candidates =
            if grid.len() > 1 { self.search(&grid, train, context)? } else { Vec::new() };
        let accuracy = |at: &usize| candidates[*at].accuracy;
        let best = (0..candidates.len()).rev().max_by(|a, b| accuracy(a).total_cmp(&accuracy(b)));
        let given = grid.swap_remove(best.unwrap_or(0));
        self.fit_as(Record { given, candidates, ..Record::default() }, train, gallery, context)
    }

    /// Fits with the values that `record` gives, and completes it.
    fn fit_as(
        &self,
        mut record: Record,
        train: &ImageSet,
        gallery: Option<&ImageSet>,
        context: &Context<'_>,
    ) -> Result<Recogniser, Error> {
        let mut learned = context.with(&record.given, |context| self.learn_from(train, context))?;
        let dims = context.dims.map(|dims| (DIMS, Value::Count(dims)));
        let used = |Setting { name, default, .. }| {
            let asked = record.given.iter().chain(&dims).find(|one| one.0 == name);
            match asked.map_or(default, |one| one.1) {
                word @ Value::Word(_) => learned
                    .settled
                    .iter()
                    .find(|one| one.0 == name)
                    .map_or((name, word), |one| *one),
                number => (name, number),
            }
        };
        record.settings = self.settings().into_iter().map(used).collect();
        learned.summary += &record.remark();
        learned.gallery.take_if(|_| gallery.is_some());
        Recogniser::new(self.name, train.size(), learned, record, gallery.unwrap_or(train))
    }

    fn learn_from(&self, train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
        let Some(vectors) = context.vectors else { return (self.learn)(train, context) };
        let columns = Columns::fit(vectors, train, self.needs.reads == Reads::Views)?;
        let mut learned = (self.learn)(&columns.prepare(train)?, context)?;
        learned.gallery = learned.gallery.map(|features| columns.joined(features)).transpose()?;
        learned.summary += &columns.remark();
        learned.stages.insert(0, Stage::Vectors(columns));
        Ok(learned)
    }

    fn search(
        &self,
        grid: &[Values],
        train: &ImageSet,
        context: &Context<'_>,
    ) -> Result<Vec<Candidate>, Error> {
        let mut folds = eval::folds(&groups(train), FOLDS);
        if folds.is_empty() {
            folds = eval::folds(&train.classes().members(), FOLDS);
        }
        if folds.is_empty() {
            let need = "a class with more than one training image, to choose among values".into();
            return Err(Error::Misfit { method: self.name, need });
        }
        let (mut right, mut failures) = (vec![0; grid.len()], vec![None; grid.len()]);
        let (mut tested, mut first_error, mut any_fitted) = (0, None, false);
        for Split { train: kept, test } in folds {
            let (kept, held_out) = (train.select(&kept), train.select(&test));
            tested += test.len();
            for (at, values) in grid.iter().enumerate() {
                match self.recognised(values, &kept, &held_out, context) {
                    Ok(count) => (right[at], any_fitted) = (right[at] + count, true),
                    Err(error) if ends_a_search(&error) => return Err(error),
                    Err(error) => {
                        failures[at] = Some(error.to_string());
                        first_error.get_or_insert(error);
                    }
                }
            }
        }
        if let Some(error) = first_error.filter(|_| !any_fitted) {
            return Err(Error::NoCandidate(Box::new(error)));
        }
        let candidate = |((values, right), failure): ((&Values, usize), _)| Candidate {
            values: values.clone(),
            accuracy: 100.0 * right as f64 / tested as f64,
            failure,
        };
        Ok(grid.iter().zip(right).zip(failures).map(candidate).collect())
    }

    /// How many of the `held_out` images a fit of the `kept` ones recognises.
    fn recognised(
        &self,
        values: &Values,
        kept: &ImageSet,
        held_out: &ImageSet,
        context: &Context<'_>,
    ) -> Result<usize, Error> {
        self.check_fit(kept, &Workload::new(kept, None, kept.size()), context.vectors)?;
        let record = Record { given: values.clone(), ..Record::default() };
        let matches = self.fit_as(record, kept, None, context)?.rank(held_out, 1)?;
        let answers = matches.iter().zip(held_out.samples());
        Ok(answers.filter(|(best, probe)| best[0].class == probe.class).count())
    }
}

/// Any other error is a verdict on one combination of values, or on one fold.
fn ends_a_search(error: &Error) -> bool {
    use lowrank_core::Error::{OutOfMemory, Unfinished as Stopped};

    match error {
        Error::Numerical(Stopped(Unfinished(report))) => report.stop == Stop::Cancelled,
        Error::Numerical(OutOfMemory { .. }) => true,
        _ => false,
    }
}

/// The positions of each class's images in each view.
pub(super) fn groups(images: &ImageSet) -> Vec<Vec<usize>> {
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    let keys = images.classes().ids.into_iter().zip(images.views().ids);
    keys.enumerate().for_each(|(at, key)| groups.entry(key).or_default().push(at));
    groups.into_values().collect()
}
