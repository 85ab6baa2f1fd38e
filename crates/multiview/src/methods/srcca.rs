use faceio::ImageSet;

use crate::settings::{Field, Numbers, Settings, Tunable, Value};
use crate::srcca::{Mirror, Mirrored, Weights};
use crate::{Context, Error, Learned, Memory, Method, Needs, Reads, Srcca, Stage};

const NEEDS: Needs = Needs {
    reads: Reads::Pixels,
    memory: Memory { copies: 5, ..Memory::PCA },
    settings: Settings(|| Box::new((plain(), Cleaning::default()))),
    ..Needs::NOTHING
};

pub const ROBUST: Method = Method {
    name: "srcca",
    title: "SRCCA",
    about: "robust PCA, then CCA of the images and their mirrors",
    needs: NEEDS,
    learn: |train, context| {
        let (plain, cleaning) = context.tune((plain(), Cleaning::default()))?;
        learn(Srcca { weights: cleaning.weights(), ..plain }, train, context)
    },
};

pub const WITH_MIRRORS: Method = Method {
    name: "srcca-mirrors",
    title: "SRCCA, mirrors in the gallery",
    about: "the same, with each gallery image's mirror enrolled too",
    needs: NEEDS,
    learn: |train, context| {
        Ok(Learned { enrolls_mirrors: true, ..(ROBUST.learn)(train, context)? })
    },
};

pub const PLAIN: Method = Method {
    name: "cca",
    title: "CCA",
    about: "CCA of the images and their mirrors",
    needs: Needs { settings: Settings(|| Box::new(plain())), ..NEEDS },
    learn: |train, context| learn(context.tune(plain())?, train, context),
};

fn plain() -> Srcca {
    Srcca { weights: Weights::Infinite, ..Srcca::default() }
}

/// [`Weights`] as two numbers.
struct Cleaning {
    weight: f64,
    mirror_weight: Option<f64>,
}

impl Default for Cleaning {
    fn default() -> Self {
        let (weight, mirror_weight) = match Srcca::default().weights {
            Weights::Equal(weight) => (weight, None),
            Weights::Separate(weight, other) => (weight, Some(other)),
            Weights::Infinite => (f64::INFINITY, None),
        };
        Self { weight, mirror_weight }
    }
}

impl Cleaning {
    fn weights(&self) -> Weights {
        let separate = |other| Weights::Separate(self.weight, other);
        self.mirror_weight.map_or(Weights::Equal(self.weight), separate)
    }
}

impl Tunable for Cleaning {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let own =
            "the weight of the images' sparse part, as a multiple of robust PCA's usual weight";
        let mirrors = "that of the mirrors. A number runs the paper's steps, not the closed form";
        vec![
            Field::number("weight", &mut self.weight, Numbers::POSITIVE, own).symbol("lambda1"),
            Field::optional_number(
                "mirror_weight",
                &mut self.mirror_weight,
                Numbers::POSITIVE,
                mirrors,
            )
            .symbol("lambda2")
            .unset_is("same"),
        ]
    }
}

impl From<&ImageSet> for Mirrored<'_, f64> {
    fn from(images: &ImageSet) -> Self {
        let mirror = Mirror::RowsOf(images.size().width());
        Self::new(images.pixels().map(f64::from), mirror, &images.classes().ids)
    }
}

fn learn(settings: Srcca, train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let model = settings.run(train, context.observer)?.converged()?;
    Ok(Learned {
        stages: vec![Stage::Project(model.projection.cast())],
        summary: format!("{} dimensions, ridge {}", model.dims, Value::Number(model.ridge)),
        settled: vec![("dims", Value::Count(model.dims)), ("ridge", Value::Number(model.ridge))],
        report: model.report,
        ..Learned::default()
    })
}
