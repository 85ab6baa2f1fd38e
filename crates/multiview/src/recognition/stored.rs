//! How matrices and sizes lie in a model file, whatever the libraries' own forms may become.

use std::borrow::Cow;

use lowrank_linalg::Projection;
use nalgebra::DMatrix;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The rows, the columns, and then the entries column by column as little-endian `f32`.
#[derive(Serialize, Deserialize)]
struct Matrix<'a>(usize, usize, #[serde(borrow, with = "serde_bytes")] Cow<'a, [u8]>);

impl<'a> Matrix<'a> {
    fn of((rows, columns): (usize, usize), entries: &'a [f32]) -> Self {
        let bytes = match cfg!(target_endian = "little") {
            true => Cow::Borrowed(bytemuck::cast_slice(entries)),
            false => entries.iter().flat_map(|entry| entry.to_le_bytes()).collect(),
        };
        Self(rows, columns, bytes)
    }

    fn read<E: Error>(&self) -> Result<DMatrix<f32>, E> {
        let (Self(rows, columns, _), (words, rest)) = (self, self.2.as_chunks());
        if words.is_empty() || !rest.is_empty() || rows.checked_mul(*columns) != Some(words.len()) {
            return Err(E::custom("a matrix does not have its stated shape"));
        }
        Ok(DMatrix::from_vec(
            *rows,
            *columns,
            words.iter().map(|&word| f32::from_le_bytes(word)).collect(),
        ))
    }
}

fn mean_and_basis(Projection { mean, basis }: &Projection<f32>) -> [Matrix<'_>; 2] {
    [Matrix::of(mean.shape(), mean.as_slice()), Matrix::of(basis.shape(), basis.as_slice())]
}

fn read_projection<E: Error>([mean, basis]: &[Matrix<'_>; 2]) -> Result<Projection<f32>, E> {
    Ok(Projection { mean: Vec::from(mean.read()?.data).into(), basis: basis.read()? })
}

/// Defines the module that `#[serde(with)]` asks for, from a conversion in each direction.
macro_rules! stored_as {
    ($name:ident: $own:ty => $stored:ty, $write:expr, $read:expr) => {
        pub mod $name {
            use super::*;

            pub fn serialize<S: Serializer>(own: &$own, to: S) -> Result<S::Ok, S::Error> {
                let write: fn(&$own) -> $stored = $write;
                write(own).serialize(to)
            }

            pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<$own, D::Error> {
                let read: fn(&$stored) -> Result<$own, D::Error> = $read;
                read(&Deserialize::deserialize(from)?)
            }
        }
    };
}

stored_as!(matrix: DMatrix<f32> => Matrix<'_>,
    |matrix| Matrix::of(matrix.shape(), matrix.as_slice()),
    |stored| stored.read());
stored_as!(projection: Projection<f32> => [Matrix<'_>; 2],
    |projection| mean_and_basis(projection),
    read_projection);
stored_as!(projections: Vec<Projection<f32>> => Vec<[Matrix<'_>; 2]>,
    |all| all.iter().map(mean_and_basis).collect(),
    |stored| stored.iter().map(read_projection).collect());
stored_as!(size: faceio::Size => (usize, usize),
    |size| (size.height(), size.width()),
    |&(height, width)| faceio::Size::new(height, width).ok_or(Error::custom("no such size")));
