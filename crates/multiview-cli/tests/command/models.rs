//! `train` and `enroll` lose nobody, and keep a model private.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::images::desk_with_faces;

const TRAIN: &str = "train faces --method pca --out model";

#[test]
fn training_again_drops_enrolled_classes_only_by_force() {
    let desk = desk_with_faces();
    desk.json(TRAIN);
    desk.json("enroll model a");
    desk.refuses_and_keeps_all(TRAIN, "would lack: s7.");
    assert_eq!(desk.json(&format!("{TRAIN} --force"))["classes"], 6);

    fs::rename(desk.path("a/s7"), desk.path("faces/s7")).unwrap();
    assert_eq!(desk.json(TRAIN)["classes"], 7);
}

#[test]
fn writers_wait_for_the_lock_and_readers_do_not() {
    let desk = desk_with_faces();
    desk.json("train faces --method pca --out larger");
    desk.json("enroll larger a");
    for (line, succeeds, classes) in [(TRAIN, false, 7), ("enroll model b", true, 8)] {
        desk.json(&format!("{TRAIN} --force"));
        let lock = File::options().write(true).open(desk.path(".model.lock")).unwrap();
        lock.lock().unwrap();
        let mut command = desk.command(&format!("{line} -v"));
        let mut run = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut notes = BufReader::new(run.stderr.take().unwrap()).lines();
        assert!(notes.any(|note| note.unwrap().contains("waiting for the model")));
        assert_eq!(desk.json("predict model faces/s3/left/2.png")[0]["label"], "s3");
        assert_eq!(desk.json("enroll model --list")["classes"], 6);

        // The holder of the lock enrolls someone, and the waiting run has to see that.
        fs::copy(desk.path("larger"), desk.path("model")).unwrap();
        drop(lock);
        assert_eq!(run.wait().unwrap().success(), succeeds);
        assert_eq!(desk.json("enroll model --list")["classes"], classes);
    }
}

#[cfg(unix)]
#[test]
fn a_new_model_is_private_and_enrolling_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;

    let desk = desk_with_faces();
    let mode_after = |line: &str| {
        desk.json(line);
        fs::metadata(desk.path("model")).unwrap().permissions().mode() & 0o777
    };
    assert_eq!(mode_after(TRAIN), 0o600);
    fs::set_permissions(desk.path("model"), fs::Permissions::from_mode(0o640)).unwrap();
    assert_eq!(mode_after("enroll model --remove s1"), 0o640);
    assert_eq!(mode_after(TRAIN), 0o600);
}
