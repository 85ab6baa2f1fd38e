//! These methods have no minimum to be held to. Each must meet its constraints, and give the same
//! features in any units.

use coupled_dict::{Embedding, Gcdl, Lasso, Paired, Rivals};
use lowrank_core::{Error, Real};
use multiview::srcca::{Mirror, Mirrored, Weights};
use multiview::{Cslrjsr, Srcca};
use nalgebra::{DMatrix, DMatrixView};
use subspace::{Clrs, Lrcs, Srrs};
use testkit::plain::Matrix;
use testkit::relative_error;

use super::inputs::{HARDSHIPS, Hardship, Labelled};
use super::oracle::{centred, distance_from_orthonormal, largest, singular_values, widened};
use crate::sweep::{Sweep, Verdict, by_precision};

const DIMS: usize = 2;

/// The features of the samples, and whether the constraints hold.
type Fitted<T> = Result<(DMatrix<T>, Verdict), Error>;
type Fit<T> = fn(&Labelled<T>) -> Fitted<T>;

pub fn run<T: Real>(sweep: &mut Sweep) {
    let methods: [(_, Fit<T>); 10] = [
        ("Srrs", srrs),
        ("Lrcs", lrcs),
        ("Clrs", clrs),
        ("Cslrjsr", cslrjsr),
        ("Srcca, infinite weights", |input| srcca(input, Weights::Infinite)),
        ("Srcca", |input| srcca(input, Weights::Equal(2.0))),
        ("Paired, SCDL", |input| paired(input, Paired::scdl())),
        ("Paired, CDL", |input| paired(input, Paired::cdl())),
        ("Gcdl, classes", |input| gcdl(input, Rivals::Classes)),
        ("Gcdl, samples", |input| gcdl(input, Rivals::Samples)),
    ];
    let long = if sweep.is_quick { 1200 } else { 60_000 };
    let small = HARDSHIPS.map(|hardship| ((12, 36), hardship));
    let large = [((8, long), Hardship::Plain), ((long, 12), Hardship::Plain)];
    for (shape, hardship) in small.into_iter().chain(large) {
        let input = Labelled::<T>::draw(shape, hardship, sweep.fresh_seed());
        for (solver, fit) in methods {
            sweep.case::<T>(solver, &input.name, || judge(&input, fit));
        }
    }
}

fn judge<T: Real>(input: &Labelled<T>, fit: Fit<T>) -> Result<Verdict, Error> {
    let (features, constraints) = fit(input)?;
    let features = widened(&features);
    if !(largest(features.iter().copied()).is_normal()) {
        return Ok(Verdict::Wrong("the features are zero or not finite".into()));
    }
    if input.unit == 1.0 {
        return Ok(constraints);
    }
    let (name, labels, exact) = (String::new(), input.labels.clone(), input.exact.clone());
    let usual = fit(&Labelled { name, labels, samples: exact.map(T::of), exact, unit: 1.0 })?.0;
    // No sign, rotation or common factor changes the features' relative inner products.
    let geometry = |features: Matrix| {
        let features = &features / features.amax();
        features.transpose() * &features / features.norm_squared()
    };
    let change = relative_error(&geometry(features), &geometry(widened(&usual)));
    Ok(constraints.and(Verdict::at_most("the change with the units", change, tolerance::<T>())))
}

fn tolerance<T: Real>() -> f64 {
    by_precision::<T, _>(1e-3, 1e-6)
}

fn orthonormal<T: Real>(basis: &Matrix) -> Verdict {
    Verdict::at_most(
        "the distance from orthonormal",
        distance_from_orthonormal(basis),
        tolerance::<T>(),
    )
}

fn in_unit_ball<'a, T: Real>(dictionaries: impl Iterator<Item = &'a DMatrix<T>>) -> Verdict {
    let norms = |atoms| Vec::from_iter(widened(atoms).column_iter().map(|atom| atom.norm()));
    Verdict::at_most("an atom's excess over 1", largest(dictionaries.flat_map(norms)) - 1.0, 1e-6)
}

/// The two halves of the samples, which have the same labels.
fn views<T: Real>(input: &Labelled<T>) -> [DMatrixView<'_, T>; 2] {
    let half = input.labels.len() / 2;
    [0, half].map(|first| input.samples.columns(first, half))
}

fn srrs<T: Real>(input: &Labelled<T>) -> Fitted<T> {
    let model = Srrs { dims: DIMS, ..Srrs::default() }.fit(&input.samples, &input.labels)?;
    Ok((model.transform(&model.cleaned)?, orthonormal::<T>(&widened(&model.projection.basis))))
}

/// `Pt` is orthonormal times the root of 2, so the sum of its two blocks has no singular value
/// above 2.
fn lrcs<T: Real>(input: &Labelled<T>) -> Fitted<T> {
    let projection = Lrcs { dims: DIMS, ..Lrcs::default() }.fit(views(input))?;
    let excess = singular_values(&widened(&projection.basis))[0] - 2.0;
    let constraint =
        Verdict::at_most("the spectral norm's excess over 2", excess, tolerance::<T>());
    Ok((projection.transform(&input.samples)?, constraint))
}

fn clrs<T: Real>(input: &Labelled<T>) -> Fitted<T> {
    let projection = Clrs { dims: DIMS, ..Clrs::default() }.fit(views(input), &input.labels)?;
    Ok((projection.transform(&input.samples)?, orthonormal::<T>(&widened(&projection.basis))))
}

fn cslrjsr<T: Real>(input: &Labelled<T>) -> Fitted<T> {
    let model = Cslrjsr { dims: DIMS, ..Cslrjsr::default() }.fit(views(input))?;
    let constraints = orthonormal::<T>(&widened(model.projection()))
        .and(in_unit_ball(model.dictionaries().iter()));
    Ok((model.transform(&input.samples)?, constraints))
}

/// Without a ridge, the low-rank part's features are white. At infinite weights that part is the
/// samples. At finite ones, a gross error must leave the other samples' features apart.
fn srcca<T: Real>(input: &Labelled<T>, weights: Weights) -> Fitted<T> {
    let settings = Srcca { weights, ridge: Some(0.0), dims: Some(DIMS) };
    let model = settings.fit(Mirrored::new(&input.samples, Mirror::RowsOf(4), &input.labels))?;
    let features = model.transform(&input.samples)?;
    let constraint = if weights == Weights::Infinite {
        let scores = centred(&input.exact).transpose() * widened(&model.projection.basis);
        orthonormal::<T>(&(scores * input.unit / ((input.labels.len() - 1) as f64).sqrt()))
    } else {
        let last = widened(&features).columns_range(input.labels.len() - 6..).into_owned();
        let share = last.amax() * T::EPSILON.as_f64() / centred(&last).amax();
        Verdict::at_most("rounding's share of the features' spread", share, 1e-2)
    };
    Ok((features, constraint))
}

/// The default weights suit samples of norm 1, so they are scaled by this typical norm.
fn typical_norm<T: Real>(input: &Labelled<T>) -> f64 {
    input.unit * input.exact.norm() / (input.labels.len() as f64).sqrt()
}

fn coder(norm: f64) -> Lasso {
    Lasso { ridge: 1e-3, ..Lasso::new(0.01 * norm) }
}

fn embedded<T: Real>(input: &Labelled<T>, embeddings: [Embedding<T>; 2]) -> Fitted<T> {
    let constraint = in_unit_ball(embeddings.iter().map(|view| &view.dictionary));
    Ok((embeddings[1].transform(&input.samples)?, constraint))
}

fn paired<T: Real>(input: &Labelled<T>, usual: Paired) -> Fitted<T> {
    let norm = typical_norm(input);
    let (coder, map_ridge) = (coder(norm), usual.map_ridge * norm * norm);
    let settings = Paired { atoms: 4, coder, map_ridge, start_batches: 5, ..usual };
    embedded(input, settings.fit(views(input))?)
}

fn gcdl<T: Real>(input: &Labelled<T>, rivals: Rivals) -> Fitted<T> {
    let (usual, norm) = (Gcdl::new(rivals), typical_norm(input));
    let (weight, ridge) = (usual.weight * norm * norm, usual.ridge * norm * norm);
    let settings = Gcdl { atoms: 4, coder: coder(norm), weight, ridge, ..usual };
    embedded(input, settings.fit(views(input), [&input.labels[..input.labels.len() / 2]; 2])?)
}
