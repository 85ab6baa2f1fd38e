//! What the pages share. A page needs no other file and runs no script.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::Table;

const STYLE: &str = include_str!("page.css");

pub(crate) fn document(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body { h1 { (title) } (body) }
        }
    };
    page.into_string()
}

pub(crate) fn picture(description: &str, svg: &str) -> Markup {
    html! { img.plot alt=(description) src=(embedded("image/svg+xml", svg.as_bytes())); }
}

pub(crate) fn table(table: &Table) -> Markup {
    html! {
        table {
            @for (at, row) in table.rows.iter().enumerate() {
                tr { @for cell in row { @if at == 0 { th { (cell) } } @else { td { (cell) } } } }
            }
        }
    }
}

pub(crate) fn embedded(kind: &str, bytes: &[u8]) -> String {
    format!("data:{kind};base64,{}", STANDARD.encode(bytes))
}
