use faceio::ImageSet;

use crate::srcca::{Mirror, Mirrored, Weights};
use crate::{Context, Error, Learned, Memory, Method, Needs, Srcca, Stage};

const NEEDS: Needs = Needs { memory: Memory { copies: 5, ..Memory::PCA }, ..Needs::NOTHING };

pub const ROBUST: Method = Method {
    name: "srcca",
    title: "SRCCA",
    about: "robust PCA, then CCA of the images and their mirrors",
    needs: NEEDS,
    learn: |train, context| learn(Weights::Equal(1.0), train, context),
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
    needs: NEEDS,
    learn: |train, context| learn(Weights::Infinite, train, context),
};

impl From<&ImageSet> for Mirrored<'_, f64> {
    fn from(images: &ImageSet) -> Self {
        let mirror = Mirror::RowsOf(images.size().width());
        Self::new(images.pixels().map(f64::from), mirror, &images.classes().ids)
    }
}

fn learn(weights: Weights, train: &ImageSet, context: &Context<'_>) -> Result<Learned, Error> {
    let settings = Srcca { weights, ridge: None, dims: context.dims };
    let model = settings.run(train, context.observer)?.converged()?;
    Ok(Learned {
        stages: vec![Stage::Project(model.projection.cast())],
        summary: format!("{} dimensions, ridge {}", model.dims, model.ridge),
        report: model.report,
        ..Learned::default()
    })
}
