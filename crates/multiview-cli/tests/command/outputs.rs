//! No output costs a user a file, and a rerun leaves nothing stale.

use std::fs;

use faceio::Image;
use matrix_files::write_matrix;
use testkit::low_rank;

use crate::Desk;
use crate::images::desk_with_faces;

/// A dot that moves over a background of this `grey`, in frames whose names start with `stem`.
pub fn film(desk: &Desk, stem: &str, frames: usize, grey: f32) {
    for frame in 0..frames {
        let path = desk.path(&format!("{stem}{frame}.png"));
        fs::create_dir_all(path.parent().expect("it has a folder")).expect("it can be made");
        let size = "12x16".parse().expect("it is a size");
        let image = Image::from_fn(size, |y, x| if (y, x) == (5, frame) { 1.0 } else { grey });
        image.write_png(&path).expect("it can be written");
    }
}

#[test]
fn frames_replace_a_users_images_only_by_force() {
    let desk = Desk::new();
    film(&desk, "cam1/", 10, 0.4);
    film(&desk, "cam2/", 12, 0.2);
    film(&desk, "cam3/other", 2, 0.2);
    desk.refuses_and_keeps_all("rpca cam1 --low-rank cam2", "--force");
    desk.refuses_and_keeps_all("rpca cam1 --low-rank new --sparse cam3", "holds other images");

    let before = desk.contents("cam2");
    desk.json("rpca cam1 --low-rank cam2 --force");
    desk.json("rpca cam1 --low-rank cam2");
    let after = desk.contents("cam2");
    assert_eq!(before.iter().filter(|(name, bytes)| after[*name] == **bytes).count(), 2);
}

#[cfg(unix)]
#[test]
fn not_even_force_replaces_an_input_under_another_name() {
    let desk = Desk::new();
    film(&desk, "orig/", 10, 0.4);
    desk.json("rpca orig --low-rank made");
    for folder in ["soft", "hard", "renamed"] {
        fs::create_dir(desk.path(folder)).unwrap();
    }
    for frame in 0..10 {
        let within = |folder: &str| desk.path(&format!("{folder}{frame}.png"));
        std::os::unix::fs::symlink(within("orig/"), within("soft/")).unwrap();
        std::os::unix::fs::symlink(within("made/"), within("renamed/x")).unwrap();
        fs::hard_link(within("orig/"), within("hard/")).unwrap();
    }
    for line in
        ["soft --sparse orig", "hard --sparse orig", "orig --sparse soft", "renamed --sparse made"]
    {
        desk.refuses_and_keeps_all(&format!("rpca {line} --force"), "is an input");
    }
}

#[test]
fn a_second_video_takes_the_place_of_the_first_and_of_nothing_else() {
    let desk = Desk::new();
    film(&desk, "day1/frames/", 14, 0.4);
    film(&desk, "day1/frames/late/", 2, 0.4);
    film(&desk, "day2/frames/", 10, 0.2);
    desk.json("rpca day2/frames --low-rank alone");
    desk.json("rpca day1/frames");
    fs::copy(desk.path("frames-background/3.png"), desk.path("frames-background/best.png"))
        .unwrap();
    fs::write(desk.path("frames-background/notes.txt"), "mine").unwrap();
    desk.json("rpca day2/frames");

    for own in ["frames-background/best.png", "frames-background/notes.txt"] {
        fs::remove_file(desk.path(own)).unwrap();
    }
    assert!(desk.contents("frames-background") == desk.contents("alone"));
    assert_eq!(fs::read_dir(desk.path("frames-foreground")).unwrap().count(), 10);
}

#[test]
fn each_output_replaces_its_own_kind_alone() {
    let desk = desk_with_faces();
    write_matrix(&desk.path("m.npy"), &low_rank(20, 30, 2, 0)).unwrap();
    let commands = [
        "train faces --method pca --out",
        "eval faces --method pca --report",
        "inspect faces --sheet",
        "rpca m.npy --low-rank",
    ];
    // A matrix needs this extension, and the others do not mind it.
    let place = |at: usize| format!("{at}.csv");
    for (at, command) in commands.iter().enumerate() {
        desk.json(&format!("{command} {}", place(at)));
        desk.json(&format!("{command} {}", place(at)));
    }
    fs::copy(desk.path("a/s7/left/1.png"), desk.path(&place(4))).unwrap();
    fs::write(desk.path(&place(5)), "height,weight\n1.8,75.5\n").unwrap();
    for (at, command) in commands.iter().enumerate() {
        for other in (0..6).filter(|&other| other != at) {
            desk.refuses_and_keeps_all(&format!("{command} {}", place(other)), "--force");
        }
    }
    desk.refuses_and_keeps_all("demo --out 2.csv", "--force");
    desk.refuses_and_keeps_all("cca m.npy m.npy --x-scores 5.csv", "--force");
    desk.json("eval faces --method pca --report 0.csv --force");
    assert!(fs::read(desk.path("0.csv")).unwrap().starts_with(b"<!DOCTYPE"));
}

#[test]
fn a_sheet_without_a_mark_is_replaced_only_by_the_same_picture() {
    let desk = desk_with_faces();
    desk.json("inspect faces --sheet sheet.png");
    Image::read(&desk.path("sheet.png")).unwrap().write_png(&desk.path("sheet.png")).unwrap();
    desk.refuses_and_keeps_all("inspect a --sheet sheet.png", "--force");
    desk.json("inspect faces --sheet sheet.png");
    desk.json("inspect a --sheet sheet.png");
}

#[cfg(target_os = "linux")]
#[test]
fn folders_named_in_latin_1_stay_apart_and_their_images_are_inputs() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let desk = desk_with_faces();
    let folder = |name: &[u8]| desk.path("faces").join(OsStr::from_bytes(name));
    fs::rename(folder(b"s1"), folder(b"M\xfcller")).unwrap();
    fs::rename(folder(b"s2"), folder(b"M\xf6ller")).unwrap();
    assert_eq!(desk.json("train faces --method pca --out model")["classes"], 6);

    let image = folder(b"M\xfcller/left/1.png");
    let output = desk.command("inspect faces --force --sheet").arg(image).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("is an input"));
}

#[test]
fn frames_without_a_mark_are_replaced_only_if_they_add_up_to_the_input() {
    let desk = Desk::new();
    film(&desk, "clip/", 10, 0.4);
    film(&desk, "cam2/", 10, 0.2);
    desk.json("rpca clip");
    let marked = desk.contents("");
    for name in marked.keys() {
        Image::read(&desk.path("").join(name))
            .unwrap()
            .write_png(&desk.path("").join(name))
            .unwrap();
    }
    desk.refuses_and_keeps_all("rpca clip --low-rank cam2 --sparse clip-foreground", "--force");
    desk.refuses_and_keeps_all(
        "rpca cam2 --low-rank clip-background --sparse clip-foreground",
        "--force",
    );
    desk.json("rpca clip");
    assert!(desk.contents("") == marked);
}
