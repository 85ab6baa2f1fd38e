use lowrank_core::Work;
use rayon::prelude::*;

use super::found::damaged;
use crate::Cause;

/// A type of number in a file, with its bytes.
#[derive(Clone, Copy)]
pub(super) enum Stored {
    Signed(u8),
    Unsigned(u8),
    Float(u8),
}

impl Stored {
    /// Appends the numbers in `bytes`.
    pub fn widen<const BIG_ENDIAN: bool>(
        self,
        bytes: &[u8],
        out: &mut Vec<f64>,
    ) -> Result<(), Cause> {
        let task = Work::entries(1).items_per_task();
        macro_rules! widen {
            ($stored:ty) => {{
                let read =
                    if BIG_ENDIAN { <$stored>::from_be_bytes } else { <$stored>::from_le_bytes };
                let entries = bytes.as_chunks().0.par_iter().with_min_len(task);
                out.par_extend(entries.map(|&entry| read(entry) as f64))
            }};
        }
        match self {
            Self::Signed(1) => widen!(i8),
            Self::Signed(2) => widen!(i16),
            Self::Signed(4) => widen!(i32),
            Self::Signed(8) => widen!(i64),
            Self::Unsigned(1) => widen!(u8),
            Self::Unsigned(2) => widen!(u16),
            Self::Unsigned(4) => widen!(u32),
            Self::Unsigned(8) => widen!(u64),
            Self::Float(4) => widen!(f32),
            Self::Float(8) => widen!(f64),
            _ => return Err(damaged("its numbers are of a size that MATLAB does not write")),
        }
        Ok(())
    }
}
