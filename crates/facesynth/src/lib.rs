//! Renders seeded synthetic faces in several poses and lights. No real person is behind any.
//!
//! ```
//! let faces = facesynth::Studio { subjects: 3, ..Default::default() }.render();
//! assert_eq!(faces.classes().names.len(), 3);
//! ```

mod head;

use faceio::{Image, ImageSet, Sample, Size};
use nalgebra::Vector3;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::head::Head;

/// A camera position.
#[derive(Debug, Clone, PartialEq)]
pub struct Pose {
    /// The view's name.
    pub name: String,
    /// How far the head is turned, in degrees.
    pub yaw: f64,
}

impl Pose {
    /// A pose with this name, turned by `yaw` degrees.
    pub fn new(name: &str, yaw: f64) -> Self {
        Self { name: name.into(), yaw }
    }
}

/// Photographs every subject in every pose under every light.
#[derive(Debug, Clone, PartialEq)]
pub struct Studio {
    /// How many people to invent.
    pub subjects: usize,
    /// The views.
    pub poses: Vec<Pose>,
    /// How many lights, spread over an arc in front of the face.
    pub lights: usize,
    /// The size of each image.
    pub size: Size,
    /// Seeds the people and the noise.
    pub seed: u64,
}

impl Default for Studio {
    fn default() -> Self {
        let poses =
            vec![Pose::new("left", -25.0), Pose::new("front", 0.0), Pose::new("right", 25.0)];
        let size = const { Size::new(32, 32).expect("32x32 is a size") };
        Self { subjects: 30, poses, lights: 18, size, seed: 0 }
    }
}

impl Studio {
    /// The images, by subject, then pose, then light.
    pub fn render(&self) -> ImageSet {
        let sittings = (0..self.subjects).into_par_iter().flat_map_iter(|at| self.sitting(at));
        ImageSet::from_images(self.size, sittings.collect::<Vec<_>>())
    }

    fn sitting(&self, subject: usize) -> Vec<(Image, Sample)> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(subject as u64);
        let (head, class) = (Head::random(&mut rng), format!("s{}", subject + 1));
        let shots = self.poses.iter().flat_map(|pose| (0..self.lights).map(move |at| (pose, at)));
        let shots = shots.map(|(pose, light)| {
            let name = format!("{class}/{}/{}.png", pose.name, light + 1);
            let view = Some(pose.name.clone());
            let image = self.photograph(&head, pose, self.light(light), &mut rng);
            (image, Sample { name, class: class.clone(), view, ..Sample::default() })
        });
        shots.collect()
    }

    /// The golden ratio's multiples spread any number of lights evenly.
    fn light(&self, index: usize) -> Vector3<f64> {
        let azimuth = ((index as f64 * 0.618_034 + 0.5).fract() - 0.5) * 110f64.to_radians();
        let elevation = [0.0f64, 0.5, -0.25][index % 3];
        Vector3::new(azimuth.sin(), -elevation.tan(), azimuth.cos()).normalize()
    }

    fn photograph(
        &self,
        head: &Head,
        pose: &Pose,
        light: Vector3<f64>,
        rng: &mut ChaCha8Rng,
    ) -> Image {
        let yaw = (pose.yaw + rng.random_range(-1.5..1.5)).to_radians();
        let (dx, dy) = (rng.random_range(-0.015..0.015), rng.random_range(-0.015..0.015));
        let across = |at: usize, side: usize| ((at as f64 + 0.5) / side as f64 - 0.5) * 1.7;
        Image::from_fn(self.size, |row, column| {
            let (x, y) = (across(column, self.size.width()), across(row, self.size.height()));
            let brightness = head.surface(x + dx, y + dy, yaw).map_or(0.08, |(albedo, normal)| {
                albedo * (0.25 + 0.75 * normal.dot(&light).max(0.0))
            });
            (brightness + rng.random_range(-0.01..0.01)).clamp(0.01, 0.99) as f32
        })
    }
}
