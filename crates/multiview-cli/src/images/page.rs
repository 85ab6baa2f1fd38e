//! Fills the HTML report from an evaluation's first split.

use std::path::Path;

use anyhow::{Context, Result};
use faceio::{Image, ImageSet, Size};
use multiview::Trial;
use report::{Evaluation, Mistake, Page, Plot, Table};

use super::results::Results;
use crate::progress::uninterrupted;

const MISTAKES_SHOWN: usize = 12;

pub fn write(
    path: &Path,
    data: &Path,
    protocol: String,
    summary: Table,
    trial: &Trial,
    results: &[Results],
) -> Result<()> {
    let name = data.file_name().unwrap_or(data.as_os_str()).to_string_lossy();
    let page = Page {
        title: format!("Recognition on {name}"),
        protocol: format!("{protocol} The curves and the mistakes are those of the first split."),
        summary,
        plots: plots(trial, results),
        evaluations: results.iter().map(|one| evaluation(trial, one)).collect::<Result<_>>()?,
    };
    let html = page.to_html()?;
    Ok(uninterrupted(|| {
        matrix_files::write_atomically(path, |file| file.write_all(html.as_bytes()))
    })?)
}

fn plots(trial: &Trial, results: &[Results]) -> Vec<Plot> {
    let mut by_rank = Plot::new("The right class is among the best k", "k", "probes (%)");
    let mut by_share =
        Plot::new("Answering only the highest scores", "probes answered (%)", "accuracy (%)");
    for Results { method, first, .. } in results {
        let mut answers: Vec<_> = first.matches.iter().zip(trial.probes.samples()).collect();
        answers.sort_by(|a, b| b.0[0].score.total_cmp(&a.0[0].score));
        let accuracy = |answered: usize, top: usize| {
            let answers = answers[..answered].iter();
            eval::accuracy(
                answers.map(|(best, probe)| best[..top].iter().any(|one| one.class == probe.class)),
            )
        };
        by_rank.add(
            method.name,
            (1..=answers[0].0.len()).map(|top| (top as f64, accuracy(answers.len(), top))),
        );
        let point = |tenths: usize| {
            (10.0 * tenths as f64, accuracy((answers.len() * tenths).div_ceil(10), 1))
        };
        by_share.add(method.name, (1..=10).map(point));
    }
    vec![by_rank, by_share]
}

fn evaluation(trial: &Trial, Results { method, first, .. }: &Results) -> Result<Evaluation> {
    let are_vectors = first.recogniser.vectors().is_some();
    let (probes, gallery) = (&trial.probes, trial.gallery.as_ref().unwrap_or(&trial.train));
    let best = |probe: usize| &first.matches[probe][0];
    let class = |probe: usize| &probes.samples()[probe].class;
    let mut wrong: Vec<usize> =
        (0..probes.len()).filter(|&at| best(at).class != *class(at)).collect();
    wrong.sort_by(|&a, &b| best(b).score.total_cmp(&best(a).score));
    let mistake = |&at: &usize| {
        Ok(Mistake {
            images: [shown(probes, at, are_vectors)?, shown(gallery, best(at).image, are_vectors)?],
            score: best(at).score,
        })
    };
    Ok(Evaluation {
        method: method.name.into(),
        answers: (0..probes.len()).map(|at| (class(at).clone(), best(at).class.clone())).collect(),
        mistakes: wrong.iter().take(MISTAKES_SHOWN).map(mistake).collect::<Result<_>>()?,
    })
}

fn shown(set: &ImageSet, at: usize, are_vectors: bool) -> Result<(String, String, Vec<u8>)> {
    let image = if are_vectors { tiles(set, at) } else { set.image(at) };
    let png = image.context("a match lies outside the gallery")?.to_png()?;
    let sample = &set.samples()[at];
    let name = Path::new(&sample.name).file_name().unwrap_or_default().to_string_lossy();
    Ok((sample.class.clone(), name.into(), png))
}

/// A feature vector as a square of greys. Each is the share of the set with a lower value there.
fn tiles(set: &ImageSet, at: usize) -> Option<Image> {
    let (values, side) = (set.pixels(), (set.size().pixels() - 1).isqrt() + 1);
    let grey = |row: usize| {
        let own = values.get((row, at))?;
        Some(values.row(row).iter().filter(|&other| other < own).count() as f32 / set.len() as f32)
    };
    Some(Image::from_fn(Size::new(side, side)?, |y, x| grey(y * side + x).unwrap_or(1.0)))
}
