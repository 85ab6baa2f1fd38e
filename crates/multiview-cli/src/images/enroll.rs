use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use faceio::{Role, Sample};
use multiview::Recogniser;
use report::Table;
use serde_json::{Value, json};

use super::data::{DATA_HELP, Input};
use super::vectors::shown;
use super::words::counted;
use crate::answer::Answer;
use crate::outputs::ModelLock;
use crate::progress::{uninterrupted, watch};

#[derive(clap::Args)]
pub struct Enroll {
    /// A model from `multiview train`. It is changed in place
    model: PathBuf,
    #[arg(help = DATA_HELP, required_unless_present_any = ["list", "remove"])]
    data: Vec<PathBuf>,
    /// Take a class out, before anything is added. May be repeated
    #[arg(long, value_name = "CLASS")]
    remove: Vec<String>,
    /// List the classes
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    input: Input,
}

impl Enroll {
    pub fn run(self) -> Result<Answer> {
        let shown = self.model.display();
        let applies = !self.data.is_empty() || !self.input.is_given();
        ensure!(
            applies,
            "--images, --labels, --shape and the flags for tables do not apply without images to add"
        );
        let permissions = fs::metadata(&self.model).context(shown.to_string())?.permissions();
        let changes = !self.data.is_empty() || !self.remove.is_empty();
        let _lock = changes.then(|| ModelLock::take(&self.model)).transpose()?;
        let mut model = Recogniser::load(&self.model)?;
        self.remove.iter().try_for_each(|class| model.remove(class)).context(shown.to_string())?;
        let added = if self.data.is_empty() { 0 } else { self.add(&mut model)? };
        let mut text = String::new();
        if changes {
            uninterrupted(|| {
                model.save(&self.model)?;
                // Whoever was allowed to use the model still is.
                fs::set_permissions(&self.model, permissions).context(shown.to_string())
            })?;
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

    /// Returns the number of images.
    fn add(&self, model: &mut Recogniser) -> Result<usize> {
        let data = self.input.list_for(model, &self.data, true)?;
        let is_wanted = |sample: &Sample| sample.role != Some(Role::Probe);
        let count = data.samples().iter().filter(|sample| is_wanted(sample)).count();
        model.check_room(count, data.bytes_with(1)).context(shown(&self.data))?;
        let set = data.read()?.filter(is_wanted);
        watch("enrolling", |_| model.enroll(&set)).context(shown(&self.data))?;
        Ok(count)
    }
}
