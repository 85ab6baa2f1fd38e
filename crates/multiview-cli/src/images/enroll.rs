use std::path::PathBuf;

use anyhow::{Context, Result};
use faceio::{Role, Sizing};
use multiview::Recogniser;
use report::Table;
use serde_json::{Value, json};

use super::{Arrays, DATA_HELP, counted};
use crate::files::lock;
use crate::output::Answer;
use crate::progress::{uninterrupted, watch};

#[derive(clap::Args)]
pub struct Enroll {
    /// A model from `multiview train`. It is changed in place
    model: PathBuf,
    #[arg(help = DATA_HELP, required_unless_present_any = ["list", "remove"])]
    data: Option<PathBuf>,
    /// Take a class out, before anything is added. May be repeated
    #[arg(long, value_name = "CLASS")]
    remove: Vec<String>,
    /// List the classes
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    arrays: Arrays,
}

impl Enroll {
    pub fn run(self) -> Result<Answer> {
        let shown = self.model.display();
        // Held until the new file is in place, so that two runs at once lose nothing.
        let file =
            watch("waiting for the model", |_| lock(&self.model)).context(shown.to_string())?;
        let mut model = Recogniser::read(file.as_file()).context(shown.to_string())?;
        self.remove.iter().try_for_each(|class| model.remove(class)).context(shown.to_string())?;
        let mut added = 0;
        if let Some(data) = &self.data {
            let set = self.arrays.read_noting(data, Sizing::Exact(model.size()), None)?;
            let set = set.filter(|sample| sample.role != Some(Role::Probe));
            watch("enrolling", |_| model.enroll(&set)).context(data.display().to_string())?;
            added = set.len();
        }
        let mut text = String::new();
        if added + self.remove.len() > 0 {
            uninterrupted(|| model.save(&self.model))?;
            text = format!(
                "Added {} and removed {}. ",
                counted(added, "image"),
                counted(self.remove.len(), "class")
            );
        }

        let (classes, images) =
            (model.classes().count(), model.classes().map(|class| class.1).sum::<usize>());
        text +=
            &format!("{shown} ({}) holds {images} images of {classes} classes.", model.method());
        if self.list {
            let mut table = Table::new(["class", "images"]);
            model.classes().for_each(|(class, images)| table.push([class, &images.to_string()]));
            text += &format!("\n\n{table}");
        }
        let labels =
            model.classes().map(|(label, images)| json!({ "label": label, "images": images }));
        let json = json!({
            "added": added,
            "removed": self.remove,
            "classes": classes,
            "images": images,
            "labels": labels.collect::<Value>(),
        });
        Ok(Answer { text, json })
    }
}
