//! New subjects in poses that the gallery lacks, so that a method really has to bridge views.

use anyhow::Result;
use faceio::{ImageSet, Sample};
use multiview::{Trial, methods};

use super::{heading, shows};
use crate::data;
use crate::grid::{Case, Flags, Grid};

const GALLERY_POSE: &str = "C27";
const GALLERY_LIGHT: &str = "10";

pub fn reproduce(flags: Flags) -> Result<()> {
    let flags = flags.with_usual_splits(1);
    let usual: Vec<&str> = methods::ALL.iter().map(|method| method.name).collect();
    let (methods, pie) = (flags.methods(&usual, &[])?, data::load_pie()?);
    let trial = trial(&pie.images);
    let case = Case {
        name: "cross-view".into(),
        label: "accuracy (%)".into(),
        splits: flags.splits(),
        trial: trial.as_ref().map(|trial| Box::new(|_| Ok(trial.clone())) as _),
        adapt: |_, _| None,
    };
    let cases = flags.cases(vec![case], |case| case.name.clone())?;
    let grid = Grid::run(&cases, methods, &flags.set, &flags.cache()?)?;
    let page = heading("Across poses", "reproduce-cross-view", &pie)
        + &format!(
            "The first half of the subjects train, in all poses. The gallery is one image of each \
             other subject:\npose {GALLERY_POSE}, light {GALLERY_LIGHT}. The probes are their {} \
             images in the other poses.\n\"/\" marks a method that takes exactly two views, or needs \
             gallery images in the probe's view.\n\n{}",
            trial.as_ref().map_or(0, |trial| trial.probes.len()),
            grid.by_method()
        );
    grid.finish(&flags, "cslrjsr", "cross-view.md", &page)
}

/// `None` unless the manifest names that pose and light.
fn trial(pie: &ImageSet) -> Option<Trial> {
    let subjects = pie.classes().names;
    let trains = |sample: &Sample| subjects[..subjects.len() / 2].contains(&sample.class);
    let gallery = pie.filter(|one| {
        !trains(one) && shows(one, GALLERY_POSE) && one.light.as_deref() == Some(GALLERY_LIGHT)
    });
    let enrolled = gallery.classes().names;
    let probes = pie.filter(|one| enrolled.contains(&one.class) && !shows(one, GALLERY_POSE));
    (!probes.is_empty()).then(|| Trial {
        train: pie.filter(trains),
        gallery: Some(gallery),
        probes,
    })
}
