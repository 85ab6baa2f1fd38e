//! Which columns of which files make the views and the covariates.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use matrix_files::{Cause, Columns, LabelledTable, TextColumn};

use super::covariates::Coding;
use super::data::{Data, View};
use super::saved::{Saved, SavedView};
use crate::matrices::matching::drop_incomplete;
use crate::matrices::tables::{Request, TableFlags, account_json};

#[derive(clap::Args)]
pub struct Sources {
    /// A table for each view, X first, or one table that holds them all. `-` is standard input
    #[arg(required = true)]
    views: Vec<PathBuf>,
    /// X's columns: names, positions from 0 or ranges, such as `age,b0:b2` [default: all the others]
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    x_columns: Option<Columns>,
    /// Y's columns. Repeat it for later views
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    y_columns: Vec<Columns>,
    /// A table of covariates, whose effect is taken out of every view. Words count as categories
    #[arg(long, value_name = "FILE")]
    covariates: Option<PathBuf>,
    /// The covariates' columns, in that table or else in X's
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    covariate_columns: Option<Columns>,
    /// A column of X's table whose groups colour the samples in the report
    #[arg(
        long,
        alias = "color-by",
        value_name = "C",
        allow_negative_numbers = true,
        requires = "report"
    )]
    colour_by: Option<Columns>,
    /// Leave out the rows that have a missing cell
    #[arg(long)]
    drop_missing: bool,
    #[command(flatten)]
    tables: TableFlags,
}

impl Sources {
    pub fn paths(&self) -> Vec<PathBuf> {
        self.views.iter().chain(&self.covariates).cloned().collect()
    }

    pub fn is_one_table(&self) -> bool {
        self.views.len() == 1
    }

    /// How many views are asked for.
    pub fn count(&self) -> Result<usize> {
        ensure!(
            !self.is_one_table() || self.x_columns.is_some() || !self.y_columns.is_empty(),
            "two views are needed: give a second table, or divide this one with --x-columns and --y-columns"
        );
        Ok(if self.is_one_table() { self.y_columns.len().max(1) + 1 } else { self.views.len() })
    }

    /// The `count` views that the flags describe.
    pub fn read(&self, count: usize) -> Result<Data> {
        let columns = Vec::from_iter((0..count).map(|view| self.columns(view).cloned()));
        let has_covariates = self.covariates.is_some() || self.covariate_columns.is_some();
        let covariates = has_covariates.then_some(self.covariate_columns.as_ref());
        self.gather(&Vec::from_iter(0..count), &columns, covariates, None)
    }

    /// Some `views` of a saved fit. Their columns are found by name, unless the flags choose them.
    pub fn read_for(&self, saved: &Saved, views: Vec<usize>) -> Result<Data> {
        let (count, given) = (saved.views.len(), self.views.len());
        ensure!(
            given == 1 || given == count,
            "the fit has {count} views: give a table for each, or one table"
        );
        let columns = |(view, saved): (usize, &SavedView)| {
            self.columns(view).cloned().or_else(|| saved.names.as_ref().map(Columns::named))
        };
        let columns = Vec::from_iter(saved.views.iter().enumerate().map(columns));
        let is_given = self.covariates.is_some() || self.covariate_columns.is_some();
        let coding = saved.covariates.as_ref();
        let chosen = self.covariate_columns.clone().or_else(|| coding?.columns());
        ensure!(coding.is_some() || !is_given, "the fit has no covariates");
        ensure!(
            coding.is_none() || is_given || chosen.is_some(),
            "the fit has covariates: give them with --covariates or --covariate-columns"
        );
        let gather =
            |columns| self.gather(&views, columns, coding.map(|_| chosen.as_ref()), coding);
        let flags = Vec::from_iter((0..count).map(|view| self.columns(view).cloned()));
        let data = gather(&columns).or_else(|error| match error.downcast_ref() {
            Some(matrix_files::Error { cause: Cause::NoSuchColumn(_), .. }) => bail!(
                "{error}. The fit's columns are found by name. Give a table for each view and any \
                 --covariates, ask for one view's scores alone, or choose the columns with \
                 --x-columns and --y-columns"
            ),
            // A name that the file has twice is settled if the flags leave just the fit's columns.
            Some(matrix_files::Error { cause: Cause::Unsupported(_), .. }) => {
                let is_as_saved =
                    |view: &View| view.table.column_names == saved.views[view.place].names;
                gather(&flags).ok().filter(|data| data.views.iter().all(is_as_saved)).ok_or(error)
            }
            _ => Err(error),
        })?;
        for View { place, name, table } in &data.views {
            let (expected, found) = (saved.views[*place].width, table.values.nrows());
            ensure!(expected == found, "{name} has {found} columns, but the fit has {expected}");
        }
        Ok(data)
    }

    fn columns(&self, view: usize) -> Option<&Columns> {
        view.checked_sub(1).map_or(self.x_columns.as_ref(), |later| self.y_columns.get(later))
    }

    fn path(&self, view: usize) -> &PathBuf {
        self.views.get(view).unwrap_or(&self.views[0])
    }

    /// `columns` has an entry for every view of the fit. `covariates` is set if there are any, and
    /// holds their columns if those are chosen.
    fn gather(
        &self,
        views: &[usize],
        columns: &[Option<Columns>],
        covariates: Option<Option<&Columns>>,
        coding: Option<&Coding>,
    ) -> Result<Data> {
        ensure!(
            self.y_columns.len() < columns.len(),
            "--y-columns is given for more views than there are"
        );
        self.tables.check(&self.paths())?;
        let request = |path, columns| Request {
            columns,
            allows_missing: self.drop_missing,
            ..Request::new(path)
        };
        let mut requests = Vec::from_iter(
            views.iter().map(|&view| request(self.path(view), columns[view].as_ref())),
        );
        requests[0].labels = self.colour_by.as_ref();
        let covariates_path = self.covariates.as_ref().unwrap_or(self.path(0));
        requests.extend(covariates.map(|columns| Request {
            codes_categories: true,
            ..request(covariates_path, columns)
        }));
        share_out(&mut requests);

        let mut tables = self.tables.read_matched(&requests)?;
        let inputs = requests
            .iter()
            .zip(&tables)
            .map(|(request, table)| account_json(request.path, table))
            .collect();
        let dropped = if self.drop_missing { drop_numbered(&mut tables)? } else { Vec::new() };
        let covariates = tables.split_off(views.len()).pop().map(|table| {
            let coding = coding.cloned().unwrap_or_else(|| Coding::of(&table));
            let values =
                coding.values(&table).with_context(|| covariates_path.display().to_string())?;
            anyhow::Ok((coding, values))
        });
        let view = |(place, table): (usize, LabelledTable)| {
            let letter =
                ["X", "Y"].get(place).map_or(format!("view {}", place + 1), |&it| it.into());
            let file = self.path(place).file_name().unwrap_or_default().display();
            View { place, name: format!("{letter} ({file})"), table }
        };
        let views = Vec::from_iter(views.iter().copied().zip(tables).map(view));
        if self.is_one_table() {
            refuse_shared_columns(&views)?;
        }
        Ok(Data { views, covariates: covariates.transpose()?, dropped, inputs })
    }
}

/// A request for all of a file's columns leaves out those that the others choose there.
fn share_out(requests: &mut [Request<'_>]) {
    let all = requests.to_vec();
    for request in requests.iter_mut().filter(|request| request.columns.is_none()) {
        let alike = all.iter().filter(|other| other.path == request.path);
        request.except =
            alike.flat_map(|other| other.columns.into_iter().chain(other.labels)).collect();
    }
}

/// Rows without names get their numbers, so that the scores can still be traced to the input.
fn drop_numbered(tables: &mut [LabelledTable]) -> Result<Vec<String>> {
    if tables[0].keys.is_empty()
        && tables.iter().any(|table| table.values.iter().any(|x| x.is_nan()))
    {
        let cells = (1..=tables[0].values.ncols()).map(|row| row.to_string()).collect();
        let numbers = TextColumn { name: "row".into(), cells };
        tables.iter_mut().for_each(|table| table.keys = vec![numbers.clone()]);
    }
    drop_incomplete(tables)
}

/// A column in two views would give a correlation of 1.
fn refuse_shared_columns(views: &[View]) -> Result<()> {
    let mut owners = HashMap::new();
    for View { place, name, table } in views {
        for at in 0..table.values.nrows() {
            let column = table.column_name(at);
            let &mut (first, row) = owners.entry(column.clone()).or_insert((*place, at));
            let owner = views.iter().find(|view| view.place == first && first != *place);
            if let Some(owner) =
                owner.filter(|owner| owner.table.values.row(row) == table.values.row(at))
            {
                bail!(
                    "the column {column:?} is in both {} and {name}: choose it for one view only",
                    owner.name
                );
            }
        }
    }
    Ok(())
}
