//! A limit on the size of files stops a write half way: by a signal that kills the command or,
//! where that is ignored, by an error like a full disk's.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use crate::images::desk_with_faces;

#[test]
fn a_kill_or_a_full_disk_leaves_the_old_model_whole() {
    let desk = desk_with_faces();
    desk.json("train faces --out model --method pca");
    let old = fs::read(desk.path("model")).unwrap();
    for (trap, is_killed) in [("", true), ("trap '' XFSZ;", false)] {
        for line in ["enroll model a", "train faces --out model --method raw"] {
            let script = format!("{trap} ulimit -c 0; ulimit -f 16; exec \"$0\" {line}");
            let mut shell = Command::new("sh");
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_multiview")]).current_dir(&desk.0);
            let output = shell.output().unwrap();
            assert_eq!(output.status.signal().is_some(), is_killed);
            assert!(
                is_killed
                    || String::from_utf8_lossy(&output.stderr).contains("model: File too large")
            );
            assert!(fs::read(desk.path("model")).unwrap() == old);
        }
    }
}
