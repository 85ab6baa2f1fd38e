//! Feature vectors in place of images.

use eval::Pick;
use faceio::{ImageSet, Sample, Size};
use multiview::{Context, Error, Method, Reads, Recogniser, Scaling, Trial, Vectors, methods};
use testkit::gaussian;

use crate::list::bytes;

/// 80 objects of 4 classes in views of 7 and 12 values. `unit` is that of each column.
pub fn objects(unit: impl Fn(usize) -> f32) -> (Trial, Vectors) {
    let (means, noise) = (gaussian::<f32>(19, 4, 1), gaussian::<f32>(19, 80, 2));
    let values =
        noise.map_with_location(|row, at, noise| unit(row) * (means[(row, at % 4)] + 0.4 * noise));
    let samples = (0..80).map(|at| Sample { class: (at % 4).to_string(), ..Sample::default() });
    let set = ImageSet::new(Size::new(1, 19).unwrap(), values.data.into(), samples.collect());
    let views = vec![("short".into(), 7), ("long".into(), 12)];
    (
        Trial::split(&set.unwrap(), Pick::First(14), 0).unwrap(),
        Vectors { views, ..Vectors::default() },
    )
}

fn on(vectors: &Vectors) -> Context<'_> {
    Context { vectors: Some(vectors), ..Context::default() }
}

#[test]
fn every_method_fits_views_of_unequal_widths_or_says_that_it_needs_images() {
    let (trial, vectors) = objects(|row| if row == 0 { -1e4 } else { 1.0 });
    for method in methods::ALL {
        let outcome = trial.run(method, &on(&vectors));
        if method.needs.reads == Reads::Pixels {
            assert!(matches!(outcome, Err(Error::Misfit { .. })), "{}", method.name);
            continue;
        }
        let outcome = outcome.unwrap_or_else(|error| panic!("{}: {error}", method.name));
        assert!(outcome.accuracy > 60.0, "{}: {}", method.name, outcome.accuracy);
        let saved = Recogniser::read(&*bytes(&outcome.recogniser)).unwrap();
        assert_eq!(saved.rank(&trial.probes, 10).unwrap(), outcome.matches);
        assert!(!saved.needs_views());
        assert!(saved.rank(&trial.probes.clone().resized(Size::new(1, 18).unwrap()), 1).is_err());
    }
}

#[test]
fn standardised_features_do_not_depend_on_the_columns_units() {
    let features = |unit: fn(usize) -> f32| {
        let (trial, vectors) = objects(unit);
        let vectors = Vectors { scaling: Scaling::Standard, ..vectors };
        let model = Method::named("raw").unwrap().fit(&trial.train, &on(&vectors)).unwrap();
        model.embed(&trial.probes).unwrap()
    };
    assert!((features(|_| 1.0) - features(|row| 10f32.powi(row as i32 - 9))).amax() < 1e-5);
    assert!(features(|row| f32::from(row > 0)).row(0).iter().all(|&value| value == 0.0));
}

#[test]
fn columns_are_left_alone_where_their_sizes_carry_the_signal() {
    let (mut trial, vectors) = objects(|_| 1.0);
    let noise = gaussian::<f32>(19, trial.train.len(), 3) * 1e-3;
    for (values, noise) in trial.train.images_mut().zip(noise.column_iter()) {
        values[3..].copy_from_slice(&noise.as_slice()[3..]);
    }
    let model = Method::named("raw").unwrap().fit(&trial.train, &on(&vectors)).unwrap();
    assert_eq!(model.vectors().unwrap().scaling, Scaling::None);
}

#[test]
fn a_views_features_come_from_its_own_rows_of_the_projection() {
    let (trial, vectors) = objects(|_| 1.0);
    let vectors = Vectors { scaling: Scaling::None, ..vectors };
    let (method, context) = (Method::named("cslrjsr-quick").unwrap(), on(&vectors));
    let mut model = method.fit(&trial.train, &context).unwrap();
    let (names, matrices): (Vec<_>, Vec<_>) = model.matrices().into_iter().unzip();
    assert_eq!(names, ["mean", "projection", "dictionary_short", "dictionary_long", "gallery"]);
    let long = trial.probes.pixels().column(0).rows(7, 12).map(f64::from).normalize();
    let (features, dims) =
        (model.embed(&trial.probes).unwrap().map(f64::from), matrices[1].nrows());
    assert!(
        (matrices[1].columns(7, 12) * long - features.column(0).rows(dims, dims)).amax() < 1e-5
    );
    model.calibrate(method, &trial.train, &context).unwrap();
    assert!(model.threshold(0.1).is_ok());
}
