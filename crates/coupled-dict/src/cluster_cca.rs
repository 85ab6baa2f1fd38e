//! Discriminative cluster CCA: maps under which a class's codes in one view correlate with all of
//! that class's codes in the other, and not with its rivals'.

use lowrank_linalg::{
    cholesky, gram, invert_lower, product, scale_columns, svd, transposed, unit_columns,
};

use crate::{Error, Gcdl, Matrix, Rivals};

/// Correlations below this share of the largest are rounding, and their directions arbitrary.
const WEAKEST: f64 = 1e-8;

/// One view's codes, and the positions of each class's.
#[derive(Clone, Copy)]
pub(crate) struct Clusters<'a> {
    pub codes: &'a Matrix,
    pub members: &'a [Vec<usize>],
}

/// Each view's map `T_i`.
pub(crate) fn maps(views: [Clusters<'_>; 2], settings: &Gcdl) -> Result<[Matrix; 2], Error> {
    let [first, second] = views;
    let pairs: usize =
        first.members.iter().zip(second.members).map(|(a, b)| a.len() * b.len()).sum();
    let whitenings = [
        first.whitening(second, pairs as f64, settings.ridge)?,
        second.whitening(first, pairs as f64, settings.ridge)?,
    ];
    let [(own_first, rival_first), (own_second, rival_second)] =
        [first.rivalry(settings.rivals)?, second.rivalry(settings.rivals)?];
    let repelled = product(&own_second, transposed(&rival_first))?
        + product(&rival_second, transposed(&own_first))?;
    let cross = (product(&second.sums(), transposed(&first.sums()))?
        - repelled * settings.repulsion)
        / pairs as f64;

    let found = svd(&product(&product(&whitenings[1], &cross)?, transposed(&whitenings[0]))?)?;
    let kept = found.values.iter().take_while(|&&value| value > WEAKEST * found.values[0]).count();
    if kept == 0 {
        return Err(Error::Uncorrelated);
    }
    let found = found.truncated(kept);
    let first = product(transposed(&found.right), &whitenings[0])?;
    Ok([first, product(transposed(&found.left), &whitenings[1])?])
}

impl Clusters<'_> {
    fn sums(&self) -> Matrix {
        let sum = |class: &Vec<usize>| self.codes.select_columns(class).column_sum();
        Matrix::from_columns(&self.members.iter().map(sum).collect::<Vec<_>>())
    }

    /// `L^-1` for the second moment `L L'`, in which a code counts once for each of its partners.
    fn whitening(&self, other: Self, pairs: f64, ridge: f64) -> Result<Matrix, Error> {
        let mut roots = vec![0.0; self.codes.ncols()];
        for (own, partners) in self.members.iter().zip(other.members) {
            own.iter().for_each(|&at| roots[at] = (partners.len() as f64 / pairs).sqrt());
        }
        let mut moment = gram(transposed(&scale_columns(self.codes.clone(), roots)));
        moment.set_diagonal(&moment.diagonal().add_scalar(ridge));
        invert_lower(cholesky(moment)?)
    }

    /// For each class, what stands for it, and what stands for its nearest rival by cosine.
    fn rivalry(&self, rivals: Rivals) -> Result<(Matrix, Matrix), Error> {
        let means = scale_columns(
            self.sums(),
            self.members.iter().map(|class| (class.len() as f64).recip()),
        );
        let (own, candidates) = match rivals {
            Rivals::Classes => (means.clone(), &means),
            Rivals::Samples => (self.sums(), self.codes),
        };
        let mut cosines = product(transposed(&unit_columns(candidates.clone())), &means)?;
        let nearest = |(class, members): (usize, &Vec<usize>)| {
            let excluded = if rivals == Rivals::Classes { &[class][..] } else { members };
            excluded.iter().for_each(|&at| cosines[(at, class)] = f64::NEG_INFINITY);
            cosines.column(class).imax()
        };
        let nearest: Vec<usize> = self.members.iter().enumerate().map(nearest).collect();
        Ok((own, candidates.select_columns(&nearest)))
    }
}
