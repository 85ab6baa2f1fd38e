//! Case 3 on corrupted images, which is where low-rank methods claim to help.

use anyhow::Result;
use eval::{Occlusion, SaltAndPepper};
use multiview::Trial;

use super::table1::PAPER;
use super::{case, heading};
use crate::data;
use crate::grid::{Case, Flags, Grid};

type Corrupt = fn(Trial, u64) -> Result<Trial, multiview::Error>;

const KINDS: [(&str, &str, Corrupt); 2] = [
    ("noise", "salt and pepper, 10%", |trial, seed| {
        trial.with_noise(SaltAndPepper { density: 0.1 }, seed)
    }),
    ("block", "a random block, 10%", |trial, seed| {
        trial.with_blocks(Occlusion { area: 0.1 }, seed)
    }),
];
const OTHERS: [&str; 8] = ["raw", "wpca", "lda", "mvda", "src", "rpca", "srcca", "auto"];
/// The methods lie far apart here, so one split ranks them. `--splits` adds the spread.
const SPLITS: u64 = 1;

pub fn reproduce(flags: Flags) -> Result<()> {
    let flags = flags.with_usual_splits(SPLITS);
    let usual: Vec<&str> = PAPER.iter().map(|&(name, _)| name).chain(OTHERS).collect();
    let (methods, pie) = (flags.methods(&usual, &[])?, data::load_pie()?);
    let corrupted = |(name, label, corrupt): (&str, &str, Corrupt)| {
        let clean = case(&pie.images, 3, flags.splits());
        let trial =
            clean.trial.map(|trial| Box::new(move |seed| Ok(corrupt(trial(seed)?, seed)?)) as _);
        Case { name: name.into(), label: label.into(), trial, ..clean }
    };
    let cases = flags.cases(KINDS.map(corrupted).into(), |case| case.name.clone())?;
    let grid = Grid::run(&cases, methods, &flags.set, &flags.cache()?)?;
    let page = heading("Noise and occlusion", "reproduce-corruption", &pie)
        + &format!(
            "Case 3, with every training image and probe corrupted on a share of its pixels. A block \
             holds random\ngrey levels. Accuracy in percent: the mean over {} split(s). \
             [Table 1](table1.md) has the clean case.\n\n{}",
            flags.splits(),
            grid.by_method()
        );
    grid.finish(&flags, "cslrjsr", "corruption.md", &page)
}
