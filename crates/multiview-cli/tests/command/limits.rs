//! Work past a limit is refused before it starts. The listed images are mostly absent or empty,
//! so a run that began to read them would fail with another message.

use std::fs;
use std::process::Command;

use faceio::Image;

use crate::Desk;
use crate::images::desk_with_faces;

/// Standard error of a run that has to fail cleanly within 1 GB of address space.
fn refusal_in_a_gigabyte(desk: &Desk, line: &str) -> String {
    let script = format!("ulimit -v 1000000; exec \"$0\" {line}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_multiview")]).current_dir(&desk.0);
    let output = shell.env("RAYON_NUM_THREADS", "2").output().expect("the shell starts");
    assert_eq!(output.status.code(), Some(1), "{line}");
    String::from_utf8_lossy(&output.stderr).into()
}

fn list_absent_images(desk: &Desk, count: usize) {
    let rows: String = (0..count).map(|at| format!("{at}.png,{}\n", at % 10)).collect();
    fs::write(desk.path("list.csv"), format!("path,subject\n{rows}")).expect("it can be written");
}

#[test]
fn a_sparse_coders_gallery_cannot_pass_its_limit() {
    let desk = desk_with_faces();
    for method in ["src", "smbr"] {
        list_absent_images(&desk, 16_100);
        let train =
            format!("train list.csv --size 8x8 --method {method} --no-calibration --out model");
        desk.refuses_and_keeps_all(&train, "at most 16000 images, not 16100");

        desk.json(&format!("train faces --method {method} --out model"));
        list_absent_images(&desk, 16_001 - 48);
        desk.refuses_and_keeps_all("enroll model list.csv", "at most 16000 images, not 16001");
    }
}

#[test]
fn work_that_cannot_fit_in_memory_is_refused_with_its_size() {
    let desk = desk_with_faces();
    list_absent_images(&desk, 40_000);
    desk.json("train faces --method layout --no-calibration --out model");
    fs::create_dir(desk.path("frames")).unwrap();
    let frame = Image::from_fn("1000x1000".parse().unwrap(), |_, _| 0.5);
    frame.write_png(&desk.path("frames/0.png")).unwrap();
    (1..50).for_each(|at| fs::write(desk.path(&format!("frames/{at}.png")), "").unwrap());
    let header = "{'descr': '|u1', 'fortran_order': False, 'shape': (4000, 4000), }";
    let header = format!("NUMPY\x01\0\x76\0{header:117}\n");
    let square = [b"\x93", header.as_bytes(), &vec![1; 4000 * 4000]].concat();
    fs::write(desk.path("square.npy"), square).unwrap();
    for line in [
        "inspect list.csv --size 100x100",
        "train list.csv --size 8x8 --out new",
        "eval list.csv --size 8x8 --method lrr",
        "enroll model list.csv",
        "rpca frames",
        "rpca square.npy --missing",
        "cca square.npy square.npy",
    ] {
        let message = refusal_in_a_gigabyte(&desk, line);
        assert!(message.contains("GB of memory"), "{line}: {message}");
    }
}
