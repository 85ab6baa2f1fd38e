//! What a caller can say about a file, and ask of it.

use crate::Columns;

/// Whether the first row names the columns.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Header {
    /// The file's content decides. If it cannot, that is an error.
    #[default]
    Detect,
    /// It does.
    Present,
    /// It is a sample.
    Absent,
}

/// Which columns name the rows.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Id {
    /// The file's content decides. If it cannot, that is an error.
    #[default]
    Detect,
    /// These do.
    Given(Columns),
    /// None does. A column that plainly holds names is left out, and a doubtful one is data.
    Absent,
}

/// How to read a file. The header, the id and the dropped columns are those of the file as it was
/// saved, even if it is then transposed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MatrixOptions {
    /// Whether the first row names the columns.
    pub header: Header,
    /// Which columns name the rows.
    pub id: Id,
    /// Columns to leave out.
    pub drop: Vec<Columns>,
    /// The array of a MAT or npz file, or the sheet of a workbook, where several could be meant.
    pub array: Option<String>,
    /// Whether an empty cell, `NA` and the like become NaN. Otherwise they are an error.
    pub allows_missing: bool,
    /// Whether each column of the file is a sample.
    pub transpose: bool,
    /// Whether each row gives a row's name, a column's name and a value. Cells that are not listed
    /// are missing.
    pub triplets: bool,
}

/// The part of a file that makes one table. By default it is every column of data.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Choice {
    /// Only these columns, in this order.
    pub columns: Option<Columns>,
    /// Columns that serve another purpose.
    pub except: Vec<Columns>,
    /// Columns to read as text.
    pub labels: Option<Columns>,
    /// Whether a column of words becomes a column of 0 and 1 for each of its levels but the first.
    pub codes_categories: bool,
}
