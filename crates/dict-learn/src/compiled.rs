//! Keeps the solvers from being compiled again in every crate that calls them.

/// A pointer to the generic `$function` at the scalar `T`, which its signature must name. The
/// statics make this crate compile it, once for `f32` and once for `f64`.
macro_rules! compiled {
    ($function:path, $signature:ty) => {{
        type Signature<T> = $signature;
        static SINGLE: Signature<f32> = $function;
        static DOUBLE: Signature<f64> = $function;
        $crate::compiled::of_type::<Signature<T>>([&SINGLE, &DOUBLE])
    }};
}
pub(crate) use compiled;

pub(crate) fn of_type<F: Copy + 'static>(both: [&dyn std::any::Any; 2]) -> F {
    *both.into_iter().find_map(|one| one.downcast_ref()).expect("Real is f32 or f64")
}
