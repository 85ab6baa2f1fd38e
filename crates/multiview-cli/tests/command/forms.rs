//! The same data give the same answers, however they were saved.

use std::fs;

use matrix_files::write_matrix;
use serde_json::json;
use testkit::gaussian;

use crate::Desk;
use crate::images::desk_with_faces;

#[test]
fn every_lossless_form_gives_the_same_accuracy() {
    let desk = desk_with_faces();
    let accuracy = |data: &str| {
        desk.json(&format!("eval {data} --method pca --train first:1 --noise 0.03"))["accuracy"]
            .take()
    };
    let expected = accuracy("faces");
    assert!((20.0..100.0).contains(&expected.as_f64().unwrap()));
    for form in ["PGM", "ppm", "bmp", "Tif", "tiff", "gif", "png"] {
        for path in faceio::list_images(&desk.path("faces")).unwrap().0 {
            let grey = image::open(&path).unwrap();
            let converted = match form {
                "ppm" | "bmp" => grey.to_rgb8().into(),
                "gif" => grey.to_rgba8().into(),
                "tiff" | "png" => grey.to_luma16().into(),
                _ => grey,
            };
            let own = desk.path(form).join(path.strip_prefix(desk.path("faces")).unwrap());
            fs::create_dir_all(own.parent().unwrap()).unwrap();
            converted.save(own.with_extension(form)).unwrap();
        }
        assert_eq!(accuracy(form), expected, "{form}");
    }
}

#[test]
fn every_spreadsheets_form_gives_the_same_correlations() {
    let (desk, x) = (Desk::new(), gaussian::<f64>(3, 40, 0));
    write_matrix(&desk.path("y.npy"), &(&x + gaussian::<f64>(3, 40, 1))).unwrap();
    write_matrix(&desk.path("x.csv"), &x).unwrap();
    let plain = fs::read_to_string(desk.path("x.csv")).unwrap();
    let named = |(row, line)| format!("\"{row}\",{line}\n");
    let expected = json!(desk.json("cca x.csv y.npy")["correlations"]);
    for text in [
        format!("\u{feff}a,b,c\n{plain},,\n").replace('\n', "\r\n"),
        format!("a,b,c\n{plain}").replace(',', ";").replace('.', ","),
        format!("Results\n\nA,B,C\n{plain}").replace(',', "\t"),
        format!(
            "\"\",\"a\",\"b\",\"c\"\n{}",
            (1..).zip(plain.lines()).map(named).collect::<String>()
        ),
    ] {
        fs::write(desk.path("x.csv"), &text).unwrap();
        assert_eq!(desk.json("cca x.csv y.npy")["correlations"], expected, "{text}");
    }
}
