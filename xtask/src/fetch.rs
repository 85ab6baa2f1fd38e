//! `cargo xtask fetch`.

use anyhow::Result;
use datasets::{SETS, Source, fetch, is_present};
use report::Table;

use crate::output;

#[derive(clap::Args)]
pub struct Fetch {
    /// The set. Without one, every set that can be downloaded
    set: Option<String>,
    /// Take the set's archive from this address or file instead
    #[arg(long, requires = "set")]
    from: Option<String>,
    /// Only list the sets
    #[arg(long, conflicts_with = "set")]
    list: bool,
}

impl Fetch {
    pub fn run(self) -> Result<()> {
        let root = datasets::root()?;
        if let Some(name) = &self.set {
            return fetch(datasets::named(name)?, self.from.as_deref(), &root);
        }
        let mut table = Table::new(["set", "state", "contents"]);
        for set in SETS {
            let state = match set.source {
                _ if is_present(&root.join(set.name)) => "here",
                Source::OnRequest(_) => "bring your own",
                Source::Download(_) if self.list => "not fetched",
                Source::Download(_) => fetch(set, None, &root).map(|()| "here")?,
            };
            table.push([set.name, state, set.about]);
        }
        output::print(&format!("In {}:\n\n{table}", root.display()))
    }
}
