//! Tables keep their names through the command.

use std::fs;

use matrix_files::{LabelledTable, MatrixOptions, read_table};
use nalgebra::DMatrix;
use serde_json::json;
use testkit::{gaussian, low_rank};

use crate::Desk;

/// Saves these `rows` of the samples with the names `101`, `102` and so on.
fn save(desk: &Desk, name: &str, samples: &DMatrix<f64>, rows: impl Iterator<Item = usize>) {
    let header = String::from_iter((0..samples.nrows()).map(|at| format!(",{}{at}", &name[..1])));
    let cell = |x: &f64| if x.is_nan() { ",".into() } else { format!(",{x}") };
    let row =
        |at| format!("{}{}\n", 101 + at, String::from_iter(samples.column(at).iter().map(cell)));
    fs::write(desk.path(name), format!("id{header}\n{}", String::from_iter(rows.map(row))))
        .expect("it can be written");
}

fn read(desk: &Desk, name: &str) -> LabelledTable {
    read_table(
        &desk.path(name),
        &MatrixOptions { allows_missing: true, ..MatrixOptions::default() },
    )
    .expect("it can be read")
}

/// The files that the manual speaks of.
pub fn write_examples(desk: &Desk) {
    save(desk, "table.csv", &low_rank(8, 50, 2, 0), 0..50);
    let lines = (0..35).map(|at| format!("{},{},{}\n", at % 7, at % 5, 1 + at % 4));
    fs::write(desk.path("ratings.csv"), format!("user,item,rating\n{}", String::from_iter(lines)))
        .expect("it can be written");
}

#[test]
fn views_are_matched_by_name_and_the_command_says_what_it_took() {
    let (desk, x) = (Desk::new(), gaussian::<f64>(2, 30, 0));
    let y = &x + gaussian::<f64>(2, 30, 1);
    save(&desk, "x.csv", &x, 0..30);
    save(&desk, "y.csv", &y, 0..28);
    save(&desk, "y-turned.csv", &y, (0..28).rev());
    save(&desk, "x-short.csv", &x, 0..28);
    let expected = desk.json("cca x-short.csv y.csv --no-id")["correlations"].take();
    assert!(expected[0].as_f64() < Some(0.95));
    assert_eq!(desk.json("cca x.csv y-turned.csv")["correlations"], expected);

    let input = fs::File::open(desk.path("x.csv")).unwrap();
    let output = desk.command("cca - y-turned.csv").stdin(input).output().unwrap();
    let notes = String::from_utf8_lossy(&output.stderr);
    for part in
        ["header is line 1", "named by column \"id\"", "28 are in every table", "129 and 130"]
    {
        assert!(output.status.success() && notes.contains(part), "{notes}");
    }
    save(&desk, "y-twice.csv", &y, (0..28).chain(3..4));
    desk.refuses("cca x.csv y-twice.csv", "y-twice.csv has several rows called \"104\"");
    desk.json("cca x.csv y.csv --drop-column y1");
    desk.refuses("cca x.csv y.csv --drop-column z", "no input has the column \"z\"");
}

#[test]
fn samples_in_columns_need_a_flag_that_the_refusal_names() {
    let desk = Desk::new();
    fs::write(desk.path("x.tsv"), "gene\ta\tb\tc\td\ng1\t1\t2\t3\t5\ng2\t2\t4\t6\t10\n").unwrap();
    fs::write(desk.path("y.tsv"), "lipid\td\tc\tb\ta\nl1\t11\t7\t5\t3\n").unwrap();
    desk.refuses("cca x.tsv y.tsv", "--transpose");
    assert!(desk.json("cca x.tsv y.tsv --transpose")["correlations"][0].as_f64() > Some(0.999_999));
    desk.json("rpca x.tsv --transpose --low-rank low.csv");
    assert_eq!(read(&desk, "low.csv").column_names.unwrap(), ["a", "b", "c", "d"]);
}

#[test]
fn rpca_keeps_names_passes_over_empty_lines_and_lists_the_errors() {
    let desk = Desk::new();
    let planted = low_rank::<f64>(20, 60, 1, 0)
        .map_with_location(|i, _, x| (x + 9.0) * 10f64.powi(i as i32 % 7 - 3));
    let mut table = planted.clone();
    table.row_mut(4).fill(f64::NAN);
    table.column_mut(9).fill(f64::NAN);
    (table[(0, 2)], table[(7, 30)]) = (f64::NAN, 3.0 * planted[(7, 30)]);
    save(&desk, "t.csv", &table, 0..60);
    // The second run replaces the first's outputs.
    for _ in 0..2 {
        let found = desk.json("rpca t.csv --missing --low-rank low.csv --outlying-cells cells.csv");
        assert_eq!(
            [&found["empty_rows"], &found["empty_columns"]],
            [&json!(["110"]), &json!(["t4"])]
        );
    }
    let (low, cells) =
        (read(&desk, "low.csv"), fs::read_to_string(desk.path("cells.csv")).unwrap());
    assert_eq!([low.row_name(59), low.column_name(19)], ["160", "t19"]);
    assert!([(0, 2), (7, 30)].iter().all(|&at| (low.values[at] / planted[at] - 1.0).abs() < 1e-4));
    assert_eq!(low.values.iter().filter(|x| x.is_nan()).count(), 20 + 60 - 1);
    assert!(cells.lines().count() == 2 && cells.contains("\n\"131\",\"t7\","), "{cells}");
    desk.refuses_and_keeps_all("rpca low.csv --missing --low-rank t.csv", "--force");
}

#[test]
fn a_list_of_ratings_is_completed_as_a_matrix() {
    let (desk, rating) = (Desk::new(), |user: usize, item: usize| (user % 5 + 1) * (item % 3 + 1));
    let pairs = (1..=20).flat_map(|user| (1..=12).map(move |item| (user, item)));
    let listed = pairs.filter(|(user, item)| (user + item) % 7 != 2);
    let lines = String::from_iter(
        listed.map(|(user, item)| format!("{user},{item},{}\n", rating(user, item))),
    );
    for header in ["user,item,rating\n", "who,what,stars\n", ""] {
        fs::write(desk.path("list.csv"), format!("{header}{lines}")).unwrap();
        desk.refuses("rpca list.csv --missing", "--triplets");
        desk.json("rpca list.csv --triplets --outliers none --low-rank full.csv");
        let full = read(&desk, "full.csv").values;
        assert!(full.shape() == (12, 20) && (full[(0, 0)] - rating(1, 1) as f64).abs() < 1e-3);
    }
}
