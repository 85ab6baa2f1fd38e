//! A sheet of an xlsx workbook as delimited text, so that one set of rules reads both.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use crate::account::listed;
use crate::table::Table;
use crate::{Cause, Wanted};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;
/// A row and a column, and the text that is there.
type Cell = ((u32, u32), String);

/// The sheet that is `asked` for, or the only visible one that has cells, and its name. A line of
/// the text is the row of that number.
pub(crate) fn read_sheet(
    bytes: &[u8],
    asked: Option<&str>,
) -> Result<(Table<'static>, String), Cause> {
    let unpacked = zip::ZipArchive::new(Cursor::new(bytes)).map_err(malformed)?.decompressed_size();
    free_memory::check(
        usize::try_from(unpacked.unwrap_or(0)).unwrap_or(usize::MAX).saturating_mul(2),
    )?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(malformed)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let found =
        format!("the sheets {}", listed(sheets.iter().map(|sheet| format!("{:?}", sheet.name))));
    sheets.retain(|sheet| match asked {
        Some(name) => sheet.name == name,
        None => {
            let first = cells(&mut workbook, &sheet.name, 1);
            sheet.visible == SheetVisible::Visible && !first.is_ok_and(|cells| cells.is_empty())
        }
    });
    let name = match &sheets[..] {
        [sheet] => sheet.name.clone(),
        [] if asked.is_none() => return Err(Cause::NoNumbers),
        _ => return Err(Cause::AmbiguousArrays { wanted: Wanted::Matrix, found }),
    };
    let text = joined(cells(&mut workbook, &name, usize::MAX).map_err(malformed)?)?;
    Ok((Table { text: text.into(), delimiter: b'\t' }, name))
}

/// The first cells that hold something.
fn cells(workbook: &mut Workbook<'_>, sheet: &str, most: usize) -> Result<Vec<Cell>, XlsxError> {
    let (mut reader, mut cells) = (workbook.worksheet_cells_reader(sheet)?, Vec::new());
    while cells.len() < most
        && let Some(cell) = reader.next_cell()?
    {
        cells.extend(text_of(cell.get_value()).map(|text| (cell.get_position(), text)));
    }
    Ok(cells)
}

fn text_of(value: &DataRef<'_>) -> Option<String> {
    let quoted =
        |text: &str| format!("\"{}\"", text.replace('"', "\"\"").replace(['\r', '\n'], " "));
    Some(match value {
        DataRef::Empty | DataRef::SharedString("") => return None,
        DataRef::String(text) if text.is_empty() => return None,
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => quoted(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            quoted(text)
        }
        DataRef::Error(error) => quoted(&error.to_string()),
        DataRef::DateTime(time) if time.is_duration() => time.as_f64().to_string(),
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
    })
}

fn joined(mut cells: Vec<Cell>) -> Result<String, Cause> {
    cells.sort_by_key(|cell| cell.0);
    let columns = cells.iter().map(|((_, column), _)| *column as usize);
    let (left, right) = columns.clone().min().zip(columns.max()).ok_or(Cause::NoNumbers)?;
    let height = cells.last().map_or(0, |((row, _), _)| *row as usize + 1);
    // One stray cell can make a sheet vast.
    free_memory::check(
        height.saturating_mul(right - left + 1).saturating_mul(2 * size_of::<f64>()),
    )?;
    let (mut text, mut line, mut column) = ("\n".repeat(cells[0].0.0 as usize), cells[0].0.0, left);
    for ((row, at), cell) in cells {
        for _ in line..row {
            text += &"\t".repeat(right - column);
            text.push('\n');
            column = left;
        }
        text += &"\t".repeat(at as usize - column);
        text += &cell;
        (line, column) = (row, at as usize);
    }
    Ok(text + &"\t".repeat(right - column))
}

fn malformed(detail: impl ToString) -> Cause {
    Cause::malformed("an xlsx workbook", detail)
}
