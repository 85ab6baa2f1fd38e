use std::collections::HashMap;

/// Names numbered from 0 in the order in which they first appear.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Labels {
    /// The distinct names.
    pub names: Vec<String>,
    /// Each sample's position in `names`.
    pub ids: Vec<usize>,
}

impl Labels {
    /// For each name, the positions of its samples.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.names.len()];
        for (sample, &id) in self.ids.iter().enumerate() {
            members[id].push(sample);
        }
        members
    }
}

impl<'a> FromIterator<&'a str> for Labels {
    fn from_iter<I: IntoIterator<Item = &'a str>>(labels: I) -> Self {
        let (mut names, mut known) = (Vec::new(), HashMap::new());
        let number = |label: &'a str| {
            *known.entry(label).or_insert_with(|| {
                names.push(label.to_owned());
                names.len() - 1
            })
        };
        let ids = labels.into_iter().map(number).collect();
        Self { names, ids }
    }
}
