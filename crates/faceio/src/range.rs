//! Black and white, for values whose file does not say what they are.

/// The largest counts of cameras with 8, 10, 12, 14 and 16 bits.
const USUAL_WHITES: [f64; 5] = [255.0, 1023.0, 4095.0, 16383.0, 65535.0];
/// Values that stay below this would be all but black on a scale of 255, so their scale is 1.
const DARKEST_BYTES: f64 = 16.0;
/// Resampling and sharpening leave values up to this many times white.
const OVERSHOOT: f64 = 1.25;

/// The values that stand for black and for white.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Range {
    pub black: f64,
    pub white: f64,
}

impl Range {
    pub const fn up_to(white: f64) -> Self {
        Self { black: 0.0, white }
    }

    /// For the samples of a 16-bit file, in which cameras save their counts unscaled.
    pub fn of_counts(counts: &[u16]) -> Self {
        let brightest = f64::from(counts.iter().copied().max().unwrap_or(0));
        let usual = USUAL_WHITES.into_iter().find(|&white| brightest <= white);
        // A picture that was widened from 8 bits has the whole range, however dark it is.
        let is_widened = counts.iter().all(|count| count % 257 == 0);
        Self::up_to(usual.filter(|_| !is_widened).unwrap_or(u16::MAX.into()))
    }

    /// For any finite numbers. Those of no usual range are stretched.
    pub fn of_numbers(values: impl Iterator<Item = f64>) -> Self {
        let (black, brightest) =
            values.fold((0.0, 0.0), |(low, high), value| (value.min(low), value.max(high)));
        let usual = match brightest {
            _ if black < 0.0 => None,
            ..DARKEST_BYTES => Some(1.0),
            _ => USUAL_WHITES.into_iter().find(|white| brightest <= white * OVERSHOOT),
        };
        Self { black, white: usual.map_or(brightest, |white| white.max(brightest)) }
    }

    /// The range that holds both.
    pub fn with(self, other: Self) -> Self {
        Self { black: self.black.min(other.black), white: self.white.max(other.white) }
    }

    pub fn span(self) -> f64 {
        self.white - self.black
    }

    /// Brings values of this range to between 0 and 1.
    pub fn normalise(self, values: &mut [f32]) {
        let share = |value: f32| (f64::from(value) - self.black) / self.span();
        values.iter_mut().for_each(|value| *value = share(*value) as f32);
    }
}
