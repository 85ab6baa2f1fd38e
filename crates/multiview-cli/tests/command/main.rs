//! The command, as users run it.

mod cca;
mod controls;
mod docs;
#[cfg(unix)]
mod faults;
mod flags;
mod forms;
mod frames;
mod images;
#[cfg(target_os = "linux")]
mod limits;
mod matrices;
mod models;
mod outputs;
mod tables;
mod vectors;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

/// An empty folder to run in.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(TempDir::new().expect("a folder can be made"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_multiview"));
        command.args(line.split(' ')).current_dir(&self.0);
        command
    }

    /// Every file below `name`, with its bytes.
    fn contents(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries =
            WalkDir::new(self.path(name)).into_iter().map(|entry| entry.expect("it can be listed"));
        let files = entries.filter(|entry| entry.file_type().is_file());
        files
            .map(|file| {
                (file.relative_path().into(), fs::read(file.path()).expect("it can be read"))
            })
            .collect()
    }

    /// Requires a refusal that changes no file, apart from making a lock.
    #[track_caller]
    fn refuses_and_keeps_all(&self, line: &str, cause: &str) {
        let kept = || {
            let mut files = self.contents("");
            files.retain(|name, _| name.extension().is_none_or(|extension| extension != "lock"));
            files
        };
        let before = kept();
        self.refuses(line, cause);
        assert!(kept() == before, "{line} changed a file");
    }

    /// Standard output, or standard error after a failure.
    fn run(&self, line: &str) -> Result<String, String> {
        let output = self.command(line).output().expect("the command starts");
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json")).expect("it succeeds"))
            .expect("it prints JSON")
    }

    #[track_caller]
    fn refuses(&self, line: &str, cause: &str) {
        let message = self.run(line).expect_err("it fails");
        assert!(message.contains(cause) && !message.contains("panicked"), "{message}");
    }
}

#[test]
fn the_demo_says_that_it_is_synthetic_and_draws_a_picture() {
    let desk = Desk::new();
    let text = desk.run("demo").unwrap();
    assert!(["synthetic", "PCA", "CSLRJSR", "%"].iter().all(|word| text.contains(word)), "{text}");
    assert!(faceio::Image::read(&desk.path("demo.png")).unwrap().size().width() > 500);
}

#[test]
fn completions_name_the_commands_and_a_closed_pipe_is_no_failure() {
    let desk = Desk::new();
    assert!(desk.run("completions bash").unwrap().contains("--low-rank"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(desk.command("completions zsh").stdout(writer).status().unwrap().success());
}
