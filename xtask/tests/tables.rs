//! The table commands, on a user's own PIE made of synthetic faces.

#[path = "../src/grid/cache.rs"]
mod cache;

use std::fmt::Write;
use std::fs;
use std::process::{Command, Output};

use anyhow::{Context, Result};
use eval::Pick;
use faceio::Image;
use facesynth::{Pose, Studio};
use multiview::Trial;
use serde_json::Value;
use tempfile::TempDir;

use crate::cache::Cache;

/// A data folder whose `pie` has the two poses of Case 1.
fn own_pie(retouch: fn(Image) -> Image) -> Result<TempDir> {
    let (root, poses) = (TempDir::new()?, vec![Pose::new("C02", 40.0), Pose::new("C14", -40.0)]);
    let size = "16x16".parse().map_err(anyhow::Error::msg)?;
    let faces = Studio { subjects: 5, lights: 13, poses, size, seed: 0 }.render();
    let (folder, mut manifest) =
        (root.path().join("pie"), String::from("path,subject,view,light\n"));
    fs::create_dir(&folder)?;
    for (at, sample) in faces.samples().iter().enumerate() {
        retouch(faces.image(at).context("it exists")?)
            .write_png(&folder.join(format!("{at}.png")))?;
        writeln!(
            manifest,
            "{at}.png,{},{},{}",
            sample.class,
            sample.view.clone().unwrap_or_default(),
            at % 13 + 1
        )?;
    }
    fs::write(folder.join("manifest.csv"), manifest)?;
    Ok(root)
}

fn run(root: &TempDir, line: &str) -> Result<Output> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.env("MULTIVIEW_DATA", root.path()).env("CARGO_TARGET_DIR", root.path().join("target"));
    Ok(command.args(line.split(' ')).output()?)
}

#[test]
fn poses_c02_and_c14_fill_case_1_and_a_second_run_resumes() -> Result<()> {
    let root = own_pie(|image| image)?;
    let entries: Vec<Value> =
        serde_json::from_slice(&run(&root, "reproduce-table1 --splits 1 --json")?.stdout)?;
    assert_eq!(entries.len(), 16);
    assert!(
        entries.iter().all(|entry| entry["case"] == 1 && entry["accuracy"].as_f64() > Some(30.0)),
        "{entries:#?}"
    );

    let again = run(&root, "reproduce-table1 --splits 1 --cases 1,2 --methods cslrjsr")?;
    assert!(String::from_utf8(again.stderr)?.contains("from an earlier run"));
    assert!(String::from_utf8(again.stdout)?.contains("no data (90.14)"));
    Ok(())
}

#[test]
fn a_failed_cell_shows_its_cause_and_spares_the_others() -> Result<()> {
    let root = own_pie(|image| Image::from_fn(image.size(), |_, _| 0.5))?;
    let output = run(&root, "reproduce-table1 --splits 1 --cases 1 --methods pca,raw")?;
    let page = String::from_utf8(output.stdout)?;
    assert!(!output.status.success());
    assert!(page.contains("failed: the samples do not vary") && page.contains("20.00"), "{page}");
    Ok(())
}

#[test]
fn an_absent_set_reads_no_data() -> Result<()> {
    let output = run(&TempDir::new()?, "reproduce-srcca --cases ar,defects")?;
    assert!(output.status.success() && String::from_utf8(output.stdout)?.contains("no data"));
    Ok(())
}

#[test]
fn a_result_is_reused_only_for_the_same_work() {
    let folder = TempDir::new().unwrap();
    let open = |machine, fresh| Cache::open(folder.path().into(), machine, fresh).unwrap();
    let cache = open("2 threads", false);
    let faces = Studio { subjects: 2, lights: 3, ..Default::default() }.render();
    let trial = Trial::split(&faces, Pick::First(2), 0).unwrap();
    let get = |cache: &Cache, trial, seed, name, new: u8| {
        cache.of(trial, seed).get_or(name, || Ok(new)).unwrap().0
    };
    assert_eq!(get(&cache, &trial, 0, "pca", 1), 1);
    assert_eq!(get(&cache, &trial, 0, "pca", 2), 1);

    let mut retouched = trial.clone();
    retouched.probes.images_mut().last().unwrap()[7] += 0.01;
    assert_eq!(get(&cache, &retouched, 0, "pca", 3), 3);
    assert_eq!(get(&cache, &trial, 1, "pca", 4), 4);
    assert_eq!(get(&cache, &trial, 0, "lda", 5), 5);
    assert_eq!(get(&open("4 threads", false), &trial, 0, "pca", 6), 6);
    assert_eq!(get(&open("2 threads", true), &trial, 0, "pca", 7), 7);
}
