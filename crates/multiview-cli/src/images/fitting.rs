use anyhow::{Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use faceio::{Size, Sizing};
use multiview::settings::Assignment;
use multiview::{Context, Method, Scaling, Vectors, methods};

use super::data::Data;
use crate::answer::note;
use crate::progress::watch;

/// Larger images are scaled down to about this many pixels, unless `--size` says otherwise.
const WORKING_PIXELS: usize = 10_400;

/// How to fit.
#[derive(clap::Args)]
pub struct Fitting {
    /// Give a setting a value. With several, as in lambda1=1,10, cross-validation on the training
    /// images chooses. METHOD.NAME is for one method alone. May be repeated. `multiview methods`
    /// lists the settings
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<Assignment>,
    /// Bring the images to this size [default: their own, or about 100x100 if they are larger]
    #[arg(long, value_name = "HxW")]
    size: Option<Size>,
    /// For feature vectors: `standard` gives each column variance 1, and `none` leaves the values
    /// [default: auto, which tries both on the training rows]
    #[arg(long, value_name = "HOW")]
    scale: Option<Scaling>,
    /// The most dimensions, for a method that projects [default: the method's choice]
    #[arg(long, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    dims: Option<usize>,
    /// Seeds whatever is random
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
}

impl Fitting {
    pub fn sizing(&self) -> Sizing {
        self.size.map_or(Sizing::AtMost(WORKING_PIXELS), Sizing::Exact)
    }

    /// Refuses a value that none of the methods takes, and otherwise names those that do not.
    pub fn check(&self, methods: &[&Method]) -> Result<()> {
        Method::check_settings(methods, &self.set)?;
        let names_without = |takes: &dyn Fn(&Method) -> bool| {
            Vec::from_iter(methods.iter().filter(|it| !takes(it)).map(|it| it.name))
        };
        let partly = |flag: &str, names: &[&str]| {
            if !names.is_empty() {
                let names = names.join(", ");
                note(&format!(
                    "{flag} does not apply to {names}, so it is used for the other methods only."
                ));
            }
        };
        if self.dims.is_some() {
            let names = names_without(&|method| method.needs.takes_dims);
            ensure!(
                names.len() < methods.len(),
                "--dims does not apply to {}: leave it out, or choose a method such as pca or lda",
                names.join(", ")
            );
            let is_overridden = |method: &Method| {
                let dims = method.settings().into_iter().find(|setting| setting.name == "dims");
                dims.is_none_or(|dims| {
                    method.share_of(&self.set).iter().any(|it| dims.is_called(it.name()))
                })
            };
            ensure!(
                !names_without(&is_overridden).is_empty(),
                "give --dims or --set dims, not both"
            );
            partly("--dims", &names);
        }
        for one in self.set.iter().filter(|one| one.method().is_none()) {
            let takes = |method: &Method| !method.share_of(std::slice::from_ref(one)).is_empty();
            partly(&format!("--set {one}"), &names_without(&takes));
        }
        Ok(())
    }

    /// What the methods are to know of `data`, if it holds feature vectors.
    pub fn vectors(&self, data: &Data) -> Result<Option<Vectors>> {
        let applies = self.scale.is_none() || data.vectors().is_some();
        ensure!(applies, "--scale applies only to feature vectors");
        let scaling = self.scale.unwrap_or_default();
        Ok(data.vectors().map(|vectors| Vectors { scaling, ..vectors.clone() }))
    }

    /// Does `work` in the context for `method`, under a line that names the `task`.
    pub fn watch<R>(
        &self,
        task: &str,
        (method, vectors, seed): (&Method, Option<&Vectors>, u64),
        work: impl FnOnce(&Context<'_>) -> R,
    ) -> R {
        let settings = &method.share_of(&self.set);
        watch(task, |Context { observer, .. }| {
            work(&Context { seed, dims: self.dims, settings, vectors, observer })
        })
    }
}

pub fn method_parser() -> impl TypedValueParser<Value = &'static Method> {
    let names =
        methods::ALL.iter().map(|method| PossibleValue::new(method.name).help(method.about));
    PossibleValuesParser::new(names).try_map(|name| Method::named(&name))
}
