//! Named points over one pair of axes.

use std::f64::consts::TAU;
use std::ops::Range;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::plot::{COLOURS, FONT, span};
use crate::{Error, printable};

/// How many groups of points can be told apart: each colour is used filled, and then open.
pub const MOST_GROUPS: usize = 2 * COLOURS.len();

const MOST_POINTS: usize = 2000;
/// The circle has more room than a plot of scores.
const MOST_NAMES: usize = 40;
const MOST_NAMES_OF_SCORES: usize = 12;
const LONGEST_NAME: usize = 20;
const LONGEST_LABEL: usize = 48;
/// A name's font size, and the room that it takes in pixels: for a Latin letter, and in height.
const NAME_SIZE: u32 = 14;
const LETTER: i32 = 7;
const LINE: i32 = 12;

pub(crate) struct Point<'a> {
    pub name: &'a str,
    pub at: (f64, f64),
    pub group: usize,
}

pub(crate) struct Scatter<'a> {
    pub labels: [String; 2],
    pub points: Vec<Point<'a>>,
    /// Whether the axes run from -1 to 1, with circles of radius 0.5 and 1.
    pub is_circle: bool,
}

/// A group's colour, and whether its points are filled.
pub(crate) fn marker(group: usize) -> (RGBColor, bool) {
    (COLOURS[group % COLOURS.len()], group < COLOURS.len())
}

impl Scatter<'_> {
    pub fn to_svg(&self) -> Result<String, Error> {
        let mut svg = String::new();
        self.draw(&mut svg).map_err(|error| Error::Drawing(error.to_string()))?;
        Ok(svg)
    }

    fn draw(&self, svg: &mut String) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let side = if self.is_circle { 680 } else { 470 };
        let canvas = SVGBackend::with_string(svg, (side, side)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let range = |of: fn(&Point<'_>) -> f64| {
            if self.is_circle { -1.1..1.1 } else { span(self.points.iter().map(of)) }
        };
        let mut chart = ChartBuilder::on(&canvas)
            .margin(10)
            .x_label_area_size(50)
            .y_label_area_size(50)
            .build_cartesian_2d(range(|point| point.at.0), range(|point| point.at.1))?;
        let tick = |value: &f64| format!("{}", (value * 1e6).round() / 1e6 + 0.0);
        (chart.configure_mesh().max_light_lines(0).bold_line_style(BLACK.mix(0.1)))
            .x_labels(7)
            .y_labels(7)
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .x_desc(shortened(&self.labels[0], LONGEST_LABEL))
            .y_desc(shortened(&self.labels[1], LONGEST_LABEL))
            .label_style(FONT)
            .draw()?;
        for radius in [0.5, 1.0].into_iter().filter(|_| self.is_circle) {
            let on_it = |step| (f64::from(step) * TAU / 120.0).sin_cos();
            let ring = (0..=120).map(on_it).map(|(x, y)| (radius * x, radius * y));
            chart.draw_series(LineSeries::new(ring, BLACK.mix(0.5)))?;
        }

        let shown = self.shown();
        let radius = if shown.len() > 300 { 2 } else { 3 };
        chart.draw_series(shown.iter().rev().map(|point| {
            let (colour, filled) = marker(point.group);
            Circle::new(
                point.at,
                radius,
                ShapeStyle { color: colour.mix(0.8), filled, stroke_width: 1 },
            )
        }))?;
        let spots = Vec::from_iter(shown.iter().map(|point| chart.backend_coord(&point.at)));
        let style = TextStyle::from((FONT.0, NAME_SIZE)).pos(Pos::new(HPos::Left, VPos::Center));
        let most = if self.is_circle { MOST_NAMES } else { MOST_NAMES_OF_SCORES };
        for (name, corner) in
            names(&shown[..most.min(shown.len())], &spots, chart.plotting_area().get_pixel_range())
        {
            canvas.draw(&Text::new(name, corner, &style))?;
        }
        canvas.present()
    }

    /// The points furthest from the origin first. Of too many, the inner ones are thinned evenly.
    fn shown(&self) -> Vec<&Point<'_>> {
        let reach = |point: &Point<'_>| point.at.0.hypot(point.at.1);
        let mut points =
            Vec::from_iter(self.points.iter().filter(|point| reach(point).is_finite()));
        points.sort_by(|a, b| reach(b).total_cmp(&reach(a)));
        let step = points.len().div_ceil(MOST_POINTS);
        let is_kept = |at: usize| at < MOST_NAMES || at.is_multiple_of(step);
        points
            .into_iter()
            .enumerate()
            .filter(|&(at, _)| is_kept(at))
            .map(|(_, point)| point)
            .collect()
    }
}

/// The names of the `points`, each with where it starts. A name is left out unless it finds a
/// place beside its point that is within the `frame`, and clear of the other names and all `spots`.
fn names(
    points: &[&Point<'_>],
    spots: &[(i32, i32)],
    frame: (Range<i32>, Range<i32>),
) -> Vec<(String, (i32, i32))> {
    let room = |(x, y): (i32, i32), width: i32, half: i32| (x..x + width, y - half..y + half);
    let meet = |a: &Range<i32>, b: &Range<i32>| a.start < b.end && b.start < a.end;
    let within = |a: &Range<i32>, b: &Range<i32>| b.start <= a.start && a.end <= b.end;
    let mut taken = Vec::from_iter(spots.iter().map(|&(x, y)| room((x - 2, y), 4, 2)));
    let place = |(point, &(x, y)): (&&Point<'_>, &(i32, i32))| {
        let name = shortened(point.name, LONGEST_NAME);
        let width: i32 =
            name.chars().map(|it| if it < '\u{2e80}' { LETTER } else { 2 * LETTER }).sum();
        let starts =
            [(x + 5, y), (x - 5 - width, y), (x - width / 2, y - 10), (x - width / 2, y + 10)];
        let start = starts.into_iter().find(|&start| {
            let (across, down) = room(start, width, LINE / 2);
            within(&across, &frame.0)
                && within(&down, &frame.1)
                && !taken.iter().any(|other| meet(&across, &other.0) && meet(&down, &other.1))
        })?;
        taken.push(room(start, width, LINE / 2));
        Some((name, start))
    };
    points.iter().zip(spots).filter_map(place).collect()
}

/// Long names often differ only at their ends, so the middle goes.
fn shortened(text: &str, longest: usize) -> String {
    // XML has no way to write these two.
    let letters =
        Vec::from_iter(printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}").chars());
    if letters.len() <= longest {
        return letters.into_iter().collect();
    }
    let (start, end) = (&letters[..longest / 2 - 1], &letters[letters.len() - longest / 2..]);
    start.iter().chain(&['…']).chain(end).collect()
}

#[cfg(test)]
mod tests {
    use super::{Point, Scatter};

    #[test]
    fn names_stay_text_and_do_not_cover_each_other() {
        let point = |name, at| Point { name, at, group: 0 };
        let mut points =
            vec![point("<b>&\0", (0.9, 0.0)), point("a long name, that ends in 17", (0.0, 0.5))];
        points.extend((0..9).map(|_| point("crowded", (-0.5, -0.5))));
        let svg = Scatter { labels: ["<b>".into(), "y".into()], points, is_circle: true }
            .to_svg()
            .unwrap();
        assert!(svg.contains("&lt;b&gt;&amp;") && !svg.contains("<b>") && !svg.contains('\0'));
        assert!(svg.contains("a long na…ends in 17"));
        assert!((1..=4).contains(&svg.matches("crowded").count()));
    }
}
