use std::fs;

use faceio::Image;
use matrix_files::{MatrixOptions, read_matrix, write_matrix};
use testkit::{assert_close, gaussian, low_rank, sparse};

use crate::Desk;

#[test]
fn rpca_splits_a_matrix_file() {
    let (desk, planted) = (Desk::new(), low_rank::<f64>(70, 90, 3, 0));
    write_matrix(&desk.path("m.csv"), &(&planted + sparse(70, 90, 0.05, 20.0, 1))).unwrap();
    let found = desk.json("rpca m.csv --low-rank l.npy --sparse s.csv");
    assert!(found["rank"] == 3 && found["converged"] == true && found["iterations"].is_u64());
    assert!(found["gap"].as_f64().is_some_and(|gap| gap <= 1e-3), "{found}");
    assert_close(
        &read_matrix(&desk.path("l.npy"), &MatrixOptions::default()).unwrap(),
        &planted,
        1e-6,
    );

    desk.refuses("rpca m.csv --max-rounds 2 --low-rank never.npy", "ran out of rounds");
    assert!(!desk.path("never.npy").exists());
    desk.refuses("rpca m.csv --sparse ./m.csv", "is an input");
    fs::write(desk.path("holed.csv"), "1,2,3\n4,NaN,6\n7,8,9\n").unwrap();
    desk.refuses("rpca holed.csv", "line 2, column 2");
}

#[test]
fn rpca_lifts_a_moving_dot_off_its_background() {
    let (desk, size) = (Desk::new(), "16x24".parse().unwrap());
    fs::create_dir(desk.path("clip")).unwrap();
    for frame in 0..20 {
        let image = Image::from_fn(size, |y, x| if (y, x) == (5, frame) { 1.0 } else { 0.4 });
        image.write_png(&desk.path(&format!("clip/{frame}.png"))).unwrap();
    }
    assert_eq!(desk.json("rpca clip")["rank"], 1);
    let read = |name| Image::read(&desk.path(name)).unwrap();
    assert_eq!(read("clip-background/7.png"), Image::from_fn(size, |_, _| 0.4));
    assert_eq!(
        read("clip-foreground/7.png"),
        Image::from_fn(size, |y, x| 0.6 * f32::from((y, x) == (5, 7)))
    );
    desk.refuses("rpca clip --low-rank clip", "overlaps");
    desk.refuses("rpca clop", "os error 2");
}

#[test]
fn cca_takes_a_numeric_header_and_a_label_column() {
    let (desk, x) = (Desk::new(), gaussian::<f64>(5, 80, 0));
    let y = &x + gaussian::<f64>(5, 80, 1);
    for (name, view) in [("x", &x), ("y", &y)] {
        write_matrix(&desk.path(&format!("{name}.npy")), view).unwrap();
        let path = desk.path(&format!("{name}.csv"));
        write_matrix(&path, &view.clone().insert_row(5, 7.0)).unwrap();
        fs::write(&path, format!("0,1,2,3,4,0\n{}", fs::read_to_string(&path).unwrap())).unwrap();
    }
    desk.refuses("cca x.csv y.csv", "--header");
    let found =
        desk.json("cca x.csv y.csv --header --drop-column -1 --components 2 --x-scores u.csv");
    assert_eq!(found["correlations"], desk.json("cca x.npy y.npy --components 2")["correlations"]);
    assert_eq!(
        read_matrix(&desk.path("u.csv"), &MatrixOptions::default()).unwrap().shape(),
        (2, 80)
    );

    desk.refuses("cca x.npy y.npy --components 6", "ranks allow 5");
    write_matrix(&desk.path("wide.npy"), &gaussian(90, 80, 2)).unwrap();
    desk.refuses("cca x.npy wide.npy", "--ridge");
}

#[test]
fn rpca_fills_in_missing_cells_only_when_asked() {
    let (desk, planted) = (Desk::new(), low_rank::<f64>(40, 60, 2, 0));
    let holed =
        planted.map_with_location(|i, j, x| if (i * 7 + j * 3) % 11 == 5 { f64::NAN } else { x });
    write_matrix(&desk.path("m.csv"), &holed).unwrap();
    fs::write(
        desk.path("m.csv"),
        fs::read_to_string(desk.path("m.csv")).unwrap().replace("NaN", ""),
    )
    .unwrap();
    desk.refuses("rpca m.csv", "--missing");
    for flags in ["", " --outliers none --rank 2"] {
        assert_eq!(desk.json(&format!("rpca m.csv --missing --low-rank l.npy{flags}"))["rank"], 2);
        assert_close(
            &read_matrix(&desk.path("l.npy"), &MatrixOptions::default()).unwrap(),
            &planted,
            1e-5,
        );
    }
}

#[test]
fn cca_takes_three_views_tests_two_and_chooses_a_ridge() {
    let (desk, shared) = (Desk::new(), gaussian::<f64>(1, 90, 0));
    for seed in 1..=3 {
        let view = gaussian::<f64>(4, 1, seed) * &shared + gaussian::<f64>(4, 90, !seed) * 0.5;
        write_matrix(&desk.path(&format!("{seed}.npy")), &view).unwrap();
    }
    let found = desk.json("cca 1.npy 2.npy 3.npy --y-scores v.csv --y-scores w.csv");
    assert!(found["correlations"][0].as_f64() > Some(0.7) && desk.path("w.csv").exists());
    let tested = desk.json("cca 1.npy 2.npy --p-values");
    assert!(
        tested["p_values"][0].as_f64() < Some(1e-9) && tested["p_values"][1].as_f64() > Some(0.01)
    );
    assert!(desk.json("cca 1.npy 2.npy --ridge auto")["ridge"].as_f64() > Some(0.0));
    assert_eq!(desk.json("cca 1.npy 2.npy 3.npy --ridge 1 --p-values")["p_values"][0], 0.001);
}
