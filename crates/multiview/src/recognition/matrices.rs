//! What a model has learned, as named matrices for other programs.

use nalgebra::DMatrix;

use super::recogniser::Recogniser;
use super::stage::Stage;

impl Recogniser {
    /// Its matrices by name, in the order in which a sample meets them. A sample, an atom and a
    /// mean are each a column.
    ///
    /// | name | what it is |
    /// |---|---|
    /// | `column_mean`, `column_deviation` | what standardises feature vectors |
    /// | `mean`, `projection` | a step that gives `projection * (sample - mean)` |
    /// | `dictionary` | the atoms. CSLRJSR's are only in a model that has just been fitted |
    /// | `gallery` | the features of the gallery's images |
    ///
    /// The name of a view's own matrix ends with `_` and the view. A repeated name is numbered.
    pub fn matrices(&self) -> Vec<(String, DMatrix<f64>)> {
        let (mut all, embedding) = (Vec::new(), &self.embedding);
        let mut add = |view: &str, (name, matrix): (&str, DMatrix<f64>)| {
            let view = view.replace(|letter: char| !letter.is_alphanumeric(), "_");
            let name = if view.is_empty() { name.into() } else { format!("{name}_{view}") };
            let numbered = (2..).map(|number| format!("{name}_{number}"));
            let is_free = |name: &String| all.iter().all(|(other, _)| other != name);
            let free = [name.clone()].into_iter().chain(numbered).find(is_free);
            all.push((free.unwrap_or(name), matrix));
        };
        embedding.stages.iter().flat_map(of_stage).for_each(|named| add("", named));
        for (view, stages) in &embedding.by_view {
            stages.iter().flat_map(of_stage).for_each(|named| add(view, named));
        }
        for (view, atoms) in &self.record().dictionaries {
            add(view, ("dictionary", atoms.map(f64::from)));
        }
        add("", ("gallery", self.gallery.features.map(f64::from)));
        all
    }
}

fn of_stage(stage: &Stage) -> Vec<(&'static str, DMatrix<f64>)> {
    let column = |values: Vec<f64>| DMatrix::from_vec(values.len(), 1, values);
    let of_projection = |projection: &crate::Projection<f32>| {
        let mean = column(projection.mean.iter().map(|&value| value.into()).collect());
        [("mean", mean), ("projection", projection.basis.transpose().map(f64::from))]
    };
    match stage {
        Stage::Project(projection) => of_projection(projection).into(),
        Stage::WhitenHalves(strips) => strips.iter().flat_map(of_projection).collect(),
        Stage::Code { dictionary, .. } => vec![("dictionary", dictionary.map(f64::from))],
        Stage::Vectors(columns) if !columns.moments.is_empty() => {
            let (means, deviations) = columns.moments.iter().copied().unzip();
            vec![("column_mean", column(means)), ("column_deviation", column(deviations))]
        }
        Stage::UnitNorm
        | Stage::Layout
        | Stage::Texture
        | Stage::RemoveOwnMean
        | Stage::Vectors(_) => Vec::new(),
    }
}
