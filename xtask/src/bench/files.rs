use std::fs;
use std::io::{self, BufWriter};

use anyhow::Result;
use faceio::{Image, ReadOptions, Sizing, read_set};
use flate2::bufread::ZlibDecoder;
use matrix_files::{MatrixOptions, read_matrix, write_matrix};

use super::Row;
use super::race::{Finish, Track, agree};
use super::synthetic::faces;

pub const ROWS: &[Row] = &[
    Row("read-folder", "2,000 PNG files of 64x64, from Yale B", folder),
    Row("read-mat", "a compressed 20,000x375 matrix", mat),
    Row("read-csv", "the same as text", |track| matrix(track, "csv")),
];

fn folder(track: &Track<'_>) -> Result<Finish> {
    let (root, size) = (track.folder.join("faces"), "64x64".parse().map_err(anyhow::Error::msg)?);
    for (at, face) in faces(track.draw().size(2000))?.column_iter().enumerate() {
        let class = root.join(format!("{:02}", at / 64));
        fs::create_dir_all(&class)?;
        Image::from_fn(size, |row, column| face[row * 64 + column] as f32)
            .write_png(&class.join(format!("{at:04}.png")))?;
    }
    let options = ReadOptions { sizing: Sizing::Native, ..ReadOptions::default() };
    track.race(
        &[&"files", &"folder"],
        || Ok(read_set(&root, &options)?.0),
        |ours, theirs| agree(&ours.pixels().map(f64::from), &theirs, 1e-7),
    )
}

fn mat(track: &Track<'_>) -> Result<Finish> {
    // The file's header, and the tag of its one array.
    const SKIPPED: usize = 128 + 8;
    let (finish, bytes) = (matrix(track, "mat")?, fs::read(track.folder.join("matrix.mat"))?);
    finish.beside("Inflating, which takes one thread,", || {
        let mut inflated = BufWriter::with_capacity(1 << 20, io::sink());
        Ok(io::copy(&mut ZlibDecoder::new(&bytes[SKIPPED..]), &mut inflated)?)
    })
}

/// The peer writes the MAT file before its first run.
fn matrix(track: &Track<'_>, kind: &str) -> Result<Finish> {
    let mut draw = track.draw();
    let (length, count) = draw.shape((375, 20_000));
    let matrix = draw.gaussian(length, count).map(|entry| (entry * 1e4).round() / 1e4);
    write_matrix(
        &track.folder.join(if kind == "csv" { "matrix.csv" } else { "matrix.npy" }),
        &matrix,
    )?;
    track.race(
        &[&"files", &kind],
        || {
            Ok(read_matrix(
                &track.folder.join(format!("matrix.{kind}")),
                &MatrixOptions::default(),
            )?)
        },
        |ours, theirs| agree(&ours, &theirs, 1e-15),
    )
}
