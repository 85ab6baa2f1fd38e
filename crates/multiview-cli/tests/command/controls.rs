//! Settings, comparisons, and a model's features.

use std::fs;

use matrix_files::array::read_arrays;
use matrix_files::{MatrixOptions, read_matrix};
use serde_json::json;

use crate::Desk;
use crate::images::desk_with_faces;

#[test]
fn methods_lists_the_solvers_own_defaults() {
    let desk = Desk::new();
    assert_eq!(desk.json("methods").as_array().unwrap().len(), multiview::methods::ALL.len());
    let found = desk.json("methods CSLRJSR");
    let lambda = found["settings"].as_array().unwrap().iter().find(|it| it["symbol"] == "lambda1");
    assert_eq!(lambda.unwrap()["default"], multiview::Cslrjsr::default().low_rank_weight);
    assert!(desk.run("methods").unwrap().contains("neighbours=5"));
}

#[test]
fn a_wrong_setting_is_refused_before_the_data_are_opened() {
    let desk = Desk::new();
    for (flags, cause) in [
        ("--method lpp --set neighbors=3", "neighbours (k)"),
        ("--method pca --set dims=0", "a whole number"),
        ("--method pca --set lda.dims=2", "other than pca"),
        ("--method pca --set dims=2 --dims 3", "not both"),
        ("--set dims", "NAME=VALUE"),
    ] {
        desk.refuses(&format!("eval absent {flags}"), cause);
        desk.refuses(&format!("train absent --out model {flags}"), cause);
    }
}

#[test]
fn every_form_of_result_records_the_values_used() {
    let desk = desk_with_faces();
    let line = "eval faces --method pca,lpp,raw --set pca.dims=1,12 --set k=3 --splits 2";
    let found = desk.json(&format!("{line} --report page.html"));
    assert_eq!(found[0]["settings_by_split"], json!([{ "dims": 12 }, { "dims": 12 }]));
    assert_eq!(found[0]["search"][0]["settings"], json!({ "dims": 1 }));
    assert_eq!(found[1]["settings"]["neighbours"], 3);
    let (text, page) =
        (desk.run(line).unwrap(), fs::read_to_string(desk.path("page.html")).unwrap());
    for written in [text, page] {
        assert!(
            written.contains("chose dims=12 (") && written.contains("neighbours=3"),
            "{written}"
        );
    }
    desk.json("train faces --method pca --set p=1,12 --out model");
    let model = multiview::Recogniser::load(&desk.path("model")).unwrap();
    assert!(model.summary().contains("dims=12"));
}

#[test]
fn methods_are_compared_with_the_first_in_each_format() {
    let desk = desk_with_faces();
    let line = "eval faces --method raw,pca,raw --set dims=1 --train first:3";
    let found = desk.json(line);
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    let lead = number(&found[1]["accuracy"]) - number(&found[0]["accuracy"]);
    assert!(lead < 0.0 && (number(&found[1]["comparison"]["difference"]) - lead).abs() < 1e-9);
    assert_eq!(
        json!([found[0]["comparison"], found[2]["comparison"]["p_value"]]),
        json!([null, 1.0])
    );
    assert!(number(&found[0]["interval"][0]) < number(&found[0]["accuracy"]));

    let csv = desk.run(&format!("{line} --format csv")).unwrap();
    assert!(csv.starts_with("method,accuracy,") && csv.lines().count() == 4, "{csv}");
    let latex = desk.run(&format!("{line} --format latex")).unwrap();
    assert!(latex.starts_with("\\begin{tabular}") && latex.ends_with("\\end{tabular}\n"));
}

#[test]
fn embed_writes_what_the_saved_projection_gives() {
    let desk = desk_with_faces();
    desk.json("train faces --method pca --dims 5 --out model");
    for _ in 0..2 {
        assert_eq!(desk.json("embed model faces --out f.npy --matrices m.npz")["samples"], 48);
    }
    let features = read_matrix(&desk.path("f.npy"), &MatrixOptions::default()).unwrap();
    let labels = fs::read_to_string(desk.path("f.labels.csv")).unwrap();
    let row: Vec<&str> = labels.lines().nth(10).unwrap().split(',').collect();
    assert_eq!([row[0], row[2], row[3]], ["9", "s2", "left"]);
    let matrix = |name: &str| {
        let options = MatrixOptions { array: Some(name.into()), ..MatrixOptions::default() };
        read_matrix(&desk.path("m.npz"), &options).unwrap()
    };
    let image = faceio::Image::read(&desk.path(row[1])).unwrap();
    let pixels = nalgebra::DVector::from_column_slice(image.pixels()).map(f64::from).normalize();
    assert!((matrix("projection") * (pixels - matrix("mean")) - features.column(9)).amax() < 1e-5);

    // Both forms can be evaluated as they are.
    desk.json("embed model faces --out f.csv");
    let accuracy = |data| desk.json(&format!("eval {data} --method raw"))["accuracy"].clone();
    assert_eq!(accuracy("f.npy"), accuracy("f.csv"));
    assert_eq!(
        desk.json("embed model a/s7/left faces/s1/left/1.png --out loose.csv")["samples"],
        5
    );
}

#[test]
fn embed_and_train_keep_the_rule_for_outputs() {
    let desk = desk_with_faces();
    desk.json("train faces --method cslrjsr-quick --no-calibration --out model --matrices m.npz");
    let arrays = read_arrays(&desk.path("m.npz")).unwrap();
    assert!(arrays.iter().any(|array| array.name == "dictionary_right"));
    for name in ["f.labels.csv", "mine.npz"] {
        fs::write(desk.path(name), "path,label\n").unwrap();
    }
    desk.refuses_and_keeps_all("embed model faces --out f.npy", "f.labels.csv exists");
    desk.refuses_and_keeps_all("embed model --matrices mine.npz", "mine.npz exists");
    desk.refuses_and_keeps_all("train faces --out new --matrices m.npy", ".npz");
    fs::copy(desk.path("model"), desk.path("model.npz")).unwrap();
    desk.refuses_and_keeps_all("embed model.npz --matrices model.npz --force", "is an input");
}
