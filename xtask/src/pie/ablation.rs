//! Which parts of CSLRJSR earn its score.

use anyhow::Result;
use faceio::ImageSet;
use lowrank_linalg::{Projection, unit_columns};
use multiview::cslrjsr::Orthonormalisation;
use multiview::methods::{learn_cslrjsr, unit_views};
use multiview::settings::Settings;
use multiview::{Context, Cslrjsr, Error, Learned, Method, Needs};
use subspace::Pca;

use super::{case, heading};
use crate::data;
use crate::grid::{Flags, Grid};

/// Two poses that are far apart, and two that are near.
const CASES: [usize; 2] = [3, 5];
/// The principal directions that mostly hold lighting.
const SKIPPED: usize = 10;

/// CSLRJSR with some fields changed. `--set` can change the others.
macro_rules! variant {
    ($name:literal, $title:literal, $($field:ident: $value:expr),+) => {{
        fn settings() -> Cslrjsr {
            Cslrjsr { $($field: $value,)+ ..Cslrjsr::default() }
        }
        let needs = Needs { settings: Settings(|| Box::new(settings())), ..Needs::NOTHING };
        method($name, $title, needs, |train, context| learn_cslrjsr(settings(), train, context))
    }};
}

type Learn = fn(&ImageSet, &Context<'_>) -> Result<Learned, Error>;

const fn method(name: &'static str, title: &'static str, needs: Needs, learn: Learn) -> Method {
    Method { name, title, about: title, needs, learn }
}

const FIXED: Needs = Needs { takes_dims: false, ..Needs::NOTHING };

static VARIANTS: &[Method] = &[
    method("start", "the random start alone", FIXED, start),
    variant!("no-low-rank", "the low-rank weight at 0", low_rank_weight: 0.0),
    variant!("no-joint", "the joint weight at 0", joint_weight: 0.0),
    variant!("no-weights", "both weights at 0", low_rank_weight: 0.0, joint_weight: 0.0),
    variant!("polar", "the polar factor", orthonormalisation: Orthonormalisation::Polar),
    variant!("wide", "600 directions", directions: Some(600)),
    variant!("wide-polar", "600 directions and the polar factor",
        directions: Some(600), orthonormalisation: Orthonormalisation::Polar),
    variant!("no-span", "no reduction to the span", directions: Some(1_000_000)),
    method("pca-11", "principal directions 11 to 210", FIXED, later_directions),
];

pub fn reproduce(flags: &Flags) -> Result<()> {
    let usual: Vec<&str> =
        ["cslrjsr"].into_iter().chain(VARIANTS.iter().map(|one| one.name)).collect();
    let (methods, pie) = (flags.methods(&usual, VARIANTS)?, data::load_pie()?);
    let cases = flags
        .cases(CASES.map(|at| case(&pie.images, at, flags.splits())).into(), |case| {
            case.name.clone()
        })?;
    let grid = Grid::run(&cases, methods, &flags.set, &flags.cache()?)?;
    let page = heading("Ablation of CSLRJSR", "reproduce-ablation", &pie)
        + &format!(
            "Accuracy in percent: the mean ± the standard deviation over {} splits.\n\n{}",
            flags.splits(),
            grid.by_method()
        );
    grid.finish(flags, "cslrjsr", "ablation.md", &page)
}

fn start(train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let start = Cslrjsr { seed: context.seed, ..Cslrjsr::default() }.start(&unit_views(train))?;
    Ok(Learned::projecting(&Projection::linear(start.projection), None))
}

fn later_directions(train: &ImageSet, _: &Context<'_>) -> Result<Learned, Error> {
    let pca = Pca { dims: SKIPPED + Cslrjsr::default().dims }
        .fit(&unit_columns(train.pixels().map(f64::from)))?;
    let basis = pca.basis.columns_range(SKIPPED.min(pca.basis.ncols() - 1)..).into_owned();
    Ok(Learned::projecting(&Projection { basis, ..pca }, None))
}
