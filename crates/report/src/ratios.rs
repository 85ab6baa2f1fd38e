use plotters::prelude::*;

use crate::plot::{COLOURS, FONT};
use crate::{Error, printable};

const LINE: i32 = 18;
/// Where a ratio of 1 lies, and how far a doubling reaches.
const ORIGIN: i32 = 300;
const DOUBLING: f64 = 55.0;

/// A bar for each ratio, on a logarithmic scale that starts from 1.
#[derive(Debug, Clone, PartialEq)]
pub struct Ratios {
    /// Shown above the bars.
    pub title: String,
    /// Marked by a line. Bars that fall short of it have another colour.
    pub goal: f64,
    /// Each bar's name and ratio.
    pub bars: Vec<(String, f64)>,
}

impl Ratios {
    /// The chart as an SVG document.
    pub fn to_svg(&self) -> Result<String, Error> {
        let mut svg = String::new();
        self.draw(&mut svg).map_err(|error| Error::Drawing(error.to_string()))?;
        Ok(svg)
    }

    fn draw(&self, svg: &mut String) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let height = LINE * (self.bars.len() as i32 + 3);
        let canvas = SVGBackend::with_string(svg, (760, height as u32)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let area = canvas.titled(&printable(&self.title), (FONT.0, 19))?;
        let place = |ratio: f64| ORIGIN + (ratio.log2().clamp(-2.0, 7.0) * DOUBLING) as i32;
        for ((name, ratio), top) in self.bars.iter().zip((0..).step_by(LINE as usize)) {
            let (end, colour) = (place(*ratio), COLOURS[usize::from(*ratio < self.goal)]);
            let corners = [(end.min(ORIGIN), top), (end.max(ORIGIN), top + LINE - 4)];
            area.draw(&Rectangle::new(corners, colour.filled()))?;
            area.draw(&Text::new(printable(name), (8, top), FONT))?;
            area.draw(&Text::new(
                format!("{ratio:.1}x"),
                (end.max(place(self.goal)) + 6, top),
                FONT,
            ))?;
        }
        let bottom = LINE * self.bars.len() as i32;
        area.draw(&PathElement::new([(place(self.goal), 0), (place(self.goal), bottom)], BLACK))?;
        canvas.present()
    }
}

#[cfg(test)]
mod tests {
    use super::Ratios;

    #[test]
    fn names_stay_text() {
        let chart = Ratios { title: "<b>".into(), goal: 2.0, bars: vec![("<b>&\0".into(), 1.0)] };
        let svg = chart.to_svg().unwrap();
        assert!(svg.contains("&lt;b&gt;&amp;") && !svg.contains("<b>") && !svg.contains('\0'));
    }
}
