use std::collections::HashSet;
use std::time::Instant;

use eval::{Occlusion, Pick, SaltAndPepper};
use faceio::{ImageSet, Role};

use super::fitting::groups;
use super::method::{Context, Method};
use super::recogniser::{Match, Recogniser};
use crate::Error;

/// The classes that an [`Outcome`] keeps for each probe.
const RANKS: usize = 10;

/// One experiment's images. A method never sees the probes while it fits.
#[derive(Debug, Clone, PartialEq)]
pub struct Trial {
    /// What the method fits.
    pub train: ImageSet,
    /// What the probes are matched against, if not the training images.
    pub gallery: Option<ImageSet>,
    /// What is to be recognised.
    pub probes: ImageSet,
}

/// How a method did in a [`Trial`].
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The percentage of probes whose best match is of their class.
    pub accuracy: f64,
    /// Whether each probe's best match is of its class.
    pub verdicts: Vec<bool>,
    /// The time to choose among values, to fit and to enroll the gallery.
    pub fit_seconds: f64,
    /// Each probe's ten best classes, best first.
    pub matches: Vec<Vec<Match>>,
    /// What was fitted.
    pub recogniser: Recogniser,
}

impl Trial {
    /// Picks training images from each class in each view. The rest are the probes.
    pub fn split(images: &ImageSet, pick: Pick, seed: u64) -> Result<Self, Error> {
        let split = pick.split(&groups(images), seed)?;
        let (train, probes) = (images.select(&split.train), images.select(&split.test));
        Ok(Self { train, gallery: None, probes })
    }

    /// The pick that trains on a random half of a class of the median size.
    pub fn half(images: &ImageSet) -> Pick {
        let mut sizes: Vec<usize> = groups(images).iter().map(Vec::len).collect();
        sizes.sort_unstable();
        Pick::Random(sizes.get(sizes.len() / 2).map_or(1, |size| size.div_ceil(2)))
    }

    /// The training images and any separate gallery, without the probes. Each stands in for the
    /// other, and an image with no role trains.
    pub fn train_and_gallery(images: ImageSet) -> Result<(ImageSet, Option<ImageSet>), Error> {
        if images.samples().iter().all(|sample| sample.role.is_none()) {
            return Ok((images, None));
        }
        let mut gallery = with_role(&images, Role::Gallery);
        let train = with_role(&images, Role::Train).or_else(|| gallery.take());
        Ok((train.ok_or(Error::MissingRole("train or gallery"))?, gallery))
    }

    /// Follows the images' roles.
    pub fn from_roles(images: &ImageSet) -> Result<Self, Error> {
        let probes = with_role(images, Role::Probe).ok_or(Error::MissingRole("probe"))?;
        let (train, gallery) = Self::train_and_gallery(images.clone())?;
        let enrolled = gallery.as_ref().unwrap_or(&train).samples();
        let enrolled: HashSet<_> = enrolled.iter().map(|sample| &sample.class).collect();
        if let Some(stranger) = probes.samples().iter().find(|one| !enrolled.contains(&one.class)) {
            let (probe, class) = (stranger.name.clone(), stranger.class.clone());
            return Err(Error::NotInGallery { probe, class });
        }
        Ok(Self { train, gallery, probes })
    }

    /// Corrupts every image. The probes come last, so they do not shift the others' noise.
    pub fn with_noise(mut self, noise: SaltAndPepper, seed: u64) -> Result<Self, Error> {
        noise.apply(self.images_mut(), seed)?;
        Ok(self)
    }

    /// The same with a block on every image.
    pub fn with_blocks(mut self, block: Occlusion, seed: u64) -> Result<Self, Error> {
        let width = self.train.size().width();
        block.apply(self.images_mut(), width, seed)?;
        Ok(self)
    }

    fn images_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let sets = [Some(&mut self.train), self.gallery.as_mut(), Some(&mut self.probes)];
        sets.into_iter().flatten().flat_map(ImageSet::images_mut)
    }

    /// Fits `method` and scores it.
    pub fn run(&self, method: &Method, context: &Context<'_>) -> Result<Outcome, Error> {
        let start = Instant::now();
        let recogniser = method.fit_for(&self.train, self.gallery.as_ref(), context)?;
        let fit_seconds = start.elapsed().as_secs_f64();
        let matches = recogniser.rank(&self.probes, RANKS)?;
        let answers = matches.iter().zip(self.probes.samples());
        let verdicts = Vec::from_iter(answers.map(|(best, probe)| best[0].class == probe.class));
        let accuracy = eval::accuracy(verdicts.iter().copied());
        Ok(Outcome { accuracy, verdicts, fit_seconds, matches, recogniser })
    }
}

fn with_role(images: &ImageSet, role: Role) -> Option<ImageSet> {
    Some(images.filter(|sample| sample.role == Some(role))).filter(|set| !set.is_empty())
}
