//! Settings by name, and the choice among values.

use std::collections::HashSet;
use std::ops::ControlFlow;

use faceio::ImageSet;
use multiview::settings::{Assignment, Numbers, Setting, Value};
use multiview::{Context, Error, Method, Recogniser, Trial, methods};

use crate::list::{bytes, trial};

fn parsed(line: &str) -> Vec<Assignment> {
    line.split_whitespace().map(|text| text.parse().unwrap()).collect()
}

fn fit(method: &str, train: &ImageSet, line: &str) -> Result<Recogniser, Error> {
    Method::named(method)?.fit(train, &Context { settings: &parsed(line), ..Context::default() })
}

fn refusal(methods: &[&str], line: &str) -> String {
    let methods = Vec::from_iter(methods.iter().map(|name| Method::named(name).unwrap()));
    Method::check_settings(&methods, &parsed(line)).unwrap_err().to_string()
}

#[test]
fn names_are_distinct_and_every_default_can_be_given() {
    for method in methods::ALL {
        let mut names = HashSet::new();
        for setting in method.settings() {
            assert!([setting.name].into_iter().chain(setting.symbol).all(|it| names.insert(it)));
            assert_eq!(setting.read(&setting.default.to_string()), Some(setting.default));
        }
        assert_eq!(names.contains("dims"), method.needs.takes_dims, "{}", method.name);
    }
}

/// A value far enough from the default to change a small fit.
fn other_value(method: &Method, setting: &Setting) -> Value {
    let first_rho = method.settings().into_iter().find(|other| other.name == "rho");
    match (setting.name, setting.default, setting.numbers) {
        (_, default, None) => {
            setting.words.iter().map(|&word| Value::Word(word)).find(|&it| it != default).unwrap()
        }
        ("rounds" | "dims", ..) => Value::Count(1),
        (.., Some(Numbers::WholeFrom(least))) => Value::Count(least.max(3)),
        ("rho_max", ..) => first_rho.unwrap().default,
        ("tolerance", Value::Number(usual), _) => {
            Value::Number(if usual < 1e-3 { 0.3 } else { 1e-5 })
        }
        ("rho_growth", ..) => Value::Number(3.0),
        (_, Value::Number(usual), Some(Numbers::Share)) => Value::Number(usual * 2.0),
        (_, Value::Number(usual), _) => Value::Number(usual * 30.0 + 0.01),
        _ => Value::Number(0.02),
    }
}

#[test]
fn every_setting_reaches_its_solver_and_the_record_repeats_the_fit() {
    let Trial { train, probes, .. } = trial();
    let few = |set: &ImageSet| set.filter(|it| *it.class < *"s4").resized("9x8".parse().unwrap());
    let (train, probes) = (few(&train), few(&probes).select(&[0, 5]));
    let answer = |model: &Recogniser| {
        let rounds = model.report().map(|report| report.rounds);
        (rounds, model.embed(&probes).unwrap(), model.rank_together(&probes, 3).ok())
    };
    // These repeat another method's settings, or only choose.
    let skipped = ["auto", "srcca-mirrors", "cslrjsr", "cdl", "gcdl2"];
    let mut idle = Vec::new();
    for method in methods::ALL.iter().filter(|method| !skipped.contains(&method.name)) {
        // With an atom for each sample, GCDL's classes would have no code in common to couple.
        let base = if method.name == "gcdl1" { "atoms=5" } else { "" };
        let usual = fit(method.name, &train, base).unwrap();
        let recorded = multiview::settings::listed(&usual.record().settings);
        let again = fit(method.name, &train, &recorded).unwrap();
        assert!(answer(&again) == answer(&usual), "{} {recorded}", method.name);
        for setting in method.settings() {
            let given = (setting.name, other_value(method, &setting));
            match fit(
                method.name,
                &train,
                &format!("{base} {}.{}={}", method.name, given.0, given.1),
            ) {
                Ok(model) => {
                    assert!(model.record().settings.contains(&given));
                    if answer(&model) == answer(&usual) {
                        idle.push(format!("{}.{}", method.name, setting.name));
                    }
                }
                Err(error) => assert!(matches!(error, Error::Numerical(_)), "{error}"),
            }
        }
    }
    // On images, robust PCA is ended by its duality gap before its tolerance matters.
    idle.retain(|name| name != "rpca.tolerance");
    assert_eq!(idle, [""; 0]);
}

#[test]
fn mistakes_are_refused_with_what_would_be_right() {
    for (methods, line, cause) in [
        (&["cslrjsr", "raw"][..], "lamda1=1", "low_rank_weight (lambda1), "),
        (&["raw"], "dims=1", "raw has none"),
        (&["pca"], "lda.dims=3", "other than pca"),
        (&["pca", "lpp"], "pca.k=3", "pca has dims (p)"),
        (&["pca"], "dims=2.5", "a whole number"),
        (&["pca"], "dims=3 p=4", "set twice"),
        (&["srrs"], "eta=1,nan", "not \"nan\""),
        (&["srrs", "clrs"], "eta=0.5", "clrs: eta must be a number of at least 1"),
        (&["lrcs"], "rho=1,1e9", "the largest rho"),
    ] {
        assert!(refusal(methods, line).contains(cause), "{}", refusal(methods, line));
    }
    let many = "=1,2,3,4,5,6,7,8,9,10,11";
    assert!(refusal(&["lpp"], &format!("p{many} k{many} principal{many}")).contains("1000"));
    assert!(matches!(fit("pca", &trial().train, "k=3"), Err(Error::UnknownSetting { .. })));
    assert!(
        ["dims", "=3", "dims=", "dims=1,", "a=1,b=2"]
            .iter()
            .all(|it| it.parse::<Assignment>().is_err())
    );
}

#[test]
fn a_named_method_overrides_the_others() {
    let (all, share) = (parsed("LPP.dims=4 dims=3 k=2"), Method::share_of);
    assert_eq!(share(Method::named("pca").unwrap(), &all), parsed("dims=3"));
    assert_eq!(share(Method::named("lpp").unwrap(), &all), parsed("LPP.dims=4 k=2"));
}

#[test]
fn cross_validation_chooses_without_the_probes_and_the_model_says_so() {
    let (honest, pca) = (trial(), Method::named("pca").unwrap());
    let context = Context { settings: &parsed("dims=1,20,2"), ..Context::default() };
    let mut model = honest.run(pca, &context).unwrap().recogniser;
    assert_eq!(model.record().given, [("dims", Value::Count(20))]);
    let forged = Trial { probes: honest.probes.mirrored(), ..trial() };
    assert_eq!(forged.run(pca, &context).unwrap().recogniser.record(), model.record());
    model.calibrate(pca, &honest.train, &context).unwrap();
    let saved = Recogniser::read(&*bytes(&model)).unwrap();
    assert_eq!(saved.summary(), "20 dimensions; dims=20, the best of 3 by cross-validation");

    // Both keep every direction, so they tie.
    let tied = fit("pca", &honest.train, "dims=900,800").unwrap();
    assert_eq!(tied.record().given, [("dims", Value::Count(900))]);
    let single = honest.train.select(&[0, 16, 32]);
    assert!(matches!(fit("pca", &single, "dims=1,2"), Err(Error::Misfit { .. })));
}

#[test]
fn a_search_passes_over_values_that_fail_but_stops_when_cancelled() {
    let train = trial().train.resized("6x5".parse().unwrap());
    let model = fit("rpca", &train, "rounds=1,2000").unwrap();
    let failed = Vec::from_iter(model.record().candidates.iter().map(|it| it.failure.is_some()));
    assert_eq!(failed, [true, false]);
    assert!(matches!(fit("rpca", &train, "rounds=1,2"), Err(Error::NoCandidate(_))));
    let settings = &parsed("rounds=100,2000");
    let context = Context { settings, observer: &|_| ControlFlow::Break(()), ..Context::default() };
    assert!(matches!(
        Method::named("rpca").unwrap().fit(&train, &context),
        Err(Error::Numerical(_))
    ));
}
