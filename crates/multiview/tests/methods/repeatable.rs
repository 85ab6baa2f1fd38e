//! The solvers on matrices repeat exactly on several threads, and their answers can be saved.

use multiview::srcca::{Mirror, Mirrored};
use multiview::{Cslrjsr, CslrjsrModel, JointCodes, Smbr, Srcca, SrccaModel};
use rpca::{Lrr, Representation};
use testkit::{gaussian, low_rank};

fn fitted() -> (CslrjsrModel<f32>, SrccaModel<f32>, JointCodes<f32>, Representation<f32>) {
    let x = low_rank::<f32>(24, 3000, 4, 0) + gaussian::<f32>(24, 3000, 1) * 0.1;
    let (few, views) = (x.columns(0, 60), [x.columns(0, 1500), x.columns(1500, 1500)]);
    let cslrjsr = Cslrjsr { rho: Cslrjsr::QUICK, ..Cslrjsr::default() };
    let smbr = Smbr { joint_weight: 1.0, ..Smbr::default() };
    (
        cslrjsr.fit(views).unwrap(),
        Srcca::default().fit(Mirrored::new(few, Mirror::RowsOf(4), &[0, 1].repeat(30))).unwrap(),
        smbr.fit([few; 2], x.columns(60, 2)).unwrap(),
        Lrr::default().fit(&x).unwrap(),
    )
}

#[test]
fn a_threaded_fit_repeats_exactly() {
    let (first, second) =
        rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().join(fitted, fitted);
    assert!(first == second);
}

#[cfg(feature = "serde")]
#[test]
fn settings_and_fitted_values_survive_saving() {
    let saved = (Cslrjsr::default(), Srcca::default(), Smbr::default(), Lrr::default(), fitted());
    assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&saved).unwrap()), Ok(saved));
}
