use lowrank_linalg::column_of;
use nalgebra::DMatrix;

/// `[D; diag(diagonal)]`. Least squares in these columns, for a sample that is extended by zeros,
/// is ridge regression in the atoms `D`.
pub(super) struct Design<'a> {
    pub atoms: &'a DMatrix<f64>,
    /// The root of each atom's ridge, or nothing if there is none.
    pub diagonal: Vec<f64>,
}

impl Design<'_> {
    pub fn column(&self, atom: usize) -> Vec<f64> {
        let mut column = self.extended(column_of(self.atoms.as_view(), atom));
        if let Some(&root) = self.diagonal.get(atom) {
            column[self.atoms.nrows() + atom] = root;
        }
        column
    }

    pub fn extended(&self, sample: &[f64]) -> Vec<f64> {
        let mut extended = sample.to_vec();
        extended.resize(sample.len() + self.diagonal.len(), 0.0);
        extended
    }
}
