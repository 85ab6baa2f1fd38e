use std::fmt;

use crate::format::Format;

/// Rows of text under headings. It is written as Markdown, aligned so that a terminal suits it too.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Table {
    pub(crate) rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with these headings and no rows.
    pub fn new(headings: impl IntoIterator<Item: ToString>) -> Self {
        let mut table = Self::default();
        table.push(headings);
        table
    }

    /// Adds a row. Missing cells are empty.
    pub fn push(&mut self, cells: impl IntoIterator<Item: ToString>) {
        self.rows.push(cells.into_iter().map(|cell| printable(&cell.to_string())).collect());
    }

    /// The table in this `format`, ending with a line break.
    pub fn render(&self, format: Format) -> String {
        format.write(&self.rows)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(Format::Text))
    }
}

/// `text` with its control characters spelled out, so that a terminal does not obey them.
pub fn printable(text: &str) -> String {
    let reorders = |letter| matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let spell = |letter: char| {
        if letter.is_control() || reorders(letter) {
            letter.escape_default().to_string()
        } else {
            letter.to_string()
        }
    };
    text.chars().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn cells_stay_text_and_line_up() {
        let mut table = Table::new(["class", "n"]);
        table.push(["é|\x1b[2J\n"]);
        let expected =
            "| class          | n |\n| -------------- | - |\n| é\\|\\u{1b}[2J\\n |   |\n";
        assert_eq!(table.to_string(), expected);
    }
}
