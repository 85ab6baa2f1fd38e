use lowrank_linalg::{add_scaled, dot, l2_norm, vectorised};

/// The factors `Q R` of some columns, by Gram-Schmidt applied twice.
#[derive(Default)]
pub(super) struct Basis {
    directions: Vec<Vec<f64>>,
    /// The columns of `R`, each down to the diagonal.
    triangle: Vec<Vec<f64>>,
}

/// A vector as `Q coordinates + rest`.
pub(super) struct Parts {
    pub coordinates: Vec<f64>,
    pub rest: Vec<f64>,
}

impl Basis {
    pub fn split(&self, vector: &[f64]) -> Parts {
        let (mut coordinates, mut rest) = (vec![0.0; self.directions.len()], vector.to_vec());
        vectorised(
            #[inline(always)]
            || {
                for _ in 0..2 {
                    for (direction, coordinate) in self.directions.iter().zip(&mut coordinates) {
                        let along = dot(direction, &rest);
                        add_scaled(&mut rest, -along, direction);
                        *coordinate += along;
                    }
                }
            },
        );
        Parts { coordinates, rest }
    }

    /// Adds a column whose rest is not zero. Returns its new direction.
    pub fn push(&mut self, Parts { mut coordinates, mut rest }: Parts) -> &[f64] {
        let norm = l2_norm(&rest);
        rest.iter_mut().for_each(|entry| *entry /= norm);
        coordinates.push(norm);
        self.triangle.push(coordinates);
        self.directions.push_mut(rest)
    }

    pub fn truncate(&mut self, count: usize) {
        self.directions.truncate(count);
        self.triangle.truncate(count);
    }

    /// `out += Q coordinates`.
    pub fn add_to(&self, out: &mut [f64], coordinates: &[f64]) {
        self.directions.iter().zip(coordinates).for_each(|(q, &along)| add_scaled(out, along, q));
    }

    /// `R^-1 coordinates`: the columns' coefficients for that point of their span.
    pub fn solve_upper(&self, coordinates: &[f64]) -> Vec<f64> {
        let mut solution = coordinates.to_vec();
        for (at, column) in self.triangle.iter().enumerate().rev() {
            let solved = solution[at] / column[at];
            add_scaled(&mut solution[..at], -solved, column);
            solution[at] = solved;
        }
        solution
    }

    /// `R'^-1 products`: the coordinates of the point that has these products with the columns.
    pub fn solve_lower(&self, products: &[f64]) -> Vec<f64> {
        let mut solution = Vec::with_capacity(products.len());
        for (at, (column, product)) in self.triangle.iter().zip(products).enumerate() {
            solution.push((product - dot(column, &solution)) / column[at]);
        }
        solution
    }
}
