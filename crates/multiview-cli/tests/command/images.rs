use std::fs;
use std::process::Stdio;

use facesynth::{Pose, Studio};
use serde_json::json;

use crate::Desk;

/// `faces` has s1 to s6, `a` has s7 and `b` has s8: two views and four lights of each.
pub fn desk_with_faces() -> Desk {
    let (desk, poses) = (Desk::new(), vec![Pose::new("left", -10.0), Pose::new("right", 10.0)]);
    let faces = Studio { subjects: 8, poses, lights: 4, ..Studio::default() }.render();
    for (at, sample) in faces.samples().iter().enumerate() {
        let folder = ["faces", "a", "b"][(at / 8).saturating_sub(5)];
        let path = desk.path(folder).join(&sample.name);
        fs::create_dir_all(path.parent().expect("it has a folder")).expect("it can be made");
        faces.image(at).expect("it exists").write_png(&path).expect("it can be written");
    }
    desk
}

#[test]
fn inspect_counts_what_it_read_and_skipped() {
    let desk = desk_with_faces();
    fs::write(desk.path("faces/s1/Thumbs.db"), "").unwrap();
    let large = faceio::Image::from_fn("300x400".parse().unwrap(), |_, _| 0.5);
    large.write_png(&desk.path("faces/s1/left/large.png")).unwrap();
    let found = desk.json("inspect faces --sheet sheet.png");
    let counts = ["samples", "classes", "views", "height", "width", "sizes"].map(|key| &found[key]);
    assert_eq!(json!(counts), json!([49, 6, 2, 32, 32, 2]));
    assert_eq!(found["skipped"][0]["reason"], "not an image");
    assert!(desk.path("sheet.png").is_file());

    desk.refuses("inspect faces --sheet faces/s2/left/1.png", "is an input");
    fs::write(desk.path("faces/s2/broken.png"), "x").unwrap();
    desk.refuses("inspect faces", "broken.png: cannot be read as an image");
}

#[test]
fn eval_compares_methods_and_keeps_labels_as_text_in_its_report() {
    let desk = desk_with_faces();
    let mut manifest = String::from("path,subject,role\n");
    for (subject, light) in (1..=6).flat_map(|subject| (1..=4).map(move |light| (subject, light))) {
        // One probe is mislabelled, so that there is a mistake to show.
        let label = if (subject, light) == (1, 4) { 2 } else { subject };
        let role = if light < 3 { "train" } else { "probe" };
        manifest += &format!("faces/s{subject}/left/{light}.png,<b>{label},{role}\n");
    }
    fs::write(desk.path("list.csv"), manifest).unwrap();
    let found = desk.json("eval list.csv --method auto,PCA --report page.html");
    assert_eq!(
        json!([found[0]["method"], found[1]["method"], found[0]["probes"]]),
        json!(["auto", "pca", 12])
    );
    assert!((80.0..92.0).contains(&found[0]["accuracy"].as_f64().unwrap()));
    let page = fs::read_to_string(desk.path("page.html")).unwrap();
    assert!(
        page.contains("&lt;b&gt;2") && !page.contains("<b>2") && page.contains("data:image/png")
    );

    desk.json("train list.csv --out model --method pca");
    assert_eq!(desk.json("predict model list.csv").as_array().unwrap().len(), 12);

    let repeated = desk.json("eval faces --method pca --train random:2 --splits 3 --noise 0.1");
    assert!(repeated["deviation"].as_f64().unwrap() > 0.0);
    desk.refuses("eval faces --train first:4", "leaves none to test");
    desk.refuses("eval faces --method nothing", "cslrjsr");
}

#[test]
fn a_model_is_trained_used_and_enrolled_into() {
    let desk = desk_with_faces();
    assert_eq!(desk.json("train faces --out model")["classes"], 6);
    let found = desk.json("predict model faces/s3/left/2.png a/s7/left/1.png --top 2 --far 1%");
    assert_eq!(json!([found[0]["label"], found[1]["label"]]), json!(["s3", "unknown"]));
    assert_eq!(found[0]["matches"].as_array().unwrap().len(), 2);

    let start = |line| desk.command(line).stdout(Stdio::null()).spawn().unwrap();
    for mut run in ["enroll model a", "enroll model b"].map(start) {
        assert!(run.wait().unwrap().success());
    }
    assert_eq!(desk.json("enroll model --list")["classes"], 8);
    assert_eq!(desk.json("predict model b/s8 --fuse")[0]["label"], "s8");
    assert_eq!(desk.json("enroll model --remove s8")["images"], 56);
    desk.refuses("enroll model --remove s8", "model: has no class \"s8\"");
}

#[test]
fn a_damaged_model_is_named_and_another_file_is_not_replaced() {
    let desk = desk_with_faces();
    desk.json("train faces --out model --method pca");
    fs::write(desk.path("half"), &fs::read(desk.path("model")).unwrap()[..500]).unwrap();
    desk.refuses("predict half faces/s1/left/1.png", "half: is damaged");
    fs::write(desk.path("notes.txt"), "mine").unwrap();
    desk.refuses("train faces --out notes.txt", "is not a model");
    assert_eq!(fs::read(desk.path("notes.txt")).unwrap(), b"mine");
}
