use std::fmt;

use lowrank_core::{InputError, RhoSchedule, Stopping};

use super::setting::{Numbers, Setting, Value};

/// The word for a value that the data decide.
const AUTO: &str = "auto";

/// A struct of settings whose fields can be listed and set by name.
pub trait Tunable {
    /// The one definition of each setting. The value that a field holds now is its default.
    fn fields(&mut self) -> Vec<Field<'_>>;

    /// Refuses values that are each in range but do not go together.
    fn check(&self) -> Result<(), InputError> {
        Ok(())
    }
}

/// Makes a method's settings, at their defaults.
#[derive(Clone, Copy)]
pub struct Settings(pub fn() -> Box<dyn Tunable>);

impl Settings {
    /// For a method that has none.
    pub const NONE: Self = Self(|| Box::new(()));

    pub(crate) fn list(self) -> Vec<Setting> {
        self.0().fields().into_iter().map(|field| field.setting).collect()
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.list().fmt(formatter)
    }
}

impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        self.list() == other.list()
    }
}

impl Eq for Settings {}

/// A [`Setting`], tied to the place that holds its value.
pub struct Field<'a> {
    pub(crate) setting: Setting,
    pub(crate) set: Box<dyn FnMut(Value) + 'a>,
}

type Text = &'static str;

impl<'a> Field<'a> {
    /// A real number.
    pub fn number(name: Text, place: &'a mut f64, numbers: Numbers, meaning: Text) -> Self {
        Self::new(name, meaning, Value::Number(*place), Some(numbers), Vec::new(), move |value| {
            *place = number(value).unwrap_or(*place);
        })
    }

    /// A whole number of at least 1.
    pub fn count(name: Text, place: &'a mut usize, meaning: Text) -> Self {
        let numbers = Some(Numbers::WholeFrom(1));
        Self::new(name, meaning, Value::Count(*place), numbers, Vec::new(), move |value| {
            *place = count(value).unwrap_or(*place);
        })
    }

    /// A real number, or `auto` for `None`.
    pub fn optional_number(
        name: Text,
        place: &'a mut Option<f64>,
        numbers: Numbers,
        meaning: Text,
    ) -> Self {
        let default = place.map_or(Value::Word(AUTO), Value::Number);
        Self::new(name, meaning, default, Some(numbers), vec![AUTO], |value| *place = number(value))
    }

    /// A whole number of at least 1, or `auto` for `None`.
    pub fn optional_count(name: Text, place: &'a mut Option<usize>, meaning: Text) -> Self {
        let (default, numbers) =
            (place.map_or(Value::Word(AUTO), Value::Count), Numbers::WholeFrom(1));
        Self::new(name, meaning, default, Some(numbers), vec![AUTO], |value| *place = count(value))
    }

    /// One of some `options`, each with its word.
    pub fn choice<T: Copy + PartialEq>(
        name: Text,
        place: &'a mut T,
        options: &'a [(Text, T)],
        meaning: Text,
    ) -> Self {
        let default = options.iter().find(|option| option.1 == *place).map_or(AUTO, |it| it.0);
        let words = options.iter().map(|option| option.0).collect();
        Self::new(name, meaning, Value::Word(default), None, words, move |value| {
            let chosen = options.iter().find(|option| Value::Word(option.0) == value);
            *place = chosen.map_or(*place, |option| option.1);
        })
    }

    /// The most dimensions to project to.
    pub fn dims(place: &'a mut usize) -> Self {
        Self::count(super::DIMS, place, "the most dimensions to project to").symbol("p")
    }

    /// The same, where the method chooses unless it is told.
    pub fn optional_dims(place: &'a mut Option<usize>, meaning: Text) -> Self {
        Self::optional_count(super::DIMS, place, meaning).symbol("p")
    }

    /// Gives it a second name: its usual symbol, spelled out.
    #[must_use]
    pub fn symbol(mut self, symbol: Text) -> Self {
        self.setting.symbol = Some(symbol);
        self
    }

    /// Lets a whole number start at `least`, in place of 1.
    #[must_use]
    pub fn at_least(mut self, least: usize) -> Self {
        self.setting.numbers = Some(Numbers::WholeFrom(least));
        self
    }

    /// Calls an optional value's `None` by another `word` than `auto`.
    #[must_use]
    pub fn unset_is(mut self, word: Text) -> Self {
        self.setting.words = vec![word];
        if self.setting.default == Value::Word(AUTO) {
            self.setting.default = Value::Word(word);
        }
        self
    }

    fn new(
        name: Text,
        meaning: Text,
        default: Value,
        numbers: Option<Numbers>,
        words: Vec<Text>,
        set: impl FnMut(Value) + 'a,
    ) -> Self {
        let setting = Setting { name, symbol: None, meaning, default, numbers, words };
        Self { setting, set: Box::new(set) }
    }
}

fn number(value: Value) -> Option<f64> {
    if let Value::Number(number) = value { Some(number) } else { None }
}

fn count(value: Value) -> Option<usize> {
    if let Value::Count(count) = value { Some(count) } else { None }
}

impl Tunable for () {
    fn fields(&mut self) -> Vec<Field<'_>> {
        Vec::new()
    }
}

/// The settings of two steps of one method.
impl<A: Tunable, B: Tunable> Tunable for (A, B) {
    fn fields(&mut self) -> Vec<Field<'_>> {
        self.0.fields().into_iter().chain(self.1.fields()).collect()
    }

    fn check(&self) -> Result<(), InputError> {
        self.0.check().and_then(|()| self.1.check())
    }
}

impl Tunable for Stopping {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let meaning = "the solver stops once its residual is below this";
        vec![
            Field::number("tolerance", &mut self.tolerance, Numbers::POSITIVE, meaning)
                .symbol("epsilon"),
            Field::count("rounds", &mut self.max_rounds, "the most rounds").symbol("max_iter"),
        ]
    }
}

impl Tunable for RhoSchedule {
    fn fields(&mut self) -> Vec<Field<'_>> {
        let Self { first, growth, most } = self;
        vec![
            Field::number(
                "rho",
                first,
                Numbers::POSITIVE,
                "the augmented Lagrangian's first penalty",
            ),
            Field::number("rho_growth", growth, Numbers::AtLeast(1.0), "its factor in each round"),
            Field::number("rho_max", most, Numbers::POSITIVE, "the penalty at which it stays"),
        ]
    }
}
