use anyhow::{Result, ensure};
use multiview::Method;
use multiview::settings::Assignment;
use report::Format;

use super::cache::Cache;
use crate::output;

/// The splits of a full run, unless its table says otherwise.
const SPLITS: u64 = 5;

/// What every table's command takes. Only a run of everything, at the defaults, writes docs.
#[derive(clap::Args)]
pub struct Flags {
    /// Only these cases, separated by commas
    #[arg(long, value_delimiter = ',')]
    cases: Vec<String>,
    /// Only these methods, separated by commas
    #[arg(long, value_delimiter = ',')]
    methods: Vec<String>,
    /// How many splits, from seed 0 on [default: those of the published table]
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..=1000))]
    splits: Option<u64>,
    /// Change a setting: NAME=VALUE or METHOD.NAME=VALUE. NAME=a,b,c chooses by cross-validation
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<Assignment>,
    /// Print markdown (the page), csv (a row for each cell) or latex (the tables)
    #[arg(long, conflicts_with = "json")]
    pub format: Option<Format>,
    /// Compute everything again, even what an earlier run finished
    #[arg(long)]
    pub fresh: bool,
    /// Print an array of {case, method, accuracy, fit_seconds, rounds, settings, ...}
    #[arg(long)]
    pub json: bool,
    #[arg(skip = SPLITS)]
    usual_splits: u64,
}

impl Flags {
    pub fn with_usual_splits(self, usual_splits: u64) -> Self {
        Self { usual_splits, ..self }
    }

    pub fn splits(&self) -> u64 {
        self.splits.unwrap_or(self.usual_splits)
    }

    pub fn is_full(&self) -> bool {
        self.cases.is_empty()
            && self.methods.is_empty()
            && self.set.is_empty()
            && self.splits() == self.usual_splits
    }

    pub fn cache(&self) -> Result<Cache> {
        Cache::open(output::scratch("results")?, &output::processor(), self.fresh)
    }

    /// Those of `all` that were asked for. `yaleb` asks for `yaleb-30` and `yaleb-32`.
    pub fn cases<C>(&self, all: Vec<C>, name: impl Fn(&C) -> String) -> Result<Vec<C>> {
        let selects = |asked: &str, name: &str| {
            [name, name.split('-').next().unwrap_or(name)].contains(&&*asked.trim().to_lowercase())
        };
        let names: Vec<String> = all.iter().map(&name).collect();
        for asked in &self.cases {
            let known = names.iter().any(|name| selects(asked, name));
            ensure!(known, "there is no case {asked:?}: choose from {}", names.join(", "));
        }
        let wanted = |case: &C| self.cases.iter().any(|asked| selects(asked, &name(case)));
        Ok(all.into_iter().filter(|case| self.cases.is_empty() || wanted(case)).collect())
    }

    /// The methods asked for, or else the `usual` ones. `own` are those outside the one list.
    pub fn methods(&self, usual: &[&str], own: &'static [Method]) -> Result<Vec<&'static Method>> {
        let asked: Vec<&str> = self.methods.iter().map(String::as_str).collect();
        let find = |name: &&str| {
            let own = own.iter().find(|method| method.name.eq_ignore_ascii_case(name));
            Ok(own.map_or_else(|| Method::named(name), Ok)?)
        };
        let methods = if asked.is_empty() { usual } else { &asked }.iter().map(find);
        let methods = methods.collect::<Result<Vec<_>>>()?;
        Method::check_settings(&methods, &self.set)?;
        Ok(methods)
    }
}
