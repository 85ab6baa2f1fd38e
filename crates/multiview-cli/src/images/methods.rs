use anyhow::Result;
use multiview::settings::{Setting, listed};
use multiview::{Method, Reads, methods};
use report::Table;
use serde_json::{Value, json};

use super::fitting::method_parser;
use super::settings::value_json;
use crate::answer::Answer;

#[derive(clap::Args)]
pub struct Methods {
    /// Explain this method's settings
    #[arg(value_name = "NAME", ignore_case = true, hide_possible_values = true, value_parser = method_parser())]
    method: Option<&'static Method>,
}

impl Methods {
    pub fn run(self) -> Result<Answer> {
        Ok(match self.method {
            Some(method) => Answer { text: explained(method), json: to_json(method) },
            None => {
                let all = String::from_iter(methods::ALL.iter().map(in_brief));
                let text = all
                    + "\n`multiview methods NAME` explains the settings, and --set changes them.";
                Answer { text, json: methods::ALL.iter().map(to_json).collect() }
            }
        })
    }
}

fn in_brief(method: &Method) -> String {
    let defaults = Vec::from_iter(method.settings().iter().map(|it| (it.name, it.default)));
    let defaults = if defaults.is_empty() { "no settings".into() } else { listed(&defaults) };
    format!("{}: {}\n    {defaults}\n", method.name, method.about)
}

fn explained(method: &Method) -> String {
    let reads = if takes_vectors(method) { "images or feature vectors" } else { "only images" };
    let opening = format!("{}: {}. It takes {reads}.", method.name, method.about);
    if method.settings().is_empty() {
        return opening + " It has no settings.";
    }
    let mut table = Table::new(["setting", "symbol", "default", "meaning", "takes"]);
    for setting in method.settings() {
        let Setting { name, symbol, default, meaning, .. } = setting;
        table.push([
            name,
            symbol.unwrap_or_default(),
            &default.to_string(),
            meaning,
            &setting.takes(),
        ]);
    }
    format!("{opening}\n\n{table}")
}

fn takes_vectors(method: &Method) -> bool {
    method.needs.reads != Reads::Pixels
}

fn to_json(method: &Method) -> Value {
    let of_setting = |setting: &Setting| {
        json!({
            "name": setting.name,
            "symbol": setting.symbol,
            "default": value_json(setting.default),
            "meaning": setting.meaning,
            "takes": setting.takes(),
        })
    };
    json!({
        "name": method.name,
        "title": method.title,
        "about": method.about,
        "takes_vectors": takes_vectors(method),
        "settings": method.settings().iter().map(of_setting).collect::<Value>(),
    })
}
