//! The 32x32 crops of CMU PIE. Their files carry no pose, so `docs/data.md` gives the rule.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;

/// The name of the manifest that gives the poses of `pie32`.
pub const MANIFEST: &str = "illumination.csv";

const SUBJECTS: std::ops::RangeInclusive<u32> = 1..=68;
const POSES: [&str; 5] = ["C05", "C07", "C09", "C27", "C29"];
const FIRST_FLASH_IMAGE: u32 = 16;

pub fn place(member: &[&str]) -> Option<String> {
    let [.., "ca2", "data", "PIE", subject, file] = member else { return None };
    let image: u32 = file.strip_suffix(".jpg")?.parse().ok()?;
    SUBJECTS.contains(&subject.parse().ok()?).then(|| format!("{subject}/{image}.jpg"))
}

pub fn write_manifest(folder: &Path) -> Result<()> {
    let mut text = String::from("path,subject,view,light\n");
    for subject in SUBJECTS {
        let shots = POSES.into_iter().flat_map(|pose| (1..=21).map(move |light| (pose, light)));
        let taken = shots.filter(|&shot| !matches!((subject, shot), (38, ("C07" | "C27", 6..=8))));
        for (image, (pose, light)) in (FIRST_FLASH_IMAGE..).zip(taken) {
            writeln!(text, "{subject}/{image}.jpg,{subject},{pose},{light}")?;
        }
    }
    Ok(std::fs::write(folder.join(MANIFEST), text)?)
}
