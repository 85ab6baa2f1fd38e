//! The experiments on CMU PIE: the CSLRJSR paper's table and figures, and three tables that it lacks.

pub mod ablation;
mod check;
pub mod corruption;
pub mod cross_view;
pub mod figures;
pub mod table1;

use anyhow::Result;
use eval::Pick;
use faceio::{ImageSet, Sample};
use lowrank_linalg::{product, transposed, unit_columns};
use multiview::Trial;
use nalgebra::DMatrix;

use crate::data::Named;
use crate::grid::Case;

/// For each subject and pose.
const TRAINING: Pick = Pick::Random(10);

const POSES: [&[&str]; 11] = [
    &["C02", "C14"],
    &["C05", "C07"],
    &["C05", "C29"],
    &["C07", "C09"],
    &["C09", "C27"],
    &["C09", "C29"],
    &["C05", "C07", "C29"],
    &["C05", "C27", "C29"],
    &["C07", "C09", "C27"],
    &["C07", "C09", "C29"],
    &["C05", "C07", "C09", "C29"],
];

/// The paper's case of this `number`, counting from 1.
pub fn case(pie: &ImageSet, number: usize, splits: u64) -> Case<'_> {
    let poses = POSES[number - 1];
    let has_data = poses.iter().all(|pose| pie.samples().iter().any(|one| shows(one, pose)));
    let trial = move |seed| {
        let images = pie.filter(|sample| poses.iter().any(|pose| shows(sample, pose)));
        Ok(Trial::split(&images, TRAINING, seed)?)
    };
    Case {
        name: number.to_string(),
        label: format!("{number}: {}", poses.join(" ")),
        splits,
        trial: has_data.then(|| Box::new(trial) as _),
        adapt: |_, _| None,
    }
}

fn shows(sample: &Sample, pose: &str) -> bool {
    sample.view.as_ref().is_some_and(|view| view.eq_ignore_ascii_case(pose))
}

/// How a page starts.
fn heading(title: &str, command: &str, Named { name, images }: &Named) -> String {
    let inferred = if *name == "pie32" { " Its pose labels are inferred." } else { "" };
    format!(
        "# {title}\n\nFrom `cargo xtask {command}`, on the set `{name}`, whose crops are {}.{inferred}\n\
         Read [the notes](../results.md) before you cite these figures.\n\n",
        images.size()
    )
}

/// The accuracy of the nearest neighbour under a bare `projection`.
pub fn accuracy(Trial { train, probes, .. }: &Trial, projection: &DMatrix<f64>) -> Result<f64> {
    let features = |set: &ImageSet| {
        product(transposed(projection), &unit_columns(set.pixels().map(f64::from)))
    };
    let nearest = eval::nearest(&features(train)?, &features(probes)?)?;
    let answers = nearest.into_iter().zip(probes.samples());
    Ok(eval::accuracy(answers.map(|(at, probe)| train.samples()[at].class == probe.class)))
}
