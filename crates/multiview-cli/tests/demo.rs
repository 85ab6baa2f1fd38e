//! The README's first command.

use std::process::Command;

#[test]
fn the_demo_says_that_it_is_synthetic_and_draws_a_picture() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_multiview"));
    let output = command.arg("demo").current_dir(&folder).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(["synthetic", "PCA", "CSLRJSR", "%"].iter().all(|word| text.contains(word)), "{text}");
    assert!(faceio::Image::read(&folder.path().join("demo.png")).unwrap().size().width() > 500);
}
