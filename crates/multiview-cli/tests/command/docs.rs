use std::fs;

use matrix_files::write_matrix;
use testkit::{gaussian, low_rank};

use crate::images::desk_with_faces;

#[test]
fn the_manuals_commands_run_as_they_stand() {
    let desk = desk_with_faces();
    let copy = |from: &str, to: &str| fs::copy(desk.path(from), desk.path(to)).unwrap();
    for picture in ["new.jpg", "left.jpg", "right.jpg"] {
        copy("faces/s3/left/2.png", picture);
    }
    // The manual trains on five images of each class in each view.
    for class in 1..=6 {
        for (view, light) in [("left", 1), ("left", 2), ("right", 1), ("right", 2)] {
            copy(
                &format!("faces/s{class}/{view}/{light}.png"),
                &format!("faces/s{class}/{view}/1{light}.png"),
            );
        }
    }
    for (from, to) in [("a", "more-faces"), ("b/s8/left", "more-images"), ("b/s8/right", "frames")]
    {
        fs::rename(desk.path(from), desk.path(to)).unwrap();
    }
    write_matrix(&desk.path("matrix.npy"), &low_rank(30, 40, 2, 0)).unwrap();
    for (seed, name) in (0..).zip(["genes.csv", "lipids.csv"]) {
        write_matrix(&desk.path(name), &gaussian(8, 50, seed)).unwrap();
    }

    crate::tables::write_examples(&desk);
    crate::vectors::write_views(&desk);

    let mut count = 0;
    for page in ["README.md", "docs/command.md", "docs/tables.md", "docs/vectors.md"] {
        let text =
            fs::read_to_string(format!("{}/../../{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        for line in text.lines().filter_map(|line| line.strip_prefix("multiview ")) {
            let outcome = desk.run(line.split('#').next().unwrap().trim());
            assert!(outcome.is_ok(), "{line}: {outcome:?}");
            count += 1;
        }
    }
    assert!(count > 10);
}
