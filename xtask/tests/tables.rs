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
use testkit::assert_snapshot_near;

use crate::cache::Cache;

const LIGHTS: usize = 21;

/// A data folder whose `pie` has the two poses of Case 1.
fn own_pie(retouch: fn(Image) -> Image) -> Result<TempDir> {
    let (root, poses) = (TempDir::new()?, vec![Pose::new("C02", 40.0), Pose::new("C14", -40.0)]);
    let size = "16x16".parse().map_err(anyhow::Error::msg)?;
    let faces = Studio { subjects: 8, lights: LIGHTS, poses, size, seed: 0 }.render();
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
            at % LIGHTS + 1
        )?;
    }
    fs::write(folder.join("manifest.csv"), manifest)?;
    Ok(root)
}

fn run(root: &TempDir, line: &str) -> Result<Output> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.env("MULTIVIEW_DATA", root.path()).env("CARGO_TARGET_DIR", root.path().join("target"));
    // Each fit then has one thread, in any run.
    command.env("RAYON_NUM_THREADS", "1").current_dir(root);
    Ok(command.args(line.split(' ')).output()?)
}

#[test]
fn a_whole_table_keeps_its_figures_and_a_second_run_resumes() -> Result<()> {
    let root = own_pie(|image| image)?;
    let entries: Vec<Value> =
        serde_json::from_slice(&run(&root, "reproduce-table1 --splits 1 --json")?.stdout)?;
    assert!(entries.iter().all(|entry| entry["case"] == 1));
    let lines = |chaotic: bool| {
        let is_chaotic =
            |entry: &&Value| ["cslrjsr", "lrcs"].iter().any(|&it| entry["method"] == it);
        let line = |entry: &Value| {
            let number = |name: &str| entry[name].as_f64().unwrap_or(0.0);
            format!(
                "{} {:.2} in {:.1} rounds\n",
                entry["method"],
                number("accuracy"),
                number("rounds")
            )
        };
        String::from_iter(entries.iter().filter(|it| is_chaotic(it) == chaotic).map(line))
    };
    // That is one probe, and about the scatter of the iterations that amplify rounding.
    assert_snapshot_near!("table1", lines(false), 0.01);
    assert_snapshot_near!("table1-chaotic", lines(true), 0.08);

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
    assert!(page.contains("failed: the samples do not vary") && page.contains("12.50"), "{page}");
    Ok(())
}

#[test]
fn the_check_passes_a_true_page_and_fails_a_false_one() -> Result<()> {
    let (root, table) = (own_pie(|image| image)?, "reproduce-table1 --cases 1 --methods wpca,raw");
    let page = String::from_utf8(run(&root, &format!("{table} --splits 3"))?.stdout)?;
    let check = |page: &str, flags: &str| {
        fs::write(root.path().join("page.md"), page)?;
        let output = run(&root, &format!("{table} --check page.md {flags}"))?;
        anyhow::Ok((output.status.success(), String::from_utf8(output.stderr)?))
    };
    for splits in ["--splits 1", "--splits 3"] {
        let (passed, said) = check(&page, splits)?;
        assert!(passed && !said.contains("earlier run"), "{said}");
    }
    let figure = page.split(" ± ").nth(1).and_then(|it| it.rsplit(' ').next()).context("a cell")?;
    let moved = page.replace(figure, &format!("{:.2}", figure.parse::<f64>()? - 0.5));
    for (page, flags, cause) in [
        (&*moved, "--splits 3", "1 of 2 cells are outside"),
        (&page, "--splits 3 --set dims=2", "1 of 2 cells are outside"),
        (&page, "--splits 4", "only 3 splits"),
        (&page.replace("Raw pixels", "Other"), "--splits 1", "no figure for raw"),
        (&page.replace("`pie`", "`pie32`"), "--splits 1", "of the set pie32"),
    ] {
        let (passed, said) = check(page, flags)?;
        assert!(!passed && said.contains(cause), "{said}");
    }
    Ok(())
}

#[test]
fn settings_reach_the_methods_and_every_format_compares_them() -> Result<()> {
    let root = own_pie(|image| image)?;
    let print = |flags: &str| {
        let line = format!("reproduce-table1 --cases 1 --splits 2 --methods raw,pca {flags}");
        anyhow::Ok(String::from_utf8(run(&root, &line)?.stdout)?)
    };
    let entries: Vec<Value> = serde_json::from_str(&print("--set dims=1 --json")?)?;
    let number = |name: &str| entries[1][name].as_f64().context("a number");
    assert_eq!(
        (&entries[1]["settings"], &entries[1]["against"]),
        (&"dims=1".into(), &"raw".into())
    );
    assert!(number("low")? < number("accuracy")? && number("accuracy")? < number("high")?);
    assert!(number("difference")? < -20.0 && number("difference_low")? < number("difference")?);
    assert!(print("--set dims=1,40")?.contains("dims=40"));
    assert!(print("--format csv")?.starts_with("case,method,accuracy,deviation,low,high,"));
    assert_eq!(print("--format latex")?.matches("\\begin{tabular}").count(), 2);
    assert_eq!(print("--set lambda1=1")?, "");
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
    let cache = open("one processor", false);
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
    assert_eq!(get(&open("another", false), &trial, 0, "pca", 6), 6);
    assert_eq!(get(&open("one processor", true), &trial, 0, "pca", 7), 7);
    assert_eq!(get(&cache.on_threads(2), &trial, 0, "pca", 8), 8);
}
