//! The one list of methods, which the command and the tables both read.

mod auto;
mod coupled;
mod cslrjsr;
mod fields;
mod layout;
mod lda_lpp;
mod low_rank;
mod mvda;
mod pca;
mod rpca;
mod samples;
mod sparse;
mod srcca;
mod texture;
mod wccn;

pub use self::cslrjsr::learn_cslrjsr;
pub use self::lda_lpp::{LDA, learn_lda};
pub use self::samples::unit_views;
use self::samples::{PCA, at_unit_norm, labels_by_view, unit_samples};
use crate::{Error, Method};

/// Every method.
pub static ALL: &[Method] = &[
    auto::METHOD,
    layout::METHOD,
    texture::METHOD,
    cslrjsr::PAPER,
    cslrjsr::QUICK,
    srcca::ROBUST,
    srcca::WITH_MIRRORS,
    srcca::PLAIN,
    rpca::METHOD,
    pca::RAW,
    pca::PLAIN,
    pca::WHITENED,
    wccn::METHOD,
    lda_lpp::LDA,
    lda_lpp::LPP,
    mvda::METHOD,
    low_rank::LRR,
    low_rank::SRRS,
    low_rank::LRCS,
    low_rank::CLRS,
    coupled::SCDL,
    coupled::CDL,
    coupled::GCDL1,
    coupled::GCDL2,
    sparse::SRC,
    sparse::SMBR,
];

impl Method {
    /// The method of this name in [`methods::ALL`](ALL), in any case of letters.
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        let known = || ALL.iter().map(|method| method.name).collect::<Vec<_>>().join(", ");
        let found = ALL.iter().find(|method| method.name.eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| Error::UnknownMethod { name: name.into(), known: known() })
    }
}
