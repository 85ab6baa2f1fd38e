//! The table commands, on a user's own PIE made of synthetic faces.

use std::fmt::Write;
use std::fs;
use std::process::{Command, Output};

use anyhow::{Context, Result};
use faceio::Image;
use facesynth::{Pose, Studio};
use serde_json::Value;
use tempfile::TempDir;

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
    assert!(
        page.contains("failed: the samples do not vary") && page.contains("20.00"),
        "{page}"
    );
    Ok(())
}

#[test]
fn an_absent_set_reads_no_data() -> Result<()> {
    let output = run(&TempDir::new()?, "reproduce-srcca --cases ar,defects")?;
    assert!(output.status.success() && String::from_utf8(output.stdout)?.contains("no data"));
    Ok(())
}
