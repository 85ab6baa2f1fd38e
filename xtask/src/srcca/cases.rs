//! The SRCCA paper's protocols.

use anyhow::Result;
use eval::{Pick, SaltAndPepper};
use faceio::{ImageSet, Sizing};
use multiview::{Method, Trial};

use crate::data::{self, Named};
use crate::grid::Case;

const NOISE: SaltAndPepper = SaltAndPepper { density: 0.15 };

pub struct Protocol {
    pub name: &'static str,
    /// The paper's set, and then any stand-in for it.
    sets: &'static [&'static str],
    size: &'static str,
    is_noisy: bool,
    /// Each T: the first so many images of a class train.
    pub training: &'static [usize],
}

pub const PROTOCOLS: [Protocol; 5] = [
    Protocol { name: "ar", sets: &["ar"], size: "50x40", is_noisy: true, training: &[8, 12] },
    Protocol { name: "feret", sets: &["feret"], size: "40x40", is_noisy: false, training: &[4] },
    Protocol {
        name: "yaleb",
        sets: &["yaleb"],
        size: "96x84",
        is_noisy: false,
        training: &[30, 32, 34],
    },
    Protocol {
        name: "defects",
        sets: &["fabric", "neu"],
        size: "54x54",
        is_noisy: true,
        training: &[34, 36, 38],
    },
    Protocol { name: "orl", sets: &["orl"], size: "56x46", is_noisy: true, training: &[3, 5, 7] },
];

/// The paper's defect set has this many images of each class.
const DEFECTS_PER_CLASS: usize = 78;

impl Protocol {
    pub fn load(&self) -> Result<Option<Named>> {
        let sizing = Sizing::Exact(self.size.parse().map_err(anyhow::Error::msg)?);
        let found = self.sets.iter().find_map(|set| data::load(set, sizing).transpose());
        Ok(found.transpose()?.map(|Named { name, images }| {
            let limit = if self.name == "defects" { DEFECTS_PER_CLASS } else { usize::MAX };
            Named {
                name,
                images: picked(&images, |members| members.iter().take(limit).copied().collect()),
            }
        }))
    }

    pub fn case_name(&self, training: usize) -> String {
        format!("{}-{training}", self.name)
    }

    pub fn title(&self, set: Option<&Named>) -> String {
        let stand_in = set.filter(|set| set.name != self.sets[0]);
        let stand_in = stand_in.map_or(String::new(), |set| format!(" (stand-in: {})", set.name));
        format!(
            "{}{stand_in}, {}{}",
            self.name,
            self.size,
            if self.is_noisy { ", noisy" } else { "" }
        )
    }

    /// Only the noise differs from seed to seed, so a clean set has one split.
    pub fn case<'a>(&self, set: Option<&'a Named>, training: usize, splits: u64) -> Case<'a> {
        let noise = if self.is_noisy { NOISE } else { SaltAndPepper::default() };
        let trial = |set: &'a Named| {
            move |seed| {
                Ok(Trial::split(&set.images, Pick::First(training), seed)?
                    .with_noise(noise, seed)?)
            }
        };
        Case {
            name: self.case_name(training),
            label: format!("{}, T = {training}", self.title(set)),
            splits: if self.is_noisy { splits } else { 1 },
            trial: set.map(|set| Box::new(trial(set)) as _),
            adapt: half_mirrored,
        }
    }
}

/// The paper gives its one-view methods the second half of each class's images as mirrors.
fn half_mirrored(method: &Method, trial: &Trial) -> Option<Trial> {
    ["rpca", "lpp", "lda"].contains(&method.name).then(|| {
        let first = picked(&trial.train, |members| members[..members.len().div_ceil(2)].into());
        let second = picked(&trial.train, |members| members[members.len().div_ceil(2)..].into());
        Trial { train: first.chain(&second.mirrored()), ..trial.clone() }
    })
}

fn picked(images: &ImageSet, pick: impl Fn(&[usize]) -> Vec<usize>) -> ImageSet {
    images.select(
        &images.classes().members().iter().flat_map(|class| pick(class)).collect::<Vec<_>>(),
    )
}
