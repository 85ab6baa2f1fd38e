//! From the cells of a file to labelled tables.

use std::collections::BTreeSet;

use nalgebra::DMatrix;

use crate::account::columns_phrase;
use crate::cell::is_missing;
use crate::columns::Finder;
use crate::grid::Grid;
use crate::layout::{
    Uses, empty_columns, find_keys, holds_words, is_category, is_unnamed, remove_empty_rows,
    remove_summary_row, take_header,
};
use crate::parse::parse;
use crate::table::Table;
use crate::{Account, Cause, Choice, Id, LabelledTable, MatrixOptions, TextColumn};

/// The rows below a file's header.
pub(crate) struct Sheet<'a> {
    grid: Grid<'a>,
    /// One for each column, or none.
    names: Vec<String>,
    keys: Vec<TextColumn>,
    pub account: Account,
}

/// The positions that a [`Choice`] asks for.
struct Asked {
    columns: Option<Vec<usize>>,
    labels: Vec<usize>,
    /// The labels and the exceptions.
    others: Vec<usize>,
    codes_categories: bool,
}

impl From<LabelledTable> for Sheet<'_> {
    fn from(LabelledTable { values, column_names, keys, account, .. }: LabelledTable) -> Self {
        Self {
            grid: Grid::of_samples(values),
            names: column_names.unwrap_or_default(),
            keys,
            account,
        }
    }
}

impl<'a> Sheet<'a> {
    pub fn of_text(table: &'a Table<'a>, options: &MatrixOptions) -> Result<Self, Cause> {
        let ((preamble, mut grid), mut account) = (parse(table)?, Account::default());
        let names = take_header(&mut grid, table, preamble, options.header, &mut account)?;
        account.has_detected_id = options.id == Id::Detect;
        Ok(Self { grid, names, keys: Vec::new(), account })
    }

    /// A table for each of the `choices`.
    pub fn tables(
        mut self,
        options: &MatrixOptions,
        choices: &[Choice],
    ) -> Result<Vec<LabelledTable>, Cause> {
        if self.grid.width == 0 || self.grid.height() == 0 {
            return Err(Cause::NoNumbers);
        }
        let finder = Finder::new(&self.names, self.grid.width);
        let asked = |choice: &Choice| {
            Ok(Asked {
                columns: choice
                    .columns
                    .as_ref()
                    .map(|columns| finder.all([columns]))
                    .transpose()?,
                labels: finder.all(&choice.labels)?,
                others: finder.all(choice.labels.iter().chain(&choice.except))?,
                codes_categories: choice.codes_categories,
            })
        };
        let asked = choices.iter().map(asked).collect::<Result<Vec<_>, Cause>>()?;
        let (dropped, absent) = finder.some(&options.drop)?;
        let given = match &options.id {
            Id::Given(columns) => Some(finder.all([columns])?),
            _ if options.triplets => Some(self.first_two(&dropped)),
            Id::Absent => Some(Vec::new()),
            Id::Detect => None,
        };
        self.account.absent.extend(absent);
        let is_data = self.set_aside(given, &dropped, &asked)?;

        let columns_of = |asked: &Asked| {
            let is_other = self.marks(&asked.others);
            let columns = asked.columns.clone().unwrap_or_else(|| (0..self.grid.width).collect());
            Vec::from_iter(columns.into_iter().filter(|&at| is_data[at] && !is_other[at]))
        };
        let columns: Vec<Vec<usize>> = asked.iter().map(columns_of).collect();
        let is_used =
            self.marks(columns.iter().chain(asked.iter().map(|asked| &asked.others)).flatten());
        let unused = Vec::from_iter((0..self.grid.width).filter(|&at| is_data[at] && !is_used[at]));
        self.leave_out(&unused, "not chosen");
        let tables = asked.iter().zip(columns).enumerate().map(|(at, (asked, columns))| {
            self.table(asked, columns, options.allows_missing, at + 1 == choices.len())
        });
        tables.collect()
    }

    /// The first two columns, but for any that are dropped and an unnamed index.
    fn first_two(&self, dropped: &[usize]) -> Vec<usize> {
        let has_index =
            self.names.first().is_some_and(|name| is_unnamed(name)) && self.grid.width > 3;
        (usize::from(has_index)..self.grid.width)
            .filter(|at| !dropped.contains(at))
            .take(2)
            .collect()
    }

    /// Takes the row names, and removes the padding. Returns which columns are data.
    fn set_aside(
        &mut self,
        given: Option<Vec<usize>>,
        dropped: &[usize],
        asked: &[Asked],
    ) -> Result<Vec<bool>, Cause> {
        let padding = empty_columns(&self.grid, &self.names);
        let chosen = |only_categories: bool| {
            let asked =
                asked.iter().filter(move |asked| asked.codes_categories || !only_categories);
            asked.flat_map(|asked| asked.columns.iter().flatten())
        };
        let has_no_id = given.as_ref().is_some_and(Vec::is_empty);
        let others = asked.iter().flat_map(|asked| &asked.others);
        let codes_all = asked.iter().any(|asked| asked.codes_categories && asked.columns.is_none());
        let is_coded = |&at: &usize| codes_all && is_category(&self.grid, &self.names, at);
        let coded = Vec::from_iter((0..self.grid.width).filter(is_coded));
        let is_taken = self.marks(others.chain(chosen(!has_no_id)).chain(&padding).chain(&coded));
        let uses = Uses {
            free: (0..self.grid.width)
                .filter(|&at| !is_taken[at] && self.grid.text.is_some())
                .collect(),
            is_dropped: self.marks(dropped),
            is_chosen: self.marks(chosen(false)),
            takes_all: asked.iter().any(|asked| asked.columns.is_none()),
            is_settled: given.is_some(),
        };
        remove_empty_rows(&mut self.grid, &mut self.account, false);
        remove_summary_row(&mut self.grid, &mut self.account);
        let found = find_keys(&self.grid, &self.names, &uses)?;
        let naming = given.unwrap_or_else(|| found.naming.clone());
        let is_reported = self.marks(naming.iter().chain(dropped));
        let spare: Vec<usize> =
            found.naming.into_iter().chain(found.spare).filter(|&at| !is_reported[at]).collect();
        if !naming.is_empty() {
            remove_empty_rows(&mut self.grid, &mut self.account, true);
            self.keys = naming.iter().map(|&at| self.text_column(at)).collect();
            self.account.row_names =
                naming.chunks(1).map(|at| columns_phrase(at, &self.names)).collect();
        }
        self.leave_out(&padding, "empty");
        self.leave_out(&spare, "identifiers");
        self.leave_out(
            &Vec::from_iter(dropped.iter().copied().filter(|at| !naming.contains(at))),
            "dropped",
        );
        let is_aside = self.marks([&padding, &spare, &naming, dropped].into_iter().flatten());
        Ok(is_aside.into_iter().map(|is_aside| !is_aside).collect())
    }

    fn marks<'c>(&self, columns: impl IntoIterator<Item = &'c usize>) -> Vec<bool> {
        let mut marks = vec![false; self.grid.width];
        columns.into_iter().for_each(|&at| marks[at] = true);
        marks
    }

    fn leave_out(&mut self, columns: &[usize], why: &str) {
        if !columns.is_empty() {
            self.account.left_out.push(format!("{} ({why})", columns_phrase(columns, &self.names)));
        }
    }

    fn text_column(&self, at: usize) -> TextColumn {
        TextColumn {
            name: self.names.get(at).cloned().unwrap_or_default(),
            cells: self.grid.texts(at),
        }
    }

    fn table(
        &mut self,
        asked: &Asked,
        columns: Vec<usize>,
        allows_missing: bool,
        is_last: bool,
    ) -> Result<LabelledTable, Cause> {
        if self.grid.height() == 0 {
            return Err(Cause::NoNumbers);
        } else if columns.is_empty() && asked.labels.is_empty() {
            return Err(Cause::Unsupported(format!(
                "has no column left for data. {}",
                self.account.to_string().trim_end_matches('.')
            )));
        }
        let mut labels: Vec<TextColumn> =
            asked.labels.iter().map(|&at| self.text_column(at)).collect();
        let cells = labels.iter_mut().flat_map(|label| &mut label.cells);
        // `None` and `-` may well be classes.
        cells
            .filter(|cell| matches!(cell.as_str(), "NA" | "<NA>" | "#N/A" | "NaN" | "nan"))
            .for_each(String::clear);

        let (categories, positions): (Vec<usize>, Vec<usize>) =
            (columns.into_iter()).partition(|&at| {
                asked.codes_categories
                    && self.grid.text.is_some()
                    && holds_words(self.grid.column(at))
            });
        self.grid.check(&positions, &self.names, allows_missing)?;
        let mut names: Vec<String> = positions
            .iter()
            .map(|&at| self.names.get(at).cloned().unwrap_or_else(|| at.to_string()))
            .collect();
        let mut values = self.grid.gather(&positions, is_last && categories.is_empty())?;
        for &at in &categories {
            values = self.with_indicators(values, &mut names, at, allows_missing)?;
            labels.push(self.text_column(at));
        }
        Ok(LabelledTable {
            values,
            column_names: (!self.names.is_empty() || !categories.is_empty()).then_some(names),
            keys: if is_last { std::mem::take(&mut self.keys) } else { self.keys.clone() },
            labels,
            account: Account { positions, ..self.account.clone() },
        })
    }

    /// Adds a feature of 0 and 1 for each level of a `column` of words, but the first.
    fn with_indicators(
        &self,
        values: DMatrix<f64>,
        names: &mut Vec<String>,
        column: usize,
        allows_missing: bool,
    ) -> Result<DMatrix<f64>, Cause> {
        let TextColumn { name, cells } = self.text_column(column);
        let is_absent = |cell: &str| is_missing(cell) && !cell.eq_ignore_ascii_case("none");
        if let Some(row) = cells.iter().position(|cell| is_absent(cell) && !allows_missing) {
            return Err(self.grid.fault_at(row, column, &self.names));
        }
        let levels = BTreeSet::from_iter(cells.iter().filter(|cell| !is_absent(cell)));
        let coded: Vec<&String> = levels.into_iter().skip(1).collect();
        let (earlier, length) = (values.nrows(), values.nrows() + coded.len());
        free_memory::check(length.saturating_mul(cells.len()).saturating_mul(size_of::<f64>()))?;
        names.extend(coded.iter().map(|level| format!("{name}={level}")));
        Ok(DMatrix::from_fn(length, cells.len(), |at, row| match at.checked_sub(earlier) {
            None => values[(at, row)],
            Some(_) if is_absent(&cells[row]) => f64::NAN,
            Some(level) => f64::from(*coded[level] == cells[row]),
        }))
    }
}
