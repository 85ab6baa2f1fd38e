//! An invented head: an ellipsoid with bumps for its relief and stains for its colouring.
//!
//! A point on it is a longitude `u`, in radians from the nose, and a height `v`, downwards.

use nalgebra::{Rotation3, Vector3};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// A Gaussian patch.
struct Patch {
    centre: (f64, f64),
    radii: (f64, f64),
    strength: f64,
}

impl Patch {
    /// Its value at a point, and its slopes along `u` and `v`.
    fn at(&self, u: f64, v: f64) -> (f64, f64, f64) {
        let (du, dv) = ((u - self.centre.0) / self.radii.0, (v - self.centre.1) / self.radii.1);
        let value = self.strength * (-du * du - dv * dv).exp();
        (value, -2.0 * du / self.radii.0 * value, -2.0 * dv / self.radii.1 * value)
    }
}

pub(crate) struct Head {
    width: f64,
    height: f64,
    skin: f64,
    hairline: f64,
    /// Both are mirrored about the nose.
    relief: Vec<Patch>,
    stains: Vec<Patch>,
    /// What breaks the symmetry.
    blemishes: Vec<Patch>,
}

impl Head {
    pub fn random(rng: &mut ChaCha8Rng) -> Self {
        let mut near = |usual: f64, spread: f64| usual + rng.random_range(-spread..=spread);
        let (eye_u, eye_v, mouth_v) = (near(0.42, 0.06), near(-0.2, 0.05), near(0.5, 0.06));
        let (brow_v, nose_v) = (eye_v - near(0.17, 0.04), near(0.14, 0.05));
        let mut patch = |u, v, width: f64, height: f64, strength: f64| Patch {
            centre: (u, v),
            radii: (width * near(1.0, 0.25), height * near(1.0, 0.25)),
            strength: strength * near(1.0, 0.3),
        };
        let relief = vec![
            patch(0.0, nose_v, 0.15, 0.2, 0.17),
            patch(eye_u, eye_v, 0.22, 0.13, -0.07),
            patch(0.55, 0.2, 0.25, 0.2, 0.05),
            patch(0.0, mouth_v, 0.3, 0.1, 0.04),
            patch(0.0, 0.82, 0.3, 0.14, 0.06),
        ];
        let stains = vec![
            patch(eye_u, eye_v, 0.17, 0.06, 0.35),
            patch(eye_u, eye_v, 0.08, 0.065, -1.6),
            patch(eye_u, brow_v, 0.22, 0.045, -1.0),
            patch(0.1, nose_v + 0.14, 0.06, 0.04, -0.7),
            patch(0.0, mouth_v, 0.3, 0.055, -0.9),
        ];
        let blemish = |_| Patch {
            centre: (near(0.0, 1.2), near(0.0, 0.8)),
            radii: (near(0.16, 0.08), near(0.16, 0.08)),
            strength: near(-0.05, 0.38),
        };
        let blemishes = (0..24).map(blemish).collect();
        let (width, height) = (near(0.84, 0.05), near(1.12, 0.06));
        let (skin, hairline) = (near(0.7, 0.15), near(-0.7, 0.08));
        Self { width, height, skin, hairline, relief, stains, blemishes }
    }

    /// The albedo and the normal that a camera sees at `(x, y)`, unless that is background.
    pub fn surface(&self, x: f64, y: f64, yaw: f64) -> Option<(f64, Vector3<f64>)> {
        let (across, down) = (x / self.width, y / self.height);
        let depth = Some(1.0 - across * across - down * down).filter(|&d| d > 0.0)?.sqrt();
        let longitude = across.atan2(depth);
        let (u, v) = (longitude - yaw, y);

        let mut tilt = Vector3::zeros();
        for (_, along_u, along_v) in self.relief.iter().map(|patch| patch.at(u.abs(), v)) {
            tilt -= Vector3::new(along_u * u.signum(), along_v, 0.0);
        }
        let turn = Rotation3::from_axis_angle(&Vector3::y_axis(), longitude);
        let normal = (Vector3::new(across, down, depth) + turn * tilt).normalize();

        let stains = self.stains.iter().map(|patch| patch.at(u.abs(), v).0);
        let blemishes = self.blemishes.iter().map(|patch| patch.at(u, v).0);
        let beyond_hairline = (self.hairline + 0.2 * u * u - v).max(u.abs() - 1.45);
        let hair = -1.4 / (1.0 + (-30.0 * beyond_hairline).exp());
        Some((self.skin * (stains.chain(blemishes).sum::<f64>() + hair).exp(), normal))
    }
}
