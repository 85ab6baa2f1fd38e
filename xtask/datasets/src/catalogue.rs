//! The data sets, their terms, and where they come from.

use std::path::Path;

use anyhow::{Context, Result};

use super::pie;

/// A data set.
pub struct DataSet {
    /// Its folder in `$MULTIVIEW_DATA`.
    pub name: &'static str,
    /// What it holds.
    pub about: &'static str,
    /// Its terms of use.
    pub terms: &'static str,
    /// Where it comes from.
    pub source: Source,
}

/// Where a set comes from.
pub enum Source {
    /// Anyone may download it.
    Download(Download),
    /// It may not be passed on, so users ask here.
    OnRequest(&'static str),
}

/// An archive, and how it becomes a set.
#[derive(Clone, Copy)]
pub struct Download {
    pub(crate) url: &'static str,
    pub(crate) packing: Packing,
    pub(crate) checksum: Checksum,
    /// Where a member of the archive belongs in the set, if anywhere.
    pub(crate) place: fn(&[&str]) -> Option<String>,
    /// Adds what the archive lacks.
    pub(crate) complete: fn(&Path) -> Result<()>,
}

#[derive(Clone, Copy)]
pub enum Packing {
    TarGz,
    Zip,
}

/// SHA-256, in hexadecimal.
#[derive(Clone, Copy)]
pub enum Checksum {
    OfArchive(&'static str),
    /// Of the unpacked files, for an archive whose bytes change from one download to the next.
    OfFiles(&'static str),
}

/// Every set.
pub static SETS: &[DataSet] = &[
    DataSet {
        name: "pie32",
        about: "CMU PIE: 68 subjects in five poses, 32x32",
        terms: "For research only. Cite Sim, Baker and Bsat (2002), and Deng Cai for the crops. \
                The archive is a third party's copy.",
        source: Source::Download(Download {
            url: "https://github.com/frankRenlf/pattern_recognition/archive/\
                  40e062d299ce5f5b5e4dbb23ec48aa685f3a14b8.tar.gz",
            packing: Packing::TarGz,
            checksum: Checksum::OfFiles(
                "d466a75c24d6e05098e6109beef9334551dfd8313ef9ca541c58a7f470815590",
            ),
            place: pie::place,
            complete: pie::write_manifest,
        }),
    },
    DataSet {
        name: "orl",
        about: "ORL: 40 subjects, 10 images each, 112x92",
        terms: "Give credit to AT&T Laboratories Cambridge.",
        source: Source::Download(Download {
            url: "https://www.cl.cam.ac.uk/research/dtg/attarchive/pub/data/att_faces.zip",
            packing: Packing::Zip,
            checksum: Checksum::OfArchive(
                "509d763bd2276aa054d260d7f1000e8be212738134f2f83d8ff13bc2adf1c8ec",
            ),
            place: pgm_in_its_folder,
            complete: |_| Ok(()),
        }),
    },
    DataSet {
        name: "yaleb",
        about: "Extended Yale B: 38 subjects under 64 lights, 192x168",
        terms: "For research only. Cite Georghiades, Belhumeur and Kriegman (2001), and Lee, Ho \
                and Kriegman (2005).",
        source: Source::Download(Download {
            url: "https://web.archive.org/web/20220127084451id_/\
                  http://vision.ucsd.edu/extyaleb/CroppedYaleBZip/CroppedYale.zip",
            packing: Packing::Zip,
            checksum: Checksum::OfArchive(
                "8bbabf3836d077d60626c9ee3c54c2d2851a8d2c15c8b7e13b9bc162e86ea573",
            ),
            place: pgm_in_its_folder,
            complete: |_| Ok(()),
        }),
    },
    DataSet {
        name: "pie",
        about: "your own crops of CMU PIE, with a manifest whose views are C02, C05 and so on",
        terms: "By agreement with Carnegie Mellon University.",
        source: Source::OnRequest("the makers, Sim, Baker and Bsat, at Carnegie Mellon University"),
    },
    DataSet {
        name: "feret",
        about: "FERET: 200 subjects, 7 images each",
        terms: "By agreement with NIST. Cite Phillips et al. (2000).",
        source: Source::OnRequest(
            "https://www.nist.gov/itl/products-and-services/color-feret-database",
        ),
    },
    DataSet {
        name: "ar",
        about: "AR: 120 subjects, 20 images each",
        terms: "By agreement with its makers, Martinez and Benavente.",
        source: Source::OnRequest("https://www2.ece.ohio-state.edu/~aleix/ARdatabase.html"),
    },
    DataSet {
        name: "fabric",
        about: "HKU fabric defects: 5 classes, 78 images each",
        terms: "By request from its makers.",
        source: Source::OnRequest("https://ytngan.wordpress.com/codes/"),
    },
    DataSet {
        name: "neu",
        about: "NEU steel surface defects: 6 classes",
        terms: "Cite Song and Yan (2013).",
        source: Source::OnRequest("the makers, Song and Yan, at Northeastern University, China"),
    },
];

/// The set of this name, in any case of letters.
pub fn named(name: &str) -> Result<&'static DataSet> {
    SETS.iter().find(|set| set.name.eq_ignore_ascii_case(name)).with_context(|| {
        let names: Vec<_> = SETS.iter().map(|set| set.name).collect();
        format!("there is no set {name:?}: choose from {}", names.join(", "))
    })
}

fn pgm_in_its_folder(member: &[&str]) -> Option<String> {
    let [.., subject, file] = member else { return None };
    (file.ends_with(".pgm") && !file.starts_with('.')).then(|| format!("{subject}/{file}"))
}
