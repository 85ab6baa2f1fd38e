//! A canonical correlation analysis as one HTML page.

use maud::{Markup, html};
use plotters::style::RGBColor;

use crate::html::{document, picture, table};
use crate::scatter::{Point, Scatter, marker};
use crate::{Error, Table, printable};

const LOADINGS_SHOWN: usize = 12;

/// What the page shows.
#[derive(Debug, Clone)]
pub struct CorrelationPage {
    /// Its heading.
    pub title: String,
    /// The data and the method, in words.
    pub introduction: String,
    /// A row for each component.
    pub summary: Table,
    /// Paragraphs that explain the summary.
    pub notes: Vec<String>,
    /// Each sample's name.
    pub samples: Vec<String>,
    /// The groups that colour the samples, if any: at most [`MOST_GROUPS`](crate::MOST_GROUPS).
    pub groups: Vec<String>,
    /// Each sample's place among the `groups`.
    pub group_of: Vec<usize>,
    /// Two or more views.
    pub views: Vec<View>,
}

/// One view's results.
#[derive(Debug, Clone)]
pub struct View {
    /// Such as its file's name.
    pub name: String,
    /// Each feature's name.
    pub features: Vec<String>,
    /// The components to show.
    pub components: Vec<Component>,
}

/// One component in one view.
#[derive(Debug, Clone)]
pub struct Component {
    /// Each sample's score.
    pub scores: Vec<f64>,
    /// Each feature's correlation with the scores.
    pub loadings: Vec<f64>,
    /// Each feature's correlation with the mean of all views' scores.
    pub shared_loadings: Vec<f64>,
    /// Each feature's weight, unless the scores are not linear. Features of no weight are not shown.
    pub weights: Option<Vec<f64>>,
}

impl Component {
    fn uses(&self, feature: usize) -> bool {
        self.weights.as_ref().is_none_or(|weights| weights.get(feature) != Some(&0.0))
    }
}

impl CorrelationPage {
    /// The text of an HTML file.
    pub fn to_html(&self) -> Result<String, Error> {
        let count = self.views.iter().map(|view| view.components.len()).min().unwrap_or(0);
        let body = html! {
            p { (printable(&self.introduction)) }
            div.summary { (table(&self.summary)) }
            @for note in &self.notes { p { (printable(note)) } }
            h2 { "Scores" }
            p { "Each point is a sample. The outermost ones are named where there is room." }
            (legend(&self.groups))
            div.panels {
                @for at in 0..count {
                    @for other in 1..self.views.len() { (self.scores([(0, at), (other, at)])?) }
                }
            }
            @if count > 1 {
                h3 { "The first two components in each view" }
                div.panels { @for view in 0..self.views.len() { (self.scores([(view, 0), (view, 1)])?) } }
            }
            h2 { "Correlation circle" }
            @if count > 1 { (self.circle()?) } @else { p { "It needs two components, and this fit has one." } }
            h2 { "Loadings" }
            p {
                "A loading is a column's correlation with its view's scores. A weight multiplies the "
                "centred column, in its own unit."
            }
            @for at in 0..count {
                h3 { "Component " (at + 1) }
                div.panels { @for (place, view) in self.views.iter().enumerate() { (view.loadings(place, at)) } }
            }
        };
        Ok(document(&printable(&self.title), &body))
    }

    /// Each axis is a view and a component.
    fn scores(&self, axes: [(usize, usize); 2]) -> Result<Markup, Error> {
        let [across, up] =
            axes.map(|(view, at)| self.views[view].components[at].scores.iter().copied());
        let point = |(sample, (name, at))| {
            let name: &String = name;
            Point { name, at, group: self.group_of.get::<usize>(sample).copied().unwrap_or(0) }
        };
        let points = self.samples.iter().zip(across.zip(up)).enumerate().map(point).collect();
        let labels =
            axes.map(|(view, at)| format!("component {} of {}", at + 1, self.views[view].name));
        let description = printable(&format!("{} against {}", labels[1], labels[0]));
        Ok(picture(&description, &Scatter { labels, points, is_circle: false }.to_svg()?))
    }

    fn circle(&self) -> Result<Markup, Error> {
        let mut points = Vec::new();
        for (group, View { features, components, .. }) in self.views.iter().enumerate() {
            let [first, second] = [0, 1].map(|at| &components[at]);
            let places = first.shared_loadings.iter().zip(&second.shared_loadings);
            for (feature, (name, (&across, &up))) in features.iter().zip(places).enumerate() {
                if first.uses(feature) || second.uses(feature) {
                    points.push(Point { name, at: (across, up), group });
                }
            }
        }
        let labels = [1, 2].map(|number| format!("correlation with component {number}"));
        Ok(html! {
            p {
                "Each point is a column, at its correlations with the mean of the views' scores. Columns "
                "near the outer circle are well described by these two components. Of those, columns in "
                "the same direction rise together, and opposite ones move against each other."
            }
            (legend(&Vec::from_iter(self.views.iter().map(|view| view.name.clone()))))
            (picture("The correlation circle", &Scatter { labels, points, is_circle: true }.to_svg()?))
        })
    }
}

impl View {
    fn loadings(&self, place: usize, at: usize) -> Markup {
        let component = &self.components[at];
        let rows = self.features.iter().zip(&component.loadings).enumerate();
        let mut rows = Vec::from_iter(rows.filter(|&(feature, _)| component.uses(feature)));
        rows.sort_by(|(_, (_, a)), (_, (_, b))| b.abs().total_cmp(&a.abs()));
        let colour = css(marker(place).0);
        html! {
            div {
                table.loadings {
                    tr {
                        th { (printable(&self.name)) } th.number { "loading" } th {}
                        @if component.weights.is_some() { th.number { "weight" } }
                    }
                    @for &(feature, (name, loading)) in rows.iter().take(LOADINGS_SHOWN) {
                        @let (start, length) = (50.0 + 50.0 * loading.min(0.0), 50.0 * loading.abs());
                        tr {
                            td { (printable(name)) }
                            td.number { (format!("{loading:.3}")) }
                            td { div.bar { div style=(format!("margin-left:{start:.1}%;width:{length:.1}%;background:{colour}")) {} } }
                            @if let Some(&weight) = component.weights.as_ref().and_then(|all| all.get(feature)) {
                                td.number { (three_digits(weight)) }
                            }
                        }
                    }
                }
                @if rows.len() > LOADINGS_SHOWN { p { "These are the largest " (LOADINGS_SHOWN) " of " (rows.len()) "." } }
            }
        }
    }
}

fn legend(names: &[String]) -> Markup {
    html! {
        p.legend {
            @for (group, name) in names.iter().enumerate() {
                @let (colour, is_filled) = marker(group);
                @let fill = if is_filled { "currentColor" } else { "none" };
                span { i style=(format!("color:{};background:{fill}", css(colour))) {} (printable(name)) }
            }
        }
    }
}

fn css(RGBColor(red, green, blue): RGBColor) -> String {
    format!("rgb({red},{green},{blue})")
}

fn three_digits(value: f64) -> String {
    match value.abs().log10().floor() {
        power @ -3.0..=2.0 => format!("{value:.*}", (2.0 - power) as usize),
        _ => format!("{value:.2e}"),
    }
}
