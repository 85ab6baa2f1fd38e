//! Names choose columns, match rows, and go into outputs.

use std::fs;

use matrix_files::{
    Choice, Columns, Id, LabelledTable, MatrixOptions, Mismatch, TextColumn, is_written_matrix,
    match_rows, read_table, write_table,
};
use nalgebra::DMatrix;

use crate::layout::{read, read_with};

fn choose(text: &str, choice: Choice) -> Result<LabelledTable, String> {
    crate::table("t.csv", text.as_bytes(), &MatrixOptions::default(), choice)
        .map_err(|error| error.to_string())
}

#[test]
fn columns_are_chosen_by_name_position_or_range() {
    let text = "id,a,\"b,c\",d:e,2,group\nx,1,2,3,4,low\ny,5,6,7,8,high\n";
    let first_row = |columns: Columns| {
        choose(text, Choice { columns: Some(columns), ..Choice::default() })
            .map(|table| table.values.column(0).iter().copied().collect::<Vec<_>>())
    };
    for (columns, expected) in [
        ("d:e,A", &[3.0, 1.0][..]),
        ("b,c", &[2.0]),
        ("a:d:e", &[1.0, 2.0, 3.0]),
        (":1,-2", &[1.0, 4.0]),
        ("name=2,at=2", &[4.0, 2.0]),
    ] {
        assert_eq!(first_row(columns.into()).unwrap(), expected, "{columns}");
    }
    assert_eq!(first_row(Columns::named(["2", "b,c"])).unwrap(), [4.0, 2.0]);
    for (columns, cause) in
        [("2", "name=2 or at=2"), ("z", "no column \"z\""), ("3:1", "backwards"), ("3:", "\"low\"")]
    {
        assert!(first_row(columns.into()).unwrap_err().contains(cause), "{columns}");
    }
}

#[test]
fn a_column_of_words_serves_as_labels_or_as_indicators() {
    let text = "site,age\nb,30\na,41\nc,25\na,33\n";
    let labelled =
        choose(text, Choice { labels: Some("site".into()), ..Choice::default() }).unwrap();
    assert!(labelled.labels[0].cells == ["b", "a", "c", "a"] && labelled.keys.is_empty());
    let coded = choose(
        text,
        Choice { columns: Some("site,age".into()), codes_categories: true, ..Choice::default() },
    )
    .unwrap();
    assert_eq!(coded.column_names.unwrap(), ["age", "site=b", "site=c"]);
    assert_eq!(coded.values.as_slice(), [30., 1., 0., 41., 0., 0., 25., 0., 1., 33., 0., 0.]);
}

#[test]
fn a_table_is_turned_or_built_from_triplets() {
    let turned =
        MatrixOptions { transpose: true, drop: vec!["about".into()], ..MatrixOptions::default() };
    let table = read_with("gene,about,s1,s2,s3\ng1,x,1,2,3\ng2,x,4,5,6\n", turned).unwrap();
    assert_eq!(table.values.as_slice(), [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    assert_eq!([table.row_name(2), table.column_name(1)], ["s3", "g2"]);

    let triplets = MatrixOptions { triplets: true, ..MatrixOptions::default() };
    let table =
        read_with(",who,what,stars\n0,10,b,4\n1,9,a,2\n2,9,b,5\n", triplets.clone()).unwrap();
    assert_eq!(format!("{:?}", table.values.as_slice()), "[5.0, 2.0, 4.0, NaN]");
    assert_eq!([table.row_name(0), table.column_name(0)], ["9", "b"]);
    assert!(read_with("u,i,r\n1,a,4\n1,a,5\n", triplets).unwrap_err().contains("\"1 / a\" twice"));
}

/// The values of the matched tables. Each table is its key's header, then names that are numbered.
fn matched(tables: &[&str]) -> Result<Vec<Vec<f64>>, Mismatch> {
    let table = |names: &&str| {
        let line =
            |(at, name)| if at == 0 { format!("{name},v\n") } else { format!("{name},{at}.0\n") };
        let text = String::from_iter(names.split(' ').enumerate().map(line));
        read(&text.replace("-,", "")).unwrap()
    };
    let mut tables = Vec::from_iter(tables.iter().map(table));
    match_rows(&mut tables)?;
    Ok(tables.iter().map(|table| table.values.as_slice().to_vec()).collect())
}

#[test]
fn rows_are_matched_by_name_and_row_numbers_are_no_names() {
    for (tables, first, second) in [
        (["id a b c d", "id d x b a"], &[1.0, 2.0, 4.0][..], &[4.0, 3.0, 1.0][..]),
        (["id 007 012", "id 12.0 7.0"], &[1.0, 2.0], &[2.0, 1.0]),
        ([" 0 1 2", " 1 2 3"], &[1.0, 2.0, 3.0], &[1.0, 2.0, 3.0]),
        ([" 0 1 2", " 2 0"], &[1.0, 3.0], &[2.0, 1.0]),
        ([" 0 1", "id b a"], &[1.0, 2.0], &[1.0, 2.0]),
        (["- - -", "id b a"], &[1.0, 2.0], &[1.0, 2.0]),
    ] {
        assert_eq!(matched(&tables).unwrap(), [first, second], "{tables:?}");
    }
    for (tables, cause) in [
        (&["id a b a", "id a b c"][..], "several rows called \"a\""),
        (&["id a b", "id c d"], "no row name in common"),
        (&[" 0 1 2", " 0 1"], "3 and 2 rows"),
        (&[" 0 1 2", " 3 1 2"], "only numbers its rows"),
        (&[" 1 2 3", "id 3 1 2"], "only numbers its rows"),
        (&["id a b", "id b a", "- - -"], "has no row names"),
    ] {
        assert!(matched(tables).unwrap_err().to_string().contains(cause), "{tables:?}");
    }
}

#[test]
fn written_names_stay_text_and_come_back_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    let texts = |names: &[&str]| Vec::from_iter(names.iter().map(|&name| name.to_owned()));
    for (key, rows, columns) in [
        ("=key", ["=1+1", "'@x", "a,\"b\"\nc"], ["-cmd", "+1+2"]),
        ("plot", ["-5", "007", "3"], ["-5", "2001"]),
    ] {
        let table = LabelledTable {
            keys: vec![TextColumn { name: key.into(), cells: texts(&rows) }],
            column_names: Some(texts(&columns)),
            ..DMatrix::from_column_slice(2, 3, &[1e-7, -0.1, 3.0, 4.5, 1e300, 0.0]).into()
        };
        for path in ["t.csv", "t.tsv"].map(|name| folder.path().join(name)) {
            write_table(&path, &table).unwrap();
            let text = fs::read_to_string(&path).unwrap();
            assert!(
                !["\"=", "\"+", "\"-c", "\"@", "'-5"].iter().any(|bad| text.contains(bad)),
                "{text}"
            );
            for id in [Id::Detect, Id::Given("first".into())] {
                let found = read_table(&path, &MatrixOptions { id, ..MatrixOptions::default() });
                assert_eq!(
                    LabelledTable { account: table.account.clone(), ..found.unwrap() },
                    table
                );
            }
            assert!(is_written_matrix(&path));
        }
    }
    let path = folder.path().join("r.csv");
    fs::write(&path, "\"\",\"a\"\n\"x\",1.5\n\"y\",2.25\n").unwrap();
    assert!(!is_written_matrix(&path));
}
