//! The rules that find a header and row names.

use matrix_files::{Choice, Header, Id, LabelledTable, MatrixOptions};
use nalgebra::DMatrix;

use crate::writers::workbook;

const ROWS: [[f64; 3]; 6] = [
    [0.126, -0.132, 0.64],
    [1.304, 0.947, -0.704],
    [-2.325, -0.219, -1.246],
    [0.412, 1.043, -0.129],
    [0.903, 0.094, -0.743],
    [-1.01, -0.209, -0.159],
];

/// The `head`, and then a `row` for each of [`ROWS`], with `@` for its number and `*` for its cells.
fn text(head: &str, row: &str) -> String {
    let between = if row.ends_with(" *") { " " } else { "," };
    let line = |(at, cells): (usize, &[f64; 3])| {
        row.replace('@', &at.to_string()).replace('*', &cells.map(|x| x.to_string()).join(between))
            + "\n"
    };
    head.to_owned() + &String::from_iter((1..).zip(&ROWS).map(line))
}

pub fn read_with(text: &str, options: MatrixOptions) -> Result<LabelledTable, String> {
    crate::table("t.csv", text.as_bytes(), &options, Choice::default())
        .map_err(|error| error.to_string())
}

pub fn read(text: &str) -> Result<LabelledTable, String> {
    read_with(text, MatrixOptions { allows_missing: true, ..MatrixOptions::default() })
}

fn expected() -> DMatrix<f64> {
    DMatrix::from_column_slice(3, 6, ROWS.as_flattened())
}

#[test]
fn names_are_found_and_all_else_is_accounted_for() {
    // The head, each row, the last column's name, the second row's name, and what is left out.
    for (head, row, column, name, left_out) in [
        ("0,1,2\n", "*", "2", "2", ""),
        (",0,1,2\n", "1@,*", "2", "12", ""),
        ("RI,Mg,Na\n", "*", "Na", "2", ""),
        ("country,2015,2016,2017\n", "c@,*", "2017", "c2", ""),
        ("sample,412.5,180.1,95.7\n", "k@,*", "95.7", "k2", ""),
        ("userId,1,5,2\n", "@0,*", "2", "20", ""),
        (",,a,b,c\n", "1,@,*", "c", "1 / 2", ""),
        ("site,day,a,b,c\n", "x,d@,*", "c", "x / d2", ""),
        (",sample,a,b,c\n", "@,k@,*", "c", "k2", "column 0 (identifiers)"),
        ("a,b,c,id\n", "*,00@", "c", "002", ""),
        ("name,batch_id,a,b,c\n", "k@,7,*", "c", "k2", "column \"batch_id\" (identifiers)"),
        ("date,a,b,c\n", "2020-01-0@,*", "c", "2020-01-02", ""),
        ("", "k@,*", "3", "k2", ""),
        ("\"a\" \"b\" \"7\"\n", "\"@0\" *", "7", "20", ""),
        ("a b c\n", "@ *", "c", "2", ""),
        ("# run 4\n# a b c\n", " *", "c", "2", "line 1 (comment)"),
        ("# sensor A, raw\n", "*", "2", "2", "line 1 (comment)"),
        ("#OTU ID,a,b,c\n", "#@,*", "c", "#2", ""),
        ("Measured today\n", " *", "2", "2", "line 1 (title)"),
        ("Results,,\n", "*", "2", "2", "line 1 (title)"),
        (
            "Results,,,,\n,,,,\n,a,b,c,\n",
            ",*,",
            "c",
            "2",
            "line 1 (title); columns 0 and 4 (empty)",
        ),
        ("a,b,c\ncm,kg,kg\n", "*", "c", "2", "line 2 (more of the header)"),
        ("Place,Years,,\nid,2001,2002,2003\n", "k@,*", "2003", "k2", "line 1 (more of the header)"),
        ("id,a,b,c\n,-,-,-\n", "k@,*", "c", "k2", "line 2 (empty)"),
        ("a,b,c\n", "*,", "c", "2", "column 3 (empty)"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let table = read(&text(head, row).replace('\n', end))
                .unwrap_or_else(|error| panic!("{head}{error}"));
            assert_eq!(table.values, expected(), "{head}");
            let found =
                [table.column_name(2), table.row_name(1), table.account.left_out.join("; ")];
            assert_eq!(found, [column, name, left_out], "{head}");
        }
    }
}

#[test]
fn two_plausible_readings_are_refused_until_an_option_settles_them() {
    let usual = MatrixOptions::default;
    for head in ["3,7,1\n", "400.5,401,401.5\n", "0.3,2.x,0.1\n"] {
        let text = text(head, "*");
        assert!(read(&text).unwrap_err().contains("line 1 is unlike"), "{head}");
        let table = read_with(&text, MatrixOptions { header: Header::Present, ..usual() });
        assert_eq!(table.unwrap().values, expected());
    }
    let absent = MatrixOptions { header: Header::Absent, ..usual() };
    assert_eq!(read_with(&text("3,7,1\n", "*"), absent).unwrap().values.ncols(), 7);

    let text = text("year,a,b,c\n", "200@,*");
    assert!(read(&text).unwrap_err().contains("column \"year\" may name the rows"));
    let with = |id| read_with(&text, MatrixOptions { id, ..usual() }).unwrap();
    assert_eq!(with(Id::Given("year".into())).values, expected());
    assert_eq!(with(Id::Absent).values.nrows(), 4);
}

#[test]
fn no_sample_and_no_column_vanishes() {
    for (text, shape, missing) in [
        ("a,b\n1,2\n,\n3,4\n", (2, 3), 2),
        ("y\n1.5\n\"\"\n2.5\n\n3.5\n\"\"\n", (1, 6), 3),
        ("area,a,b\nx,,\ny,1,2\nz,3,5\n", (2, 3), 2),
        ("0.5,1.5,2.5\n1.5,2.5,\n3.5,0.5,\n", (3, 3), 2),
        (",1.5,2.5\n1.5,2.5,3\n3.5,0.5,1\n", (3, 3), 1),
        ("a,b\n1,None\n<NA>,2\n4,4\n", (2, 3), 2),
        ("id,a\n1,1.5\n2,2\nTotal,3.5\n", (1, 2), 0),
        ("id,a\nHDL,1.5\nLDL,2\nTotal,5\n", (1, 3), 0),
        ("smoker,a\nTrue,1\nFalse,2\n", (2, 2), 0),
        ("\"x\"\n0,126\n1,304\n2,325\n", (1, 3), 0),
        ("1,126\n1,304\n2,325\n", (2, 3), 0),
    ] {
        let values = read(text).unwrap().values;
        assert_eq!(
            (values.shape(), values.iter().filter(|x| x.is_nan()).count()),
            (shape, missing),
            "{text}"
        );
    }
    assert_eq!(
        read("a,b\n1,2\n# note\n3,4\n,\n").unwrap().account.left_out,
        ["line 3 (comment)", "line 5 (empty)"]
    );
    for (text, cause) in [
        ("a,b\n1,2\n3\n4,5\n", "line 3: has 1 cell, not 2"),
        ("k1,2\nk2,1,2\nk3,4,5\n", "line 1: has 2 cells, not 3"),
        ("share,b\n12%,2\n15%,3\n", "\"12%\" is not a number"),
        ("a,b\n\"1,234\",2\n\"2,500\",3\n", "grouping thousands"),
        ("a;b\n1,5;2\n2.5;3\n", "grouping thousands"),
        ("a,b\n1,2\n3,\"x\n4,5\n6,7\n", "line 3: has a quote"),
        ("a,b\n", "no numbers"),
    ] {
        assert!(read(text).unwrap_err().contains(cause), "{text}");
    }
}

#[test]
fn matrix_market_files_are_read_in_each_layout() {
    let values = |kind: &str, body: &str| {
        read(&format!("%%MatrixMarket matrix {kind}\n% note\n{body}")).map(|table| table.values)
    };
    for (kind, body, rows) in [
        ("array real general", "2 2\n1\n2\n3\n4E-1\n", [1.0, 3.0, 2.0, 0.4]),
        ("array integer symmetric", "2 2\n1\n2\n3\n", [1.0, 2.0, 2.0, 3.0]),
        ("array real skew-symmetric", "2 2\n5\n", [0.0, -5.0, 5.0, 0.0]),
        ("coordinate real general", "2 2 2\n1 2 1.5\n1 2 1\n", [0.0, 2.5, 0.0, 0.0]),
        ("coordinate pattern symmetric", "2 2 1\n2 1\n", [0.0, 1.0, 1.0, 0.0]),
    ] {
        assert_eq!(values(kind, body).unwrap().as_slice(), rows, "{kind}");
    }
    for (kind, body, cause) in [
        ("array real general", "2 2\n1\n", "ends early"),
        ("array complex general", "1 1\n1 2\n", "complex"),
        ("coordinate real general", "2 2 1\n3 1 1\n", "outside"),
        ("coordinate real general", "9999999 9999999 0\n", "memory"),
    ] {
        assert!(values(kind, body).unwrap_err().contains(cause), "{kind}");
    }
}

#[test]
fn a_workbook_gives_its_one_sheet_or_the_one_that_is_named() {
    let cells = |text: String| {
        Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split(',').map(String::from))))
    };
    let sheet = cells(text("Title\n\n,id,a,b,c\n", ",@,*"));
    let read = |bytes: &[u8], array: Option<&str>| {
        crate::read(
            "t.xlsx",
            bytes,
            &MatrixOptions { array: array.map(Into::into), ..MatrixOptions::default() },
        )
    };
    assert_eq!(read(&workbook(&[&[], &sheet]), None), Ok(expected()));
    let both = workbook(&[&cells("a,b\n1,2\n,\n3,4".into()), &sheet]);
    assert!(read(&both, None).unwrap_err().contains("\"s0\" and \"s1\""));
    assert!(read(&both, Some("s0")).unwrap_err().contains("line 3, column 1"));
    assert_eq!(read(&both, Some("s1")), Ok(expected()));
    testkit::fuzz(&[both], 300, |bytes| drop(read(bytes, Some("s1"))));
}
