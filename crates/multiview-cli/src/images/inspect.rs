use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use faceio::{Image, ImageSet, Size, Sizing, Skipped};
use serde_json::{Value, json};

use super::data::{DATA_HELP, Data, Input, described};
use super::words::counted;
use crate::answer::Answer;
use crate::outputs::{Force, Kind, Outputs, SHEET};
use crate::progress::uninterrupted;

/// Larger images are read scaled down, to bound the memory.
const MOST_PIXELS: usize = 256 * 256;
const SHEET_CLASSES: usize = 40;
const SHEET_COLUMNS: usize = 16;
const SHEET_CELL_PIXELS: usize = 64 * 64;
const SKIPPED_SHOWN: usize = 3;

#[derive(clap::Args)]
pub struct Inspect {
    #[arg(help = DATA_HELP, required = true)]
    data: Vec<PathBuf>,
    /// Bring the images to this size
    #[arg(long, value_name = "HxW")]
    size: Option<Size>,
    /// Draw a contact sheet as PNG: a row for each of the first 40 classes
    #[arg(long, value_name = "OUT", alias = "contact-sheet")]
    sheet: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    input: Input,
}

impl Inspect {
    pub fn run(self) -> Result<Answer> {
        let sizing = self.size.map_or(Sizing::AtMost(MOST_PIXELS), Sizing::Exact);
        let mut data = self.input.list(&self.data, sizing)?;
        if data.vectors().is_some() {
            ensure!(self.sheet.is_none(), "--sheet does not apply to feature vectors");
            return of_vectors(&data);
        }
        let mut outputs = Outputs::new(self.force, data.inputs());
        let skipped = std::mem::take(&mut data.skipped);
        let set = data.read()?;
        let (classes, views) = (set.classes(), set.views().names);
        let class_sizes: Vec<usize> = classes.members().iter().map(Vec::len).collect();
        let (fewest, most) =
            (class_sizes.iter().min().unwrap_or(&0), class_sizes.iter().max().unwrap_or(&0));
        let mean = set.pixels().iter().map(|&pixel| f64::from(pixel)).sum::<f64>()
            / set.pixels().len() as f64;
        let sizes = original_sizes(&set);
        let size = self.size.or(sizes.first().map(|&(size, _)| size)).unwrap_or(set.size());

        let mut lines = vec![
            format!("{} of {size}, with a mean grey of {mean:.3}", counted(set.len(), "image")),
            format!("{}, with {fewest} to {most} images each", counted(class_sizes.len(), "class")),
        ];
        if views.len() > 1 {
            lines.push(format!("{} views: {}", views.len(), views.join(", ")));
        }
        if let [(usual, count), _, ..] = sizes[..] {
            lines
                .push(format!("The files come in {} sizes, and {count} are {usual}.", sizes.len()));
        }
        lines.extend(skip_lines(&skipped));
        if let Some(path) = &self.sheet {
            let sheet = contact_sheet(&set).context("there is no image to draw")?;
            outputs.claim(path, Kind::Picture { software: SHEET, image: &sheet })?;
            uninterrupted(|| sheet.write_png_as(SHEET, path))?;
            lines.push(format!("Drew {}", path.display()));
        }
        let to_json = |file: &Skipped| json!({ "path": file.path.to_string_lossy(), "reason": file.reason.to_string() });
        let json = json!({
            "samples": set.len(),
            "classes": class_sizes.len(),
            "views": views.len(),
            "height": size.height(),
            "width": size.width(),
            "sizes": sizes.len(),
            "mean": mean,
            "skipped": skipped.iter().map(to_json).collect::<Value>(),
        });
        Ok(Answer { text: lines.join("\n"), json })
    }
}

fn of_vectors(data: &Data) -> Result<Answer> {
    let (samples, classes) = (data.samples().len(), data.outline()?.classes().names.len());
    let (noun, form) = described(data.size(), data.vectors());
    let widths = Vec::from_iter(data.vectors().iter().flat_map(|it| &it.views).map(|view| view.1));
    Ok(Answer {
        text: format!("{samples} {noun} {form}\n{}", counted(classes, "class")),
        json: json!({ "samples": samples, "classes": classes, "views": widths.len(), "widths": widths }),
    })
}

/// With how many images have each, the commonest first.
fn original_sizes(set: &ImageSet) -> Vec<(Size, usize)> {
    let mut counts = BTreeMap::new();
    for sample in set.samples() {
        *counts.entry(sample.original_size.unwrap_or(set.size())).or_insert(0) += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}

fn skip_lines(skipped: &[Skipped]) -> Vec<String> {
    let mut by_reason: BTreeMap<_, Vec<_>> = BTreeMap::new();
    skipped.iter().for_each(|file| {
        by_reason.entry(file.reason).or_default().push(file.path.to_string_lossy())
    });
    let line = |(reason, paths): (_, Vec<_>)| {
        let more = if paths.len() > SKIPPED_SHOWN { ", ..." } else { "" };
        let shown = paths[..paths.len().min(SKIPPED_SHOWN)].join(", ");
        format!("Skipped {} ({reason}): {shown}{more}", paths.len())
    };
    by_reason.into_iter().map(line).collect()
}

fn contact_sheet(set: &ImageSet) -> Option<Image> {
    let (cell, members) = (set.size().at_most(SHEET_CELL_PIXELS), set.classes().members());
    let columns = members.iter().map(Vec::len).max()?.min(SHEET_COLUMNS);
    let picture = |class: &[usize], column: usize| {
        let image =
            class.get(column * class.len().max(columns) / columns).and_then(|&at| set.image(at));
        image.map_or_else(|| Image::from_fn(cell, |_, _| 1.0), |image| image.resized(cell))
    };
    let rows = members.iter().take(SHEET_CLASSES);
    let cells = rows.flat_map(|class| (0..columns).map(|column| picture(class, column)));
    Image::sheet(&cells.collect::<Vec<_>>(), columns)
}
