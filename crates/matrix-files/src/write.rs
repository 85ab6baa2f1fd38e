use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use nalgebra::DMatrix;
use npyz::{WriteOptions, WriterBuilder};

use crate::{Error, MatrixFormat, write_atomically};

/// How much of a file's start shows which program wrote it.
const TELLING_BYTES: u64 = 1 << 16;

/// Writes each column of `samples` as a row, with every digit.
pub fn write_matrix(path: &Path, samples: &DMatrix<f64>) -> Result<(), Error> {
    let format = MatrixFormat::of(path)?;
    write_atomically(path, |out| match format {
        MatrixFormat::Npy => write_npy(out, samples),
        MatrixFormat::Text(delimiter) => write_text(out, samples, delimiter),
    })
}

fn write_npy(out: &mut dyn Write, samples: &DMatrix<f64>) -> io::Result<()> {
    let shape = [samples.ncols() as u64, samples.nrows() as u64];
    let mut writer = WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    writer.extend(samples.as_slice().iter().copied())?;
    writer.finish()
}

fn write_text(out: &mut dyn Write, samples: &DMatrix<f64>, delimiter: char) -> io::Result<()> {
    for sample in samples.as_slice().chunks_exact(samples.nrows().max(1)) {
        for (position, value) in (1..).zip(sample) {
            write!(out, "{value:?}{}", if position < sample.len() { delimiter } else { '\n' })?;
        }
    }
    Ok(())
}

/// Whether a file begins exactly as one from [`write_matrix`] does. A table with a header or with
/// whole numbers does not, nor does an array that NumPy saved.
pub fn is_written_matrix(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(TELLING_BYTES).read_to_end(&mut start));
    let text = String::from_utf8_lossy(&start);
    match MatrixFormat::of(path) {
        _ if read.is_err() => false,
        // NumPy puts no comma after the last side.
        Ok(MatrixFormat::Npy) => text
            .split_once("{'descr': '<f8', 'fortran_order': False, 'shape': (")
            .and_then(|(_, rest)| rest.split_once(", ), }"))
            .is_some_and(|(sides, _)| {
                sides.split(", ").map(|side| side.parse::<u64>().is_ok()).eq([true; 2])
            }),
        Ok(MatrixFormat::Text(delimiter)) => {
            let is_as_written =
                |cell: &str| cell.parse::<f64>().is_ok_and(|value| format!("{value:?}") == cell);
            // The last cell may have been cut.
            let whole_cells = text.rsplit_once([delimiter, '\n']);
            whole_cells.is_some_and(|(cells, _)| cells.split([delimiter, '\n']).all(is_as_written))
        }
        Err(_) => false,
    }
}
