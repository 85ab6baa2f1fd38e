//! Two views of the same samples, saved as pandas, R, NumPy and Excel save them, come back as they
//! were. Otherwise the error is one that an option settles. They never come back as other numbers.

use std::io::{Cursor, Write};

use matrix_files::{Cause, Choice, LabelledTable, MatrixOptions, match_rows};
use nalgebra::DMatrix;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Writer {
    Pandas,
    PandasWithoutIndex,
    /// The names are a column, after an index that counts.
    PandasWithBoth,
    RCsv,
    RCsv2,
    RTable,
    RCsvWithoutRowNames,
    NumPy,
    NumPyWithCommas,
    ExcelCsv,
    ExcelInGermany,
    ExcelUnicode,
    Workbook,
}
use Writer::*;

#[rustfmt::skip]
const WRITERS: [Writer; 13] = [
    Pandas, PandasWithoutIndex, PandasWithBoth, RCsv, RCsv2, RTable, RCsvWithoutRowNames, NumPy,
    NumPyWithCommas, ExcelCsv, ExcelInGermany, ExcelUnicode, Workbook,
];

struct View {
    key: &'static str,
    rows: Option<Vec<String>>,
    columns: Vec<String>,
    values: DMatrix<f64>,
}

fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok()
}

impl Writer {
    fn number(self, value: f64) -> String {
        match self {
            Pandas | PandasWithoutIndex | PandasWithBoth if value.fract() != 0.0 => {
                format!("{value:?}")
            }
            NumPy | NumPyWithCommas => {
                let text = format!("{value:.18e}");
                let (digits, power) = text.split_once('e').unwrap();
                format!("{digits}e{:+03}", power.parse::<i32>().unwrap())
            }
            RCsv2 | ExcelInGermany => value.to_string().replace('.', ","),
            _ => value.to_string(),
        }
    }

    fn cells(self, view: &View) -> Vec<Vec<String>> {
        let is_r = matches!(self, RCsv | RCsv2 | RTable | RCsvWithoutRowNames);
        let text = |name: &str| if is_r { format!("\"{name}\"") } else { name.to_owned() };
        let count = |from: usize| {
            Vec::from_iter((from..).take(view.values.ncols()).map(|at| at.to_string()))
        };
        let named = view.rows.clone().map(|rows| (view.key, rows));
        let keys = match self {
            Pandas => vec![named.unwrap_or(("", count(0)))],
            PandasWithBoth => [("", count(0))].into_iter().chain(named).collect(),
            RCsv | RCsv2 | RTable => vec![("", view.rows.clone().unwrap_or(count(1)))],
            _ => Vec::from_iter(named),
        };
        let corner = keys.iter().map(|key| key.0).filter(|_| self != RTable);
        let header = corner.chain(view.columns.iter().map(String::as_str)).map(text).collect();
        let name = |name: &String| match self {
            NumPy | NumPyWithCommas => self.number(name.parse().unwrap()),
            RCsvWithoutRowNames if is_number(name) => name.clone(),
            _ => text(name),
        };
        let rows = view.values.column_iter().enumerate().map(|(at, sample)| {
            keys.iter()
                .map(|key| name(&key.1[at]))
                .chain(sample.iter().map(|&x| self.number(x)))
                .collect()
        });
        [header].into_iter().chain(rows).collect()
    }

    fn save(self, view: &View) -> Vec<u8> {
        let rows = self.cells(view);
        let text = |between: &str, end: &str| {
            String::from_iter(rows.iter().map(|row| row.join(between) + end))
        };
        match self {
            RCsv2 => text(";", "\n").into(),
            RTable => text(" ", "\n").into(),
            NumPy => format!("# {}", text(" ", "\n")).into(),
            NumPyWithCommas => format!("# {}", text(",", "\n")).into(),
            ExcelCsv => text(",", "\r\n").chars().map(|letter| letter as u8).collect(),
            ExcelInGermany => format!("\u{feff}{}", text(";", "\r\n")).into(),
            ExcelUnicode => format!("\u{feff}{}", text("\t", "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect(),
            Workbook => workbook(&[&rows]),
            _ => text(",", "\n").into(),
        }
    }
}

/// An xlsx file of the sheets `s0`, `s1` and so on.
pub fn workbook(sheets: &[&[Vec<String>]]) -> Vec<u8> {
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind: &str, to: &str| {
        format!(r#"<Relationship Id="{id}" Type="{OFFICE}/{kind}" Target="{to}"/>"#)
    };
    let (mut parts, mut links, mut names) = (Vec::new(), String::new(), String::new());
    for (at, rows) in sheets.iter().enumerate() {
        let row = |(line, cells): (usize, &Vec<String>)| {
            let cell = |(column, cell): (char, &String)| match is_number(cell) {
                _ if cell.is_empty() => String::new(),
                true => format!(r#"<c r="{column}{line}"><v>{cell}</v></c>"#),
                false => {
                    format!(r#"<c r="{column}{line}" t="inlineStr"><is><t>{cell}</t></is></c>"#)
                }
            };
            format!(r#"<row r="{line}">{}</row>"#, String::from_iter(('A'..).zip(cells).map(cell)))
        };
        let rows = String::from_iter((1..).zip(*rows).map(row));
        parts.push((
            format!("xl/worksheets/{at}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
        links += &link(&format!("r{at}"), "worksheet", &format!("worksheets/{at}.xml"));
        names += &format!(r#"<sheet name="s{at}" sheetId="{}" r:id="r{at}"/>"#, at + 1);
    }
    let root = link("r", "officeDocument", "xl/workbook.xml");
    parts.extend([
        ("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
        (
            "xl/workbook.xml".into(),
            format!(r#"<workbook xmlns:r="{OFFICE}"><sheets>{names}</sheets></workbook>"#),
        ),
    ]);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, text) in parts {
        archive.start_file(name, stored).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Counts, or measurements in units from millionths to millions, and whether the header is words.
fn view(
    random: &mut ChaCha8Rng,
    key: &'static str,
    rows: &Option<Vec<String>>,
    count: usize,
) -> (View, bool) {
    let (width, are_counts) = (random.random_range(1..9), random.random_bool(0.3));
    let powers = Vec::from_iter((0..width).map(|_| random.random_range(-10..3)));
    let values = DMatrix::from_fn(width, count, |column, _| match are_counts {
        true => f64::from(random.random_range(20..90)),
        false => {
            format!("{}e{}", random.random_range(-99_999..99_999), powers[column]).parse().unwrap()
        }
    });
    // Numbers as names cannot be told from large whole measurements, so those get words.
    let kind = if are_counts || powers.iter().all(|&power| power < -2) {
        random.random_range(0..6)
    } else {
        0
    };
    let name = |at: usize| match kind {
        3 => at.to_string(),
        4 => (2001 + at).to_string(),
        5 => (1000 + at * 370 % 911).to_string(),
        _ => format!("größe{at}"),
    };
    (View { key, rows: rows.clone(), columns: (0..width).map(name).collect(), values }, kind < 3)
}

#[test]
fn every_writer_gives_the_clean_table_or_an_error_that_an_option_settles() {
    let (mut clean, mut refused) = (0, 0);
    for seed in 0..800 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let (count, kind) = (random.random_range(8..30), random.random_range(0..4));
        let name = |at: usize| match kind {
            1 => format!("s{at}"),
            2 => (101 + at).to_string(),
            _ => (5000 + at * 7919 % 3001).to_string(),
        };
        let rows = (kind > 0).then(|| Vec::from_iter((0..count).map(name)));
        let key = *["id", "sample", "Subject_ID", "plot"].choose(random).unwrap();
        let [(x, x_has_words), (mut y, y_has_words)] =
            [(); 2].map(|()| view(random, key, &rows, count));
        let expected = [x.values.clone(), y.values.clone()];
        if let Some(rows) = &mut y.rows {
            let mut order = Vec::from_iter(0..count);
            order.shuffle(random);
            (*rows, y.values) = (
                order.iter().map(|&at| rows[at].clone()).collect(),
                y.values.select_columns(&order),
            );
        }
        // NumPy saves no words.
        let is_plain_key = kind < 2 || key != "plot";
        let writers = Vec::from_iter(
            WRITERS
                .into_iter()
                .filter(|writer| kind != 1 || !matches!(writer, NumPy | NumPyWithCommas)),
        );
        let writers = [(); 2].map(|()| *writers.choose(random).unwrap());
        let read = |(writer, view): (Writer, &View)| {
            crate::table("t.csv", &writer.save(view), &MatrixOptions::default(), Choice::default())
        };
        let tables: Result<Vec<LabelledTable>, _> =
            writers.into_iter().zip([&x, &y]).map(read).collect();
        let refusal = match tables {
            Ok(mut tables) => match match_rows(&mut tables) {
                Ok(_) => {
                    let accounts = [&tables[0].account, &tables[1].account];
                    assert!(
                        tables.iter().map(|table| &table.values).eq(&expected),
                        "{seed}: {writers:?} {accounts:?}"
                    );
                    clean += 1;
                    continue;
                }
                Err(mismatch) => mismatch.to_string(),
            },
            Err(error) => {
                let has_option = matches!(
                    error.cause,
                    Cause::AmbiguousHeader { .. } | Cause::AmbiguousId { .. }
                );
                assert!(has_option, "{seed}: {writers:?} {error}");
                error.to_string()
            }
        };
        assert!(!(x_has_words && y_has_words && is_plain_key), "{seed}: {writers:?} {refusal}");
        refused += 1;
    }
    assert!(clean > 3 * refused && refused > 0, "{clean} were read, and {refused} refused");
}
