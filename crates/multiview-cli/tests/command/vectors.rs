//! Feature vectors as DATA.

use std::fs;

use matrix_files::{write_archive, write_matrix};
use nalgebra::DMatrix;
use serde_json::{Value, json};
use testkit::gaussian;

use crate::Desk;

const OBJECTS: usize = 60;

/// Object `at` is of class `at % 3`.
fn view(width: usize, seed: u64) -> DMatrix<f64> {
    let means = gaussian::<f64>(width, 3, seed);
    gaussian::<f64>(width, OBJECTS, seed + 1)
        .map_with_location(|row, at, noise| 5.0 * means[(row, at % 3)] + noise)
}

fn write(
    desk: &Desk,
    name: &str,
    header: &str,
    values: &DMatrix<f64>,
    last: impl Fn(usize) -> String,
) {
    let row = |at| {
        Vec::from_iter(values.column(at).iter().map(f64::to_string)).join(",") + &last(at) + "\n"
    };
    fs::write(desk.path(name), format!("{header}\n{}", String::from_iter((0..OBJECTS).map(row))))
        .expect("it is written");
}

/// `views` holds two tables, whose last column is the class.
pub fn write_views(desk: &Desk) {
    fs::create_dir(desk.path("views")).expect("it can be made");
    write(desk, "views/shape.csv", "a,b,c,digit", &view(3, 1), |at| format!(",{}", at % 3));
    write(desk, "views/colour.csv", "d,e,f,g,h,digit", &(view(5, 3) * 1e3), |at| {
        format!(",{}", at % 3)
    });
}

fn are_right(answers: &Value) -> bool {
    let answers = answers.as_array().expect("they are a list");
    answers.len() == OBJECTS
        && (0..OBJECTS).all(|at| answers[at]["label"] == ["0", "1", "2"][at % 3])
}

#[test]
fn views_in_a_folder_are_split_by_object_and_serve_every_subcommand() {
    let desk = Desk::new();
    write_views(&desk);
    assert_eq!(desk.json("inspect views")["widths"], json!([5, 3]));
    for found in desk
        .json("eval views --method auto,mvda --train random:8 --report page.html")
        .as_array()
        .unwrap()
    {
        assert_eq!(
            json!([found["train"], found["probes"], found["accuracy"]]),
            json!([24, 36, 100.0])
        );
    }
    desk.json("train views --method mvda --out model");
    assert!(are_right(&desk.json("predict model views/shape.csv views/colour.csv")));
    write_matrix(&desk.path("a.npy"), &(view(5, 3) * 1e3)).unwrap();
    write_matrix(&desk.path("b.npy"), &view(3, 1)).unwrap();
    assert!(are_right(&desk.json("predict model a.npy b.npy")));
    assert_eq!(desk.json("embed model views --out f.npy")["features"], 4);
    assert_eq!(desk.json("enroll model views")["images"], 2 * OBJECTS);
    for (line, cause) in [
        ("predict model b.npy a.npy", "b has 3 values a row"),
        ("predict model a.npy", "a matrix for each of its views"),
        ("eval views --method srcca", "srcca needs images"),
        ("eval views --method scdl --noise 0.1", "--noise"),
        ("eval views --size 4x4", "--size"),
        ("eval a.npy b.npy", "--label-column"),
    ] {
        desk.refuses_and_keeps_all(line, cause);
    }
}

#[test]
fn views_whose_labels_differ_are_refused() {
    let desk = Desk::new();
    write(&desk, "x.csv", "a,b,class", &view(2, 1), |at| format!(",{}", at % 3));
    write(&desk, "y.csv", "c,d,class", &view(2, 3), |at| format!(",{}", at / 20));
    desk.refuses("eval x.csv y.csv", "row 2 has the label \"1\" in x but \"0\" in y");
}

#[test]
fn a_model_finds_its_columns_by_name() {
    let (desk, values) = (Desk::new(), view(3, 1));
    write(&desk, "old.csv", "a,b,c,label", &values, |at| format!(",{}", at % 3));
    write(&desk, "new.csv", "c,a,b", &values.select_rows(&[2, 0, 1]), |_| String::new());
    write(&desk, "other.csv", "a,b,z", &values, |_| String::new());
    desk.json("train old.csv --out model");
    assert!(are_right(&desk.json("predict model new.csv")));
    // The classes are words here, and an empty column follows them.
    write(&desk, "words.csv", "a,b,c,kind,", &values, |at| format!(",k{},", at % 3));
    assert_eq!(desk.json("inspect words.csv")["widths"], json!([3]));
    desk.refuses("predict model other.csv", "column \"c\"");
}

#[test]
fn embeddings_of_a_square_length_are_not_taken_for_pictures() {
    let (desk, values) = (Desk::new(), view(64, 1));
    let labels = DMatrix::from_fn(1, OBJECTS, |_, at| (at % 3) as f64);
    write_matrix(&desk.path("x.npy"), &values).unwrap();
    write_matrix(&desk.path("y.npy"), &labels).unwrap();
    desk.json("train x.npy --labels y.npy --method raw --scale none --out model");
    desk.json("embed model x.npy --out f.npy");
    let features = matrix_files::read_matrix(&desk.path("f.npy"), &Default::default()).unwrap();
    assert!((features.column(7) - values.column(7).normalize()).amax() < 1e-6);
    write_matrix(&desk.path("one.npy"), &values.columns(4, 1).transpose()).unwrap();
    assert_eq!(desk.json("predict model one.npy")[0]["label"], "1");
    assert_eq!(desk.json("inspect x.npy --labels y.npy --shape 8x8")["height"], 8);

    // MATLAB's multi-view sets often have a column for each object.
    let named = [("X1", values), ("X2", view(7, 5).transpose()), ("Y", labels)];
    write_archive(&desk.path("set.npz"), &named.map(|(name, matrix)| (name.into(), matrix)))
        .unwrap();
    assert_eq!(desk.json("inspect set.npz --vectors")["widths"], json!([64, 7]));
    assert_eq!(desk.json("inspect set.npz --array X1")["classes"], 3);
    assert_eq!(desk.json("inspect set.npz set.npz --array X1 --labels Y")["views"], 2);
}
