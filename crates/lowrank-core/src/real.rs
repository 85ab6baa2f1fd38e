use std::iter::Sum;

use nalgebra::RealField;

/// The scalars that the numerical crates work in: `f32` and `f64`.
pub trait Real: RealField + Copy + Default + Sum + sealed::Sealed {
    /// The gap between 1 and the next larger value.
    const EPSILON: Self;
    /// The smallest positive value that keeps full precision.
    const MIN_POSITIVE: Self;

    /// The nearest value to `value`.
    fn of(value: f64) -> Self;

    /// The same value in double precision.
    fn as_f64(self) -> f64;
}

macro_rules! impl_real {
    ($float:ty) => {
        impl sealed::Sealed for $float {}

        impl Real for $float {
            const EPSILON: Self = <$float>::EPSILON;
            const MIN_POSITIVE: Self = <$float>::MIN_POSITIVE;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn as_f64(self) -> f64 {
                self.into()
            }
        }
    };
}

impl_real!(f32);
impl_real!(f64);

mod sealed {
    pub trait Sealed {}
}
