//! Keeps the rows that all of a subcommand's tables have, and says which those are.

use anyhow::{Error, Result, anyhow, ensure};
use matrix_files::{LabelledTable, Mismatch, listed, match_rows};

use super::tables::{Request, TableFlags};
use crate::answer::note;

impl TableFlags {
    /// A table for each request, with the samples that all the tables have, in one order.
    pub fn read_matched(&self, requests: &[Request<'_>]) -> Result<Vec<LabelledTable>> {
        let mut tables = self.read(requests)?;
        if self.groups(requests).len() < 2 {
            return Ok(tables);
        }
        let matching = match_rows(&mut tables)
            .map_err(|mismatch| self.explain(&mismatch, requests, &tables))?;
        let how = match matching.by_name.len() {
            0 => "paired by position",
            all if all == tables.len() => "matched by name",
            _ => "matched by name where they have names, and otherwise by position",
        };
        note(&format!("The rows are {how}, and {} are in every table.", tables[0].values.ncols()));
        for (request, names) in requests.iter().zip(&matching.unmatched) {
            if !names.is_empty() {
                let (path, count, names) = (request.path.display(), names.len(), listed(names));
                note(&format!("{path}: left out {count} that another table lacks: {names}."));
            }
        }
        Ok(tables)
    }

    fn explain(
        &self,
        mismatch: &Mismatch,
        requests: &[Request<'_>],
        tables: &[LabelledTable],
    ) -> Error {
        let files = listed(mismatch.tables().iter().map(|&at| requests[at].path.display()));
        let have_like_columns = |&[first, second]: &[usize; 2]| match (
            &tables[first].column_names,
            &tables[second].column_names,
        ) {
            (Some(own), Some(other)) => own.iter().take(20).any(|name| other.contains(name)),
            _ => tables[first].values.nrows() == tables[second].values.nrows(),
        };
        let remedy = match mismatch {
            Mismatch::Disjoint { tables, .. } | Mismatch::Counts { tables, .. }
                if have_like_columns(tables) && !self.transposes() =>
            {
                "If the samples are the columns, give --transpose. Otherwise name the key with --id"
            }
            Mismatch::Counts { .. } => "If a column names the rows, give it with --id",
            Mismatch::Unnamed { .. } => {
                "Give it a column of names, or pair all rows by position with --no-id"
            }
            Mismatch::SharedColumn { .. } => "Name it with --id, or keep it as data with --no-id",
            Mismatch::RowNumbers { .. } => "Say which with `--id first` or --no-id",
            _ => "Name the key with --id, or pair the rows by position with --no-id",
        };
        anyhow!("{files} {mismatch}. {remedy}")
    }
}

/// Drops the samples that miss a value in any of the matched `tables`, and returns their names.
pub fn drop_incomplete(tables: &mut [LabelledTable]) -> Result<Vec<String>> {
    let Some(first) = tables.first() else { return Ok(Vec::new()) };
    let is_complete = |&at: &usize| {
        tables.iter().all(|table| !table.values.column(at).iter().any(|x| x.is_nan()))
    };
    let (kept, dropped): (Vec<usize>, Vec<usize>) =
        (0..first.values.ncols()).partition(is_complete);
    ensure!(
        !kept.is_empty(),
        "every row has a missing cell: leave out the emptiest columns with --drop-column"
    );
    let names: Vec<String> = dropped.into_iter().map(|at| first.row_name(at)).collect();
    if !names.is_empty() {
        let (count, all) = (names.len(), names.len() + kept.len());
        note(&format!("Left out {count} of {all} rows for missing cells: {}.", listed(&names)));
        tables.iter_mut().for_each(|table| *table = table.select_samples(&kept));
    }
    Ok(names)
}
