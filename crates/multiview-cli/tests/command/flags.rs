//! A flag either takes effect or is refused.

use matrix_files::write_matrix;
use testkit::low_rank;

use crate::images::desk_with_faces;

#[test]
fn a_flag_that_does_not_apply_is_refused() {
    let desk = desk_with_faces();
    write_matrix(&desk.path("m.npy"), &low_rank(20, 30, 2, 0)).unwrap();
    desk.json("train faces --method pca --out pca");
    desk.json("train faces --method mvda --out mvda");
    for (line, cause) in [
        ("train faces --out new --dims 3", "--dims does not apply to auto"),
        ("eval faces --method mvda,raw,rpca,texture --dims 3", "mvda, raw, rpca, texture"),
        ("predict pca a --view left", "--view does not apply"),
        ("predict mvda a --view above", "not \"above\""),
        ("inspect faces --labels y", "--labels"),
        ("enroll pca --list --shape 3x3", "--shape"),
        ("rpca a --missing", "--missing"),
        ("rpca a --drop-column 1", "--drop-column"),
        ("rpca m.npy --header", "--header"),
        ("rpca m.npy --outliers none --weight 1", "--weight"),
        ("cca m.npy m.npy --array x", "--array"),
    ] {
        desk.refuses_and_keeps_all(line, cause);
    }
}

#[test]
fn dims_go_to_those_of_several_methods_that_take_them() {
    let desk = desk_with_faces();
    let output = desk.command("eval faces --method raw,pca --dims 3").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("| 3 dimensions"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--dims does not apply to raw, so"));
}

#[test]
fn verbose_shows_each_round_with_its_solver() {
    let desk = crate::Desk::new();
    write_matrix(&desk.path("m.npy"), &low_rank(20, 30, 2, 0)).unwrap();
    let rounds_shown = |line| {
        let notes = desk.command(line).output().unwrap().stderr;
        let is_round = |note: &&str| note.contains("pcp{") && note.contains("residual=");
        String::from_utf8_lossy(&notes).lines().filter(is_round).count()
    };
    assert_eq!(desk.json("rpca m.npy")["iterations"], rounds_shown("-v rpca m.npy"));
    assert_eq!(rounds_shown("rpca m.npy"), 0);
}
