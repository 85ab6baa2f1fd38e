//! The forms that a table is written in. In each, a cell stays text.

use std::str::FromStr;

/// How to write a [`Table`](crate::Table). It is read from `text`, `markdown`, `csv` or `latex`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Markdown's layout, with the cells as they are, for a terminal.
    #[default]
    Text,
    /// The same, with the signs escaped that Markdown would obey.
    Markdown,
    /// Comma-separated values. A quote mark goes before a cell that a spreadsheet would run.
    Csv,
    /// A `tabular`, which needs no package.
    Latex,
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match &*text.to_ascii_lowercase() {
            "text" => Ok(Self::Text),
            "markdown" | "md" => Ok(Self::Markdown),
            "csv" => Ok(Self::Csv),
            "latex" | "tex" => Ok(Self::Latex),
            _ => Err("choose from text, markdown, csv and latex"),
        }
    }
}

type Rows = [Vec<String>];

impl Format {
    /// The first of the `rows` holds the headings.
    pub(crate) fn write(self, rows: &Rows) -> String {
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
        let escaped = |escape: fn(&str) -> String| {
            let cell = |row: &[String], at| escape(row.get(at).map_or("", String::as_str));
            Vec::from_iter(rows.iter().map(|row| (0..columns).map(|at| cell(row, at)).collect()))
        };
        match self {
            _ if columns == 0 => String::new(),
            Self::Text => piped(&escaped(|cell| cell.replace('|', "\\|"))),
            Self::Markdown => piped(&escaped(markdown_cell)),
            Self::Csv => separated(&escaped(spreadsheet_cell)),
            Self::Latex => tabular(&escaped(latex_cell)),
        }
    }
}

/// Each cell with spaces after it, up to the width of its column.
fn aligned(rows: &Rows) -> Vec<Vec<String>> {
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).fold(1, usize::max);
    let widths = Vec::from_iter((0..rows[0].len()).map(width));
    let padded =
        |(cell, width): (&String, &usize)| cell.clone() + &" ".repeat(width - cell.chars().count());
    rows.iter().map(|row| row.iter().zip(&widths).map(padded).collect()).collect()
}

fn piped(rows: &Rows) -> String {
    let mut rows = aligned(rows);
    rows.insert(1, rows[0].iter().map(|heading| "-".repeat(heading.chars().count())).collect());
    rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect()
}

fn separated(rows: &Rows) -> String {
    let mut bytes = Vec::new();
    let mut writer = csv::Writer::from_writer(&mut bytes);
    // Rows of one length cannot fail to go into memory.
    let _ = rows.iter().try_for_each(|row| writer.write_record(row));
    drop(writer);
    String::from_utf8_lossy(&bytes).into_owned()
}

fn tabular(rows: &Rows) -> String {
    let is_figure = |cell: &str| {
        cell.trim_start_matches(['+', '$', '-', '<'])
            .chars()
            .next()
            .is_none_or(|it| it.is_ascii_digit())
    };
    let side = |at: usize| {
        if at > 0 && rows[1..].iter().all(|row| is_figure(&row[at])) { 'r' } else { 'l' }
    };
    let mut lines = Vec::from_iter(aligned(rows).iter().map(|row| row.join(" & ") + " \\\\\n"));
    lines[0] += "\\hline\n";
    let (sides, body) = (String::from_iter((0..rows[0].len()).map(side)), lines.concat());
    format!("\\begin{{tabular}}{{{sides}}}\n\\hline\n{body}\\hline\n\\end{{tabular}}\n")
}

/// Each letter of `cell` with the ones before and after it.
fn with_neighbours(cell: &str) -> impl Iterator<Item = (Option<char>, char, Option<char>)> {
    let before = [None].into_iter().chain(cell.chars().map(Some));
    let after = cell.chars().skip(1).map(Some).chain([None]);
    before.zip(cell.chars()).zip(after).map(|((before, letter), after)| (before, letter, after))
}

fn markdown_cell(cell: &str) -> String {
    let in_word = |letter: Option<char>| letter.is_some_and(char::is_alphanumeric);
    let escape = |(before, letter, after)| match letter {
        '_' if in_word(before) && in_word(after) => letter.to_string(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' => {
            format!("\\{letter}")
        }
        _ => letter.to_string(),
    };
    with_neighbours(cell).map(escape).collect()
}

fn spreadsheet_cell(cell: &str) -> String {
    let is_number = cell.parse::<f64>().is_ok_and(f64::is_finite);
    let would_run = cell.trim_start().starts_with(['=', '+', '-', '@']) && !is_number;
    if would_run { format!("'{cell}") } else { cell.into() }
}

fn latex_cell(cell: &str) -> String {
    let escape = |(before, letter, after): (Option<char>, char, Option<char>)| match letter {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '`' => "\\textasciigrave{}".into(),
        '±' => "$\\pm$".into(),
        '<' | '>' | '|' => format!("${letter}$"),
        '-' if before.is_none_or(|it| matches!(it, ' ' | '('))
            && after.is_some_and(|it| it.is_ascii_digit()) =>
        {
            "$-$".into()
        }
        // Two hyphens would make a dash, and the end of a row would take the others as its own.
        '-' if after == Some('-') => "-{}".into(),
        '[' | '*' => format!("{{{letter}}}"),
        _ => letter.to_string(),
    };
    with_neighbours(cell).map(escape).collect()
}

#[cfg(test)]
mod tests {
    use crate::Table;

    fn written(format: &str, cells: [&str; 2]) -> String {
        let mut table = Table::new(["a", "b"]);
        table.push(cells);
        table.render(format.parse().unwrap())
    }

    #[test]
    fn csv_quotes_cells_and_disarms_formulas_but_not_numbers() {
        assert_eq!(written("csv", ["=1+1", "-2.5"]), "a,b\n'=1+1,-2.5\n");
        assert_eq!(written("CSV", ["x,\"y\"", " @z"]), "a,b\n\"x,\"\"y\"\"\",' @z\n");
    }

    #[test]
    fn markdown_obeys_nothing_in_a_cell() {
        let text = written("markdown", ["<b>*x*_", "a_b\\|"]);
        assert!(text.ends_with("| \\<b\\>\\*x\\*\\_ | a_b\\\\\\| |\n"), "{text}");
    }

    #[test]
    fn latex_obeys_nothing_in_a_cell_and_sets_figures_to_the_right() {
        let text = written("latex", ["[\\x_%", "-1 ± 2"]);
        assert!(text.starts_with("\\begin{tabular}{lr}\n\\hline\na "), "{text}");
        let end = "{[}\\textbackslash{}x\\_\\% & $-$1 $\\pm$ 2 \\\\\n\\hline\n\\end{tabular}\n";
        assert!(text.ends_with(end), "{text}");
    }
}
