//! Reads the tables of a subcommand, and says what it made of them.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use matrix_files::{
    Choice, Columns, Header, Id, LabelledTable, MatrixOptions, Source, extension, listed,
    read_tables,
};
use serde_json::{Value, json};

use crate::answer::note;

/// How to read the tables.
#[derive(clap::Args, Default)]
pub struct TableFlags {
    /// The first row names the columns, even if it holds numbers
    #[arg(long)]
    header: bool,
    /// The first row is a sample, whatever it holds
    #[arg(long, conflicts_with = "header")]
    no_header: bool,
    /// The column that names the rows, or several with commas. Give it once for all inputs, or once for each
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    id: Vec<Columns>,
    /// Use no row names, and pair rows by position
    #[arg(long, conflicts_with = "id")]
    no_id: bool,
    /// Leave columns out: a name, a position from 0, -1 for the last, or a range such as b0:b2. May be repeated
    #[arg(long, value_name = "C", allow_negative_numbers = true)]
    drop_column: Vec<Columns>,
    /// Each column of the files is a sample
    #[arg(long)]
    transpose: bool,
    /// The array of a MAT or npz file, such as `X` or `data.views{2}`, or the sheet of a workbook. Give one for all inputs, or one each
    #[arg(long, visible_alias = "sheet", value_name = "NAME")]
    array: Vec<String>,
}

/// One table that is wanted from a file.
#[derive(Clone)]
pub struct Request<'a> {
    pub path: &'a Path,
    /// Without them, it has all the columns of data.
    pub columns: Option<&'a Columns>,
    pub except: Vec<&'a Columns>,
    /// Columns to read as text.
    pub labels: Option<&'a Columns>,
    pub allows_missing: bool,
    /// Whether a column of words becomes columns of 0 and 1.
    pub codes_categories: bool,
    /// Whether the file lists a row, a column and a value in each line.
    pub triplets: bool,
}

impl<'a> Request<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self {
            path,
            columns: None,
            except: Vec::new(),
            labels: None,
            allows_missing: false,
            codes_categories: false,
            triplets: false,
        }
    }

    fn choice(&self) -> Choice {
        Choice {
            columns: self.columns.cloned(),
            except: self.except.iter().copied().cloned().collect(),
            labels: self.labels.cloned(),
            codes_categories: self.codes_categories,
        }
    }
}

impl TableFlags {
    pub fn is_given(&self) -> bool {
        self.header || self.no_header || !self.array.is_empty() || self.speaks_of_columns()
    }

    pub fn transposes(&self) -> bool {
        self.transpose
    }

    /// Whether the user has said which columns name the rows, or that none does.
    pub fn settles_id(&self) -> bool {
        self.no_id || !self.id.is_empty()
    }

    fn speaks_of_columns(&self) -> bool {
        self.settles_id() || self.transpose || !self.drop_column.is_empty()
    }

    /// Refuses a flag that applies to none of the `inputs`.
    pub fn check(&self, inputs: &[PathBuf]) -> Result<()> {
        let files = || inputs.iter().filter(|input| !input.is_dir());
        let has_cells = files().any(|file| matches!(Source::of(file), Ok(Source::Cells)));
        let has_arrays =
            files().any(|file| ["mat", "npz", "xlsx", ""].contains(&&*extension(file)));
        ensure!(
            has_cells || !(self.header || self.no_header),
            "--header and --no-header apply only to text files and workbooks"
        );
        ensure!(
            has_arrays || self.array.is_empty(),
            "--array applies only to MAT, npz and xlsx files"
        );
        ensure!(
            files().count() > 0 || !self.speaks_of_columns(),
            "--drop-column, --id, --no-id and --transpose apply only to tables"
        );
        for (flag, times) in [("--array", self.array.len()), ("--id", self.id.len())] {
            ensure!(
                times <= 1 || times == inputs.len(),
                "{flag} is given {times} times: give it once, or once for each input"
            );
        }
        Ok(())
    }

    /// A table for each request. A file that serves several is read once.
    pub fn read(&self, requests: &[Request<'_>]) -> Result<Vec<LabelledTable>> {
        let mut tables = vec![LabelledTable::default(); requests.len()];
        let groups = self.groups(requests);
        for (options, places) in &groups {
            let path = requests[places[0]].path;
            let choices: Vec<Choice> = places.iter().map(|&at| requests[at].choice()).collect();
            let found = read_tables(path, options, &choices)?;
            let widths = listed(found.iter().map(|table| table.values.nrows()));
            let (samples, account) = (found[0].values.ncols().to_string(), &found[0].account);
            let [samples, values] =
                [(samples, "sample"), (widths, "value")].map(|(count, noun)| {
                    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
                });
            note(&format!("{}: {samples} of {values}. {account}", path.display()));
            places.iter().zip(found).for_each(|(&at, table)| tables[at] = table);
        }
        let is_nowhere =
            |name: &&String| tables.iter().all(|table| table.account.absent.contains(name));
        if let Some(name) = tables.iter().flat_map(|table| &table.account.absent).find(is_nowhere) {
            bail!("--drop-column: no input has the column {name:?}");
        }
        Ok(tables)
    }

    /// The requests that one reading serves, with its options.
    pub(super) fn groups(&self, requests: &[Request<'_>]) -> Vec<(MatrixOptions, Vec<usize>)> {
        let mut groups: Vec<(MatrixOptions, Vec<usize>)> = Vec::new();
        for at in 0..requests.len() {
            let options = self.options(requests, at);
            let is_same = |group: &&mut (_, Vec<usize>)| {
                group.0 == options && requests[group.1[0]].path == requests[at].path
            };
            match groups.iter_mut().find(is_same) {
                Some(group) => group.1.push(at),
                None => groups.push((options, vec![at])),
            }
        }
        groups
    }

    /// How the request `at` is read.
    pub fn options(&self, requests: &[Request<'_>], at: usize) -> MatrixOptions {
        let mut alike =
            (0..requests.len()).filter(|&other| requests[other].path == requests[at].path);
        // A request beyond the inputs follows an input of the same path, or else the last.
        let first = alike.clone().next().unwrap_or(at);
        let place =
            |given: usize| [at, first].into_iter().find(|&at| at < given).or(given.checked_sub(1));
        MatrixOptions {
            header: match (self.header, self.no_header) {
                (true, _) => Header::Present,
                (_, true) => Header::Absent,
                _ => Header::Detect,
            },
            id: match place(self.id.len()) {
                Some(at) => Id::Given(self.id[at].clone()),
                None if self.no_id => Id::Absent,
                None => Id::Detect,
            },
            drop: self.drop_column.clone(),
            array: place(self.array.len()).map(|at| self.array[at].clone()),
            allows_missing: alike.any(|at| requests[at].allows_missing),
            transpose: self.transpose,
            triplets: requests[at].triplets,
        }
    }
}

/// What was made of an input, for an answer's JSON.
pub fn account_json(path: &Path, table: &LabelledTable) -> Value {
    json!({
        "file": path.to_string_lossy(),
        "header": table.account.header,
        "row_names": table.account.row_names,
        "samples": table.values.ncols(),
        "columns": table.values.nrows(),
        "left_out": table.account.left_out,
    })
}
