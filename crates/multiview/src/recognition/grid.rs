//! From what a caller assigns to the combinations of values that a method is to try.

use super::method::{Context, Method};
use crate::Error;
use crate::settings::{Assignment, DIMS, Field, Setting, Value, Values};

/// The most combinations. Each is fitted once for each fold.
const MOST_CANDIDATES: usize = 1000;

impl Method {
    /// Everything that can be set in it.
    pub fn settings(&self) -> Vec<Setting> {
        let mut settings = self.needs.settings.list();
        if self.needs.takes_dims && !settings.iter().any(|setting| setting.name == DIMS) {
            let meaning = "the most dimensions to project to";
            settings.insert(0, Field::optional_dims(&mut None, meaning).setting);
        }
        settings
    }

    /// Those of `all` that apply to it, for its [`Context`]. One that names the method overrides
    /// one that does not.
    pub fn share_of(&self, all: &[Assignment]) -> Vec<Assignment> {
        let of_setting = |setting: Setting| {
            let own =
                all.iter().filter(|one| one.is_for(self.name) && setting.is_called(&one.name));
            let is_named = own.clone().any(|one| one.method.is_some());
            Vec::from_iter(own.filter(|one| one.method.is_some() == is_named).cloned())
        };
        self.settings().into_iter().flat_map(of_setting).collect()
    }

    /// Refuses an assignment that applies to none of the `methods`, and a value that one of them
    /// does not take.
    pub fn check_settings(methods: &[&Self], all: &[Assignment]) -> Result<(), Error> {
        all.iter().try_for_each(|assignment| check_known(methods, assignment))?;
        methods.iter().try_for_each(|method| method.grid(&method.share_of(all)).map(drop))
    }

    /// Every combination of the assigned values. All of the assignments have to apply.
    pub(super) fn grid(&self, all: &[Assignment]) -> Result<Vec<Values>, Error> {
        all.iter().try_for_each(|assignment| check_known(&[self], assignment))?;
        let refusal = |fault: String| Error::BadSetting(format!("{}: {fault}", self.name));
        let (own, mut grid) = (self.share_of(all), vec![Values::new()]);
        for setting in self.settings() {
            let mut given = own.iter().filter(|one| setting.is_called(&one.name));
            let Some(assignment) = given.next() else { continue };
            if let Some(again) = given.next() {
                let name = setting.name;
                return Err(refusal(format!(
                    "{name} is set twice, by {assignment} and by {again}"
                )));
            }
            let too_many = grid.len().saturating_mul(assignment.values.len()) > MOST_CANDIDATES;
            if too_many {
                return Err(refusal(format!(
                    "the values make over {MOST_CANDIDATES} combinations"
                )));
            }
            let values = assignment.read(&setting).map_err(refusal)?;
            let extended = |start: &Values| {
                Vec::from_iter(
                    values.iter().map(|&it| [&start[..], &[(setting.name, it)]].concat()),
                )
            };
            grid = grid.iter().flat_map(extended).collect();
        }
        for values in &grid {
            let context = Context { settings: &assignments(values), ..Context::default() };
            context.apply(&mut *self.needs.settings.0()).map_err(|it| refusal(it.to_string()))?;
        }
        Ok(grid)
    }
}

impl Context<'_> {
    /// Does `work` in this context, with these `values` in place of its settings.
    pub(super) fn with<R>(&self, values: &Values, work: impl FnOnce(&Context<'_>) -> R) -> R {
        let dims = match values.iter().find(|(name, _)| *name == DIMS) {
            Some(&(_, Value::Count(dims))) => Some(dims),
            Some(_) => None,
            None => self.dims,
        };
        work(&Context { dims, settings: &assignments(values), ..*self })
    }
}

fn assignments(values: &Values) -> Vec<Assignment> {
    values.iter().map(|&(name, value)| Assignment::new(name, value)).collect()
}

fn check_known(methods: &[&Method], assignment: &Assignment) -> Result<(), Error> {
    let meant = Vec::from_iter(methods.iter().filter(|method| assignment.is_for(method.name)));
    let has_it =
        |method: &Method| method.settings().iter().any(|it| it.is_called(&assignment.name));
    if meant.iter().any(|method| has_it(method)) {
        return Ok(());
    }
    if meant.is_empty() {
        let names = Vec::from_iter(methods.iter().map(|method| method.name)).join(", ");
        return Err(Error::BadSetting(format!("{assignment} is for a method other than {names}")));
    }
    let spelled = |setting: &Setting| match setting.symbol {
        Some(symbol) => format!("{} ({symbol})", setting.name),
        None => setting.name.into(),
    };
    let of_method = |method: &&&Method| match &method.settings()[..] {
        [] => format!("{} has none", method.name),
        own => {
            format!("{} has {}", method.name, Vec::from_iter(own.iter().map(spelled)).join(", "))
        }
    };
    let known = Vec::from_iter(meant.iter().map(of_method)).join("; ");
    Err(Error::UnknownSetting { name: assignment.name.clone(), known })
}
