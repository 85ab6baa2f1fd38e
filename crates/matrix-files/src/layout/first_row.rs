//! Whether a row names the columns below it.

use super::names::{are_distinct, are_distinct_and_whole, holds_words, is_key};
use crate::cell::{is_integer, is_whole};
use crate::grid::Grid;
use crate::table::Row;

/// With fewer rows below it, a row cannot stand out.
const FEWEST_ROWS: usize = 3;
/// A row stands out by what at most one in this many of the others share.
const RARITY: usize = 100;
/// This many rows show whether a column with some numbers is mostly words.
const TELLING_ROWS: usize = 256;
/// This many numbers seldom rise by chance.
const LONG_RISE: usize = 7;
/// A number of more characters is no name.
const LONGEST_NUMBER: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Header,
    Doubtful,
    Sample,
}

/// A row, and the rows below it.
pub(super) struct Candidate<'a> {
    grid: &'a Grid<'a>,
    at: usize,
    values: &'a [f64],
    pub row: Row,
    /// The columns in which it has a number.
    numbers: Vec<usize>,
}

impl<'a> Candidate<'a> {
    pub fn new(grid: &'a Grid<'a>, at: usize) -> Option<Self> {
        let (values, row) = (grid.rows().nth(at)?, grid.text_row(at)?);
        let numbers = (0..grid.width).filter(|&column| values[column].is_finite()).collect();
        Some(Self { grid, at, values, row, numbers })
    }

    /// Whether it has no number, and has a word where the rows below have numbers.
    pub fn is_of_words(&self) -> bool {
        self.numbers.is_empty() && self.words_over_numbers() > 0
    }

    pub fn verdict(&self) -> Verdict {
        let words = self.words_over_numbers();
        if words > self.numbers.len() || self.has_quoted_numbers() {
            return Verdict::Header;
        }
        let is_used = |&column: &usize| self.below(column).any(|value| !value.is_nan());
        let first = (0..self.grid.width).find(is_used).unwrap_or(0);
        let (corner, is_over_words) = (&self.row.texts[first], holds_words(self.below(first)));
        if self.numbers.is_empty() {
            // A table of words alone, such as one of groups, has a header.
            let is_full = (first + 1..self.grid.width).all(|at| !self.values[at].is_nan());
            return if is_full && self.row.width() > 0 && (is_over_words || self.grid.height() == 1)
            {
                Verdict::Header
            } else {
                Verdict::Sample
            };
        }
        if is_key(corner) || (corner.is_empty() && is_over_words) {
            return Verdict::Header;
        }
        let has_odd_text = words > 0
            || (corner.is_empty() && are_distinct_and_whole(self.below(first)))
            || (is_over_words && self.is_only_name_without_digits(first));
        let [is_whole, is_regular, is_far] = self.signs(first);
        let signs = [has_odd_text, is_whole, is_regular, is_far].into_iter().filter(|&sign| sign);
        let has_text = words > 0 || !self.values[first].is_finite();
        match signs.count() {
            0 => Verdict::Sample,
            2.. if has_text || (is_whole && self.counted() == self.numbers.len().max(3)) => {
                Verdict::Header
            }
            _ => Verdict::Doubtful,
        }
    }

    fn rows_below(&self) -> impl Iterator<Item = &'a [f64]> + Clone + use<'a> {
        self.grid.rows().skip(self.at + 1)
    }

    fn below(&self, column: usize) -> impl Iterator<Item = f64> + Clone + use<'a> {
        self.rows_below().map(move |row| row[column])
    }

    fn words_over_numbers(&self) -> usize {
        let is_over_numbers = |&column: &usize| {
            self.values[column].is_infinite()
                && self.below(column).any(f64::is_finite)
                && !holds_words(self.below(column).take(TELLING_ROWS))
        };
        (0..self.grid.width).filter(is_over_numbers).count()
    }

    /// R and spreadsheets mark a name as text, even if it is a number.
    fn has_quoted_numbers(&self) -> bool {
        let is_text = |&at: &usize| self.row.are_quoted[at] && !self.row.texts[at].contains(',');
        let is_bare_below = |&last: &usize| {
            let next = self.below(last).position(f64::is_finite);
            let row = next.and_then(|next| self.grid.text_row(self.at + 1 + next));
            row.is_some_and(|row| !row.are_quoted[last])
        };
        self.numbers.iter().all(is_text) && self.numbers.last().is_some_and(is_bare_below)
    }

    /// As `region` is above `r1`, `r2` and `r3`.
    fn is_only_name_without_digits(&self, column: usize) -> bool {
        let has_digit = |name: &String| name.contains(|mark: char| mark.is_ascii_digit());
        !has_digit(&self.row.texts[column]) && {
            let names = &self.grid.texts(column)[self.at + 1..];
            names.len() >= FEWEST_ROWS && names.iter().all(has_digit)
        }
    }

    /// How many of its numbers count 0, 1, 2 and so on, as pandas names columns.
    fn counted(&self) -> usize {
        let cells = self.numbers.iter().map(|&column| &self.row.texts[column]);
        cells.zip(0usize..).take_while(|(cell, at)| cell.parse() == Ok(*at)).count()
    }

    /// Whether its numbers, unlike those below, are whole; are in regular order; lie far away.
    fn signs(&self, first: usize) -> [bool; 3] {
        let (count, height) = (self.numbers.len(), self.grid.height() - self.at - 1);
        // A label may follow the counted columns.
        let counts_many = self.counted() >= (count - 1).max(4);
        let has_hole = (self.numbers[0].max(first)..self.grid.width)
            .any(|at| self.values[at].is_nan() && self.below(at).any(f64::is_finite));
        let own = self.numbers.iter().map(|&column| self.values[column].to_bits());
        if height < FEWEST_ROWS || has_hole || !are_distinct(own) {
            return [false, counts_many, false];
        }
        let stands_out = |has: &dyn Fn(&[f64]) -> bool| {
            has(self.values)
                && self.rows_below().filter(|row| has(row)).nth(height / RARITY).is_none()
        };
        let mut texts = self.numbers.iter().map(|&column| &self.row.texts[column]);
        let are_integers = texts.clone().all(|cell| is_integer(cell));
        let is_all_whole = |row: &[f64]| {
            let mut present =
                self.numbers.iter().map(|&at| row[at]).filter(|value| value.is_finite());
            present.clone().nth(count / 2).is_some() && present.all(is_whole)
        };
        let is_regular = |row: &[f64]| match self.counted() == count {
            true => self.numbers.iter().all(|&at| row[at] == self.values[at]),
            false => self.is_regular(row),
        };
        let may_be_names =
            are_integers || (count > 1 && texts.all(|cell| cell.len() <= LONGEST_NUMBER));
        [
            are_integers && stands_out(&is_all_whole),
            counts_many || stands_out(&is_regular),
            may_be_names && self.numbers.iter().all(|&column| self.is_far(column)),
        ]
    }

    /// Whether the numbers of a `row` are evenly spaced, or rise for long.
    fn is_regular(&self, row: &[f64]) -> bool {
        let mut steps = self.numbers.array_windows().map(|&[left, right]| row[right] - row[left]);
        let Some(first) = steps.next().filter(|&step| step != 0.0) else { return false };
        let is_even = steps.clone().all(|step| (step - first).abs() <= 1e-9 * first.abs());
        (self.numbers.len() >= 3 && is_even)
            || (self.numbers.len() >= LONG_RISE && first > 0.0 && steps.all(|step| step > 0.0))
    }

    /// Whether its number lies further from those below than they do from each other.
    fn is_far(&self, column: usize) -> bool {
        let (own, mut least, mut most) = (self.values[column], f64::INFINITY, f64::NEG_INFINITY);
        self.below(column).filter(|value| value.is_finite()).all(|value| {
            (least, most) = (least.min(value), most.max(value));
            (least - own).max(own - most) > most - least
        })
    }
}
