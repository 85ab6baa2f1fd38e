use plotters::prelude::*;

use crate::{Error, printable};

const SIZE: (u32, u32) = (720, 400);
pub(crate) const FONT: (&str, u32) = ("sans-serif", 16);
/// Okabe and Ito's colours, which suit colour-blind readers.
pub(crate) const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(0, 0, 0),
    RGBColor(86, 180, 233),
];

/// Curves over one pair of axes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plot {
    /// The line above it.
    pub title: String,
    /// What runs across.
    pub x_label: String,
    /// What runs upwards.
    pub y_label: String,
    /// Names for the positions 0, 1, 2 and so on across, in place of numbers.
    pub x_names: Vec<String>,
    /// Each curve's name and points.
    pub curves: Vec<(String, Vec<(f64, f64)>)>,
}

impl Plot {
    /// A plot with no curves yet.
    pub fn new(title: &str, x_label: &str, y_label: &str) -> Self {
        Self {
            title: title.into(),
            x_label: x_label.into(),
            y_label: y_label.into(),
            ..Self::default()
        }
    }

    /// Adds a curve, unless it has no finite point.
    pub fn add(&mut self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) {
        let finite = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite());
        self.curves.extend(Some((name.into(), Vec::from_iter(finite))).filter(|c| !c.1.is_empty()));
    }

    /// The text of an SVG file.
    pub fn to_svg(&self) -> Result<String, Error> {
        let mut svg = String::new();
        self.draw(&mut svg).map_err(|error| Error::Drawing(error.to_string()))?;
        Ok(svg)
    }

    fn draw(&self, svg: &mut String) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let canvas = SVGBackend::with_string(svg, SIZE).into_drawing_area();
        canvas.fill(&WHITE)?;
        let body = canvas.titled(&printable(&self.title), (FONT.0, 19))?;
        let (area, legend) = body.split_horizontally(SIZE.0 - 215);
        let points = || self.curves.iter().flat_map(|(_, points)| points);
        let mut chart = ChartBuilder::on(&area)
            .margin(12)
            .x_label_area_size(42)
            .y_label_area_size(52)
            .build_cartesian_2d(span(points().map(|p| p.0)), span(points().map(|p| p.1)))?;
        let tick = |value: &f64| format!("{}", (value * 1e6).round() / 1e6);
        chart
            .configure_mesh()
            .max_light_lines(0)
            .x_labels(
                self.curves.iter().map(|(_, points)| points.len() + 1).fold(2, usize::max).min(10),
            )
            .x_label_formatter(&|at| match self.x_names.get(at.round() as usize) {
                Some(name) if at.fract() == 0.0 => printable(name),
                _ if self.x_names.is_empty() => tick(at),
                _ => String::new(),
            })
            .y_label_formatter(&tick)
            .x_desc(printable(&self.x_label))
            .y_desc(printable(&self.y_label))
            .label_style(FONT)
            .draw()?;
        for (((name, points), colour), line) in
            self.curves.iter().zip(COLOURS.iter().cycle()).zip(1..)
        {
            let marker = if points.len() > 30 { 0 } else { 3 };
            let style = colour.filled().stroke_width(2);
            chart.draw_series(LineSeries::new(points.clone(), style).point_size(marker))?;
            legend.draw(&PathElement::new(
                [(0, 22 * line), (18, 22 * line)],
                colour.stroke_width(3),
            ))?;
            legend.draw(&Text::new(printable(name), (24, 22 * line - 6), FONT))?;
        }
        canvas.present()
    }
}

/// A range that holds the values with a little room.
pub(crate) fn span(values: impl Iterator<Item = f64> + Clone) -> std::ops::Range<f64> {
    let finite = values.filter(|value| value.is_finite());
    let least = finite.clone().reduce(f64::min).unwrap_or(0.0);
    let most = finite.reduce(f64::max).unwrap_or(0.0);
    let room = if most > least { (most - least) * 0.04 } else { least.abs().max(1.0) * 0.04 };
    least - room..most + room
}
