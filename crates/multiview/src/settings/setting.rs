use std::fmt;

/// The largest whole number that a setting takes. Products of two of them cannot overflow.
const LARGEST_COUNT: f64 = 1e9;

/// The value of a setting. It is written in a form that can be given again.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    /// A real number.
    Number(f64),
    /// A whole number.
    Count(usize),
    /// One of the setting's words, such as `auto`.
    Word(&'static str),
}

/// Settings by name, each with its value.
pub type Values = Vec<(&'static str, Value)>;

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Number(number) if number == 0.0 || (1e-3..1e5).contains(&number) => {
                write!(formatter, "{number}")
            }
            Self::Number(number) => write!(formatter, "{number:e}"),
            Self::Count(count) => write!(formatter, "{count}"),
            Self::Word(word) => formatter.write_str(word),
        }
    }
}

/// The `values` as `name=value`, separated by spaces.
pub fn listed(values: &[(&str, Value)]) -> String {
    Vec::from_iter(values.iter().map(|(name, value)| format!("{name}={value}"))).join(" ")
}

/// The numbers that a setting takes. All are finite.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Numbers {
    /// Those above this one.
    Above(f64),
    /// This one and those above it.
    AtLeast(f64),
    /// From 0 to 1.
    Share,
    /// Whole numbers from this one on.
    WholeFrom(usize),
}

impl Numbers {
    /// The usual range of a weight that may be turned off.
    pub const NON_NEGATIVE: Self = Self::AtLeast(0.0);
    /// The usual range of one that may not.
    pub const POSITIVE: Self = Self::Above(0.0);

    fn value(self, number: f64) -> Option<Value> {
        let holds = match self {
            Self::Above(bound) => number > bound,
            Self::AtLeast(bound) => number >= bound,
            Self::Share => (0.0..=1.0).contains(&number),
            Self::WholeFrom(least) => {
                let holds = (least as f64..=LARGEST_COUNT).contains(&number);
                return (holds && number.fract() == 0.0).then_some(Value::Count(number as usize));
            }
        };
        (holds && number.is_finite()).then_some(Value::Number(number))
    }
}

impl fmt::Display for Numbers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Above(bound) => write!(formatter, "a number above {bound}"),
            Self::AtLeast(bound) => write!(formatter, "a number of at least {bound}"),
            Self::Share => formatter.write_str("a number from 0 to 1"),
            Self::WholeFrom(least) => {
                write!(formatter, "a whole number from {least} to {LARGEST_COUNT:e}")
            }
        }
    }
}

/// What can be set in a method.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Setting {
    /// What users type.
    pub name: &'static str,
    /// Its usual symbol, spelled out, which they may type instead.
    pub symbol: Option<&'static str>,
    /// What it does, in one line.
    pub meaning: &'static str,
    /// Its value unless it is set.
    pub default: Value,
    /// The numbers that it takes, if any.
    pub numbers: Option<Numbers>,
    /// The words that it takes.
    pub words: Vec<&'static str>,
}

impl Setting {
    /// Whether this is its name or its symbol, in any case of letters, and with `-` for `_`.
    pub fn is_called(&self, name: &str) -> bool {
        let name = name.replace('-', "_");
        [self.name].into_iter().chain(self.symbol).any(|own| own.eq_ignore_ascii_case(&name))
    }

    /// The value that `text` stands for, if the setting takes it.
    pub fn read(&self, text: &str) -> Option<Value> {
        let word = self.words.iter().find(|word| word.eq_ignore_ascii_case(text));
        word.map(|&word| Value::Word(word)).or_else(|| self.numbers?.value(text.parse().ok()?))
    }

    /// The values that it takes, in words.
    pub fn takes(&self) -> String {
        let numbers = self.numbers.iter().map(ToString::to_string);
        Vec::from_iter(numbers.chain(self.words.iter().map(|&word| word.into()))).join(" or ")
    }
}
