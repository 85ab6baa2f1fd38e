use anyhow::Result;
use multiview::{Method, Trial};

/// A row of a table.
pub struct Case<'a> {
    /// What `--cases` and the JSON call it.
    pub name: String,
    pub label: String,
    pub splits: u64,
    /// Gives the trial of each seed, unless the data are missing.
    pub trial: Option<Box<dyn Fn(u64) -> Result<Trial> + Sync + 'a>>,
    /// Changes the trial for a method that the protocol treats differently.
    pub adapt: fn(&Method, &Trial) -> Option<Trial>,
}
