use special::Beta;

/// Wilks' test that some canonical correlations are all zero, by Rao's approximation.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Wilks {
    /// The product of `1 - correlation^2`.
    pub lambda: f64,
    /// Rao's F.
    pub statistic: f64,
    /// The degrees of freedom of its numerator and its denominator.
    pub freedom: [f64; 2],
    /// The chance of so large an F if the correlations were zero.
    pub p_value: f64,
}

/// What the tests need: every correlation, even those not kept.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Evidence {
    pub correlations: Vec<f64>,
    pub ranks: [usize; 2],
    pub samples: usize,
}

impl Evidence {
    pub fn tests(&self) -> impl Iterator<Item = Wilks> {
        (0..self.correlations.len()).map(|first| self.test(first))
    }

    fn test(&self, first: usize) -> Wilks {
        let log_lambda: f64 =
            self.correlations[first..].iter().map(|r| (-(r * r).min(1.0)).ln_1p()).sum();
        let [p, q] = self.ranks.map(|rank| rank as f64 - first as f64);
        let root = if p * p + q * q > 5.0 {
            ((p * p * q * q - 4.0) / (p * p + q * q - 5.0)).sqrt()
        } else {
            1.0
        };
        let effective = self.samples as f64 - (self.ranks[0] + self.ranks[1] + 3) as f64 / 2.0;
        let freedom = [p * q, effective * root - p * q / 2.0 + 1.0];
        // The root of lambda has a beta distribution.
        let (a, b) = (freedom[1] / 2.0, freedom[0] / 2.0);
        Wilks {
            lambda: log_lambda.exp(),
            statistic: (-log_lambda / root).exp_m1() * freedom[1] / freedom[0],
            freedom,
            p_value: (log_lambda / root).exp().inc_beta(a, b, a.ln_beta(b)),
        }
    }
}
