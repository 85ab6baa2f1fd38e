//! An evaluation as one HTML page.

use std::collections::BTreeMap;

use maud::{Markup, html};

use crate::html::{document, embedded, picture, table};
use crate::{Error, Plot, Table};

const CONFUSIONS_SHOWN: usize = 12;

/// What a page shows.
#[derive(Debug, Clone)]
pub struct Page {
    /// Its heading.
    pub title: String,
    /// The data and the protocol, in words.
    pub protocol: String,
    /// The methods side by side.
    pub summary: Table,
    /// Curves that compare them.
    pub plots: Vec<Plot>,
    /// Each method's errors.
    pub evaluations: Vec<Evaluation>,
}

/// One method's answers.
#[derive(Debug, Clone)]
pub struct Evaluation {
    /// The method's name.
    pub method: String,
    /// Each probe's class, and the class that it was taken for.
    pub answers: Vec<(String, String)>,
    /// The mistakes that it was surest of.
    pub mistakes: Vec<Mistake>,
}

/// A probe beside its wrong match, each as its class, its name and the bytes of a PNG file.
#[derive(Debug, Clone)]
pub struct Mistake {
    /// The probe, and then the match.
    pub images: [(String, String, Vec<u8>); 2],
    /// The match's score.
    pub score: f32,
}

impl Page {
    /// The text of an HTML file.
    pub fn to_html(&self) -> Result<String, Error> {
        let plots = self.plots.iter().map(Plot::to_svg).collect::<Result<Vec<_>, _>>()?;
        let body = html! {
            p { (self.protocol) }
            (table(&self.summary))
            h2 { "Curves" }
            @for (plot, svg) in self.plots.iter().zip(&plots) { (picture(&plot.title, svg)) }
            @for evaluation in &self.evaluations { (evaluation.section()) }
        };
        Ok(document(&self.title, &body))
    }
}

impl Evaluation {
    fn section(&self) -> Markup {
        html! {
            h2 { (self.method) }
            @if self.mistakes.is_empty() {
                p { "It made no mistake." }
            } @else {
                h3 { "The commonest confusions" }
                (table(&self.confusions()))
                h3 { "The worst mistakes" }
                p { "Each probe is on the left of the gallery image that it was matched with." }
                div.mistakes { @for mistake in &self.mistakes { (mistake.card()) } }
            }
        }
    }

    fn confusions(&self) -> Table {
        let (mut pairs, mut totals) = (BTreeMap::new(), BTreeMap::new());
        for (truth, answer) in &self.answers {
            *totals.entry(truth).or_insert(0) += 1;
            if truth != answer {
                *pairs.entry((truth, answer)).or_insert(0) += 1;
            }
        }
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort_by_key(|&(_, count)| -count);
        let mut table = Table::new(["class", "taken for", "probes"]);
        for ((truth, answer), count) in pairs.into_iter().take(CONFUSIONS_SHOWN) {
            table.push([truth, answer, &format!("{count} of {}", totals[truth])]);
        }
        table
    }
}

impl Mistake {
    fn card(&self) -> Markup {
        html! {
            div.mistake {
                @for (class, name, png) in &self.images {
                    figure {
                        img alt=(name) src=(embedded("image/png", png));
                        figcaption { b { (class) } br; (name) }
                    }
                }
                p { "score " (format!("{:.3}", self.score)) }
            }
        }
    }
}
