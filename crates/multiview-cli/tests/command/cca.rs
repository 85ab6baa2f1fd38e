//! `cca` on labelled tables.

use std::fs;
use std::ops::Range;

use ::cca::Cca;
use matrix_files::{LabelledTable, MatrixOptions, read_table, write_matrix};
use nalgebra::DMatrix;
use serde_json::{Value, json};
use testkit::{assert_close, gaussian};

use crate::Desk;

/// Rows 0 and 1 are `a0` and `a1`, the next three are `b0` to `b2`, and the last is `age`. `a0` and
/// `b0` share a cause. All rise with age, and at the second of three sites.
fn values() -> DMatrix<f64> {
    let noise = gaussian::<f64>(7, 120, 0);
    DMatrix::from_fn(6, 120, |row, at| match row {
        5 => noise[(5, at)],
        _ => {
            let shared = if row == 0 || row == 2 { noise[(6, at)] } else { 0.0 };
            noise[(row, at)] + 1.5 * shared + noise[(5, at)] + 2.0 * f64::from(at % 3 == 1)
        }
    })
}

/// Writes these `columns` of some `samples`, with their names.
fn write(desk: &Desk, file: &str, columns: &str, samples: impl Iterator<Item = usize>) {
    let values = values();
    let cell = |column: &str, at: usize| match column {
        "site" => ["east", "north", "west"][at % 3].into(),
        "a1_in_grams" => (values[(1, at)] * 1e3).to_string(),
        _ => {
            let row = ["a0", "a1", "b0", "b1", "b2", "age"].iter().position(|&name| name == column);
            values[(row.expect("it is a column"), at)].to_string()
        }
    };
    let line = |at| {
        format!("k{at},{}\n", Vec::from_iter(columns.split(',').map(|it| cell(it, at))).join(","))
    };
    let text = format!("sample,{columns}\n{}", String::from_iter(samples.map(line)));
    fs::write(desk.path(file), text).expect("it can be written");
}

const FITTED: Range<usize> = 0..60;

fn desk() -> Desk {
    let desk = Desk::new();
    write(&desk, "x.csv", "a0,a1", FITTED);
    write(&desk, "y.csv", "b0,b1,b2", FITTED.rev());
    write(&desk, "z.csv", "site,age", FITTED.rev());
    write(&desk, "table.csv", "a0,a1,b0,b1,b2,age,site", FITTED);
    desk
}

fn read(desk: &Desk, file: &str) -> LabelledTable {
    read_table(&desk.path(file), &MatrixOptions::default()).expect("it can be read")
}

fn numbers(list: &Value) -> DMatrix<f64> {
    let all: Vec<f64> = serde_json::from_value(list.clone()).expect("they are numbers");
    DMatrix::from_vec(1, all.len(), all)
}

#[test]
fn views_come_from_two_tables_or_from_one_and_keep_their_names() {
    let (desk, values) = (desk(), values());
    let [x, y] = [0..2, 2..5].map(|rows| values.view_range(rows, FITTED));
    let model = Cca::default().fit(x, y).unwrap();
    for views in [
        "x.csv y.csv",
        "table.csv --x-columns a0,a1 --y-columns b0:b2",
        "table.csv --y-columns b0:b2 --drop-column age,site",
    ] {
        let found = desk
            .json(&format!("cca {views} --y-scores v.csv --y-weights w.csv --x-loadings l.tsv"));
        assert_close(
            &numbers(&found["correlations"]),
            &numbers(&json!(model.correlations())),
            1e-12,
        );
        let [scores, weights, loadings] = ["v.csv", "w.csv", "l.tsv"].map(|file| read(&desk, file));
        assert_eq!(
            [scores.row_name(7), weights.row_name(2), loadings.row_name(1)],
            ["k7", "b2", "a1"]
        );
        assert_close(&scores.values, &model.y().transform(y).unwrap(), 1e-10);
        assert_close(&weights.values, &model.y().basis.transpose(), 1e-10);
        assert_close(&loadings.values, &model.loadings(0, x).unwrap().transpose(), 1e-10);
    }
    desk.refuses("cca table.csv", "--x-columns");
    desk.refuses("cca table.csv --x-columns a0:b0 --y-columns b0:b2", "\"b0\" is in both");
}

#[test]
fn no_form_depends_on_a_columns_unit_unless_it_is_told_to() {
    let desk = desk();
    write(&desk, "grams.csv", "a0,a1_in_grams", FITTED);
    for form in ["--ridge 0.1", "--ridge auto", "--sparse 0.9", "--kernel gaussian:2"] {
        let fit = |x: &str| {
            numbers(&desk.json(&format!("cca {x} y.csv {form} --no-held-out"))["correlations"])
        };
        assert_close(&fit("grams.csv"), &fit("x.csv"), 1e-6);
        assert!((fit("grams.csv --no-standardise") - fit("x.csv")).amax() > 0.01, "{form}");
    }
    desk.refuses("cca x.csv y.csv --kernel gaussian --x-weights w.csv", "loadings");
    desk.refuses("cca x.csv y.csv --sparse 3", "at most 1");
}

#[test]
fn the_held_out_correlation_leads_unless_plain_cca_has_many_samples() {
    let desk = Desk::new();
    for (name, features, samples) in [("x", 50, 40), ("y", 51, 40), ("a", 2, 100), ("b", 3, 100)] {
        let noise = gaussian(features, samples, features as u64);
        write_matrix(&desk.path(&format!("{name}.npy")), &noise).unwrap();
    }
    let found = desk.json("cca x.npy y.npy --ridge 0.1 --p-values");
    let first = |key: &str| found[key][0].as_f64().unwrap();
    assert!(first("correlations") > 0.99 && first("held_out_correlations").abs() < 0.45, "{found}");
    assert!(first("p_values") > 0.05 && found["test"] == "permutation");
    assert!(found["held_out_correlations"][38].is_null());
    assert!(desk.run("cca x.npy y.npy --ridge auto").unwrap().contains("| component | held-out"));
    assert!(desk.run("cca x.npy y.npy --ridge 1 --no-held-out").unwrap().contains("overstate"));
    assert!(desk.json("cca a.npy b.npy")["held_out_correlations"].is_null());
    let asked = desk.json("cca a.npy b.npy --folds 4 --permutations 19");
    assert!(asked["folds"] == 4 && asked["permutations"] == 19 && asked["wilks_lambda"].is_null());
    desk.refuses("cca a.npy b.npy --folds 50", "a third of the samples");
}

#[test]
fn covariates_of_numbers_and_of_words_are_taken_out() {
    let desk = desk();
    let pair = "cca table.csv --x-columns a1 --y-columns b1 --p-values";
    assert!(desk.json(pair)["p_values"][0].as_f64() < Some(1e-4));
    let found = desk.json(&format!("{pair} --covariate-columns age,site"));
    assert!(
        found["p_values"][0].as_f64() > Some(0.05) && found["covariates"] == json!(["age", "site"])
    );
    let [own_file, same_file] = [
        "x.csv y.csv --covariates z.csv",
        "table.csv --x-columns a0,a1 --covariate-columns age,site",
    ]
    .map(|views| numbers(&desk.json(&format!("cca {views}"))["correlations"]));
    assert_close(&own_file, &same_file, 1e-10);
    // Without row names, a first column of categories is not taken for them.
    write(&desk, "z.csv", "site,age", FITTED);
    let named = fs::read_to_string(desk.path("z.csv")).unwrap();
    let bare = named.lines().filter_map(|line| Some(line.split_once(',')?.1));
    fs::write(desk.path("z.csv"), Vec::from_iter(bare).join("\n")).unwrap();
    let found = desk.json("cca table.csv --x-columns a0,a1 --y-columns b0:b2 --covariates z.csv");
    assert_close(&numbers(&found["correlations"]), &same_file, 1e-10);
}

#[test]
fn rows_with_missing_cells_are_dropped_on_request_and_stay_traceable() {
    let desk = Desk::new();
    let mut holed = gaussian::<f64>(2, 30, 0);
    holed[(1, 4)] = f64::NAN;
    write_matrix(&desk.path("x.npy"), &holed).unwrap();
    write_matrix(&desk.path("y.npy"), &gaussian(2, 30, 1)).unwrap();
    desk.refuses("cca x.npy y.npy", "--drop-missing");
    let found = desk.json("cca x.npy y.npy --drop-missing --y-scores v.csv");
    assert!(found["samples"] == 29 && found["dropped_rows"] == json!(["5"]), "{found}");
    assert_eq!(read(&desk, "v.csv").row_name(4), "6");
}

#[test]
fn a_saved_fit_scores_new_samples_by_their_columns_names() {
    let desk = desk();
    // These are all at one site, which is not the first.
    write(&desk, "some.csv", "site,a1,age,a0", FITTED.skip(1).step_by(3));
    write(&desk, "new.csv", "b2,b1,b0,site,age,a1,a0", 60..120);
    for form in ["--ridge 0.1", "--sparse 0.8", "--kernel polynomial"] {
        let flags = "--covariates z.csv --no-held-out --save fit --x-scores u.csv";
        let fitted = desk.json(&format!("cca x.csv y.csv {form} {flags}"));
        let again = desk.json("cca x.csv y.csv --covariates z.csv --apply fit");
        assert_close(&numbers(&again["correlations"]), &numbers(&fitted["correlations"]), 1e-6);
        assert!(
            desk.json("cca some.csv --apply fit --x-scores some-u.csv")["correlations"].is_null()
        );
        let (all, some) = (read(&desk, "u.csv"), read(&desk, "some-u.csv"));
        assert_close(
            &some.values,
            &all.values.select_columns(&Vec::from_iter((1..60).step_by(3))),
            1e-8,
        );
        assert!(
            desk.json("cca new.csv --apply fit")["correlations"][0].as_f64() > Some(0.3),
            "{form}"
        );
    }
    desk.refuses("cca some.csv --apply fit", "\"b0\"");
    desk.refuses("cca new.csv --apply fit --ridge 1", "cannot be used with");
    let unseen = fs::read_to_string(desk.path("new.csv")).unwrap().replace("west", "south");
    fs::write(desk.path("new.csv"), unseen).unwrap();
    desk.refuses(
        "cca new.csv --apply fit",
        "\"south\", but the fit knows only east, north and west",
    );
}

#[test]
fn a_saved_fit_copes_with_a_dropped_column_of_the_same_name() {
    let desk = desk();
    let text = fs::read_to_string(desk.path("table.csv")).unwrap();
    fs::write(desk.path("twice.csv"), text.replace("site", "a0")).unwrap();
    let views = "cca twice.csv y.csv --drop-column -1";
    let found = ["--save", "--apply"]
        .map(|flag| numbers(&desk.json(&format!("{views} {flag} fit"))["correlations"]));
    assert_close(&found[0], &found[1], 1e-8);
    desk.refuses("cca twice.csv y.csv --apply fit", "several columns");
}

#[test]
fn fits_of_format_1_give_the_same_scores_and_damage_is_refused() {
    let desk = Desk::new();
    fs::write(
        desk.path("new.csv"),
        "sample,a0,a1,age,site\nn1,1.5,-0.5,0.25,north\nn2,0,2,-1,east\n",
    )
    .unwrap();
    for (form, expected) in [
        ("linear", [-0.0810638557, -2.3608159127, 0.5193857412, 6.3505771646]),
        ("kernel", [1.077781547, 0.6484209183, 0.908646365, 0.2159133555]),
    ] {
        let fixture = format!("{}/../../fixtures/cca-{form}-v1.fit", env!("CARGO_MANIFEST_DIR"));
        fs::copy(fixture, desk.path("fit")).unwrap();
        desk.json("cca new.csv --apply fit --x-scores u.csv");
        assert_close(
            &read(&desk, "u.csv").values,
            &DMatrix::from_column_slice(2, 2, &expected),
            1e-8,
        );
    }
    let good = fs::read_to_string(desk.path("fit")).unwrap();
    for (text, cause) in [
        (good[..good.len() / 2].into(), "damaged"),
        (good.replacen('7', "8", 1), "damaged"),
        (good.replace("format 1", "format 2"), "newer than this release"),
        ("a0,a1\n".into(), "is not a fit"),
    ] {
        fs::write(desk.path("fit"), text).unwrap();
        desk.refuses("cca new.csv --apply fit --x-scores u.csv", cause);
    }
}

#[test]
fn a_fit_and_a_report_replace_only_their_own_kind() {
    let desk = desk();
    let fit = "cca x.csv y.csv --no-held-out";
    for _ in 0..2 {
        desk.json(&format!("{fit} --save fit.csv --report page.html --x-weights w.csv"));
    }
    for outputs in ["--save page.html", "--save z.csv", "--report fit.csv", "--x-scores fit.csv"] {
        desk.refuses_and_keeps_all(&format!("{fit} {outputs}"), "--force");
    }
    desk.refuses_and_keeps_all(
        &format!("{fit} --covariates z.csv --save z.csv --force"),
        "is an input",
    );
    desk.refuses_and_keeps_all(
        "cca x.csv y.csv --apply fit.csv --report fit.csv --force",
        "is an input",
    );
}

#[test]
fn the_report_needs_no_other_file_and_its_names_stay_text() {
    let desk = desk();
    let text = fs::read_to_string(desk.path("table.csv")).unwrap();
    fs::write(desk.path("table.csv"), text.replace("a1", "<script>").replace("west", "<i>&"))
        .unwrap();
    desk.json("cca table.csv --y-columns b0:b2 --colour-by site --report page.html");
    let page = fs::read_to_string(desk.path("page.html")).unwrap();
    assert!(
        page.contains("&lt;script&gt;")
            && page.contains("&lt;i&gt;&amp;")
            && !page.contains("<script")
    );
    // Two pairs of scores, each view's own plot, and the circle.
    assert_eq!([page.matches("src=").count(), page.matches("src=\"data:").count()], [5, 5]);
    desk.refuses("cca x.csv y.csv --colour-by a0 --report page.html", "14 groups");
}

#[test]
fn the_manuals_commands_run_as_they_stand() {
    let desk = desk();
    for (from, to) in [("x.csv", "genes.csv"), ("y.csv", "lipids.csv"), ("table.csv", "new.csv")] {
        fs::copy(desk.path(from), desk.path(to)).unwrap();
    }
    let lines = include_str!("../../../../docs/cca.md").lines();
    let commands = Vec::from_iter(lines.filter_map(|line| line.strip_prefix("multiview ")));
    assert!(commands.len() > 2);
    commands.into_iter().for_each(|line| drop(desk.json(line)));
}
