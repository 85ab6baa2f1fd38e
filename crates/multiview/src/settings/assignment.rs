use std::fmt;
use std::str::FromStr;

use super::setting::{Setting, Value};

/// A value for a setting, or several to choose among. It is written `NAME=VALUE` or `NAME=a,b,c`,
/// and with `METHOD.` in front it is for that method alone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Assignment {
    pub(crate) method: Option<String>,
    pub(crate) name: String,
    /// There is at least one.
    pub(crate) values: Vec<String>,
}

impl Assignment {
    /// Gives the setting `name` one value.
    pub fn new(name: &str, value: Value) -> Self {
        Self { method: None, name: name.into(), values: vec![value.to_string()] }
    }

    /// The method that it is for, if it names one.
    pub fn method(&self) -> Option<&str> {
        self.method.as_deref()
    }

    /// The setting's name or symbol, as it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is meant for the method of this name, if that has the setting.
    pub(crate) fn is_for(&self, method: &str) -> bool {
        self.method.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(method))
    }

    /// Its distinct values, or why `setting` does not take one of them.
    pub(crate) fn read(&self, setting: &Setting) -> Result<Vec<Value>, String> {
        let mut values = Vec::new();
        for text in &self.values {
            let refusal = || format!("{} must be {}, not {text:?}", setting.name, setting.takes());
            let value = setting.read(text).ok_or_else(refusal)?;
            if !values.contains(&value) {
                values.push(value);
            }
        }
        Ok(values)
    }
}

impl FromStr for Assignment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "give NAME=VALUE, NAME=a,b,c or METHOD.NAME=VALUE, such as lambda1=5";
        let (target, values) = text.split_once('=').ok_or(FORM)?;
        if values.contains('=') {
            return Err("give one setting at a time: commas separate the values to choose among");
        }
        let (method, name) = match target.rsplit_once('.') {
            Some((method, name)) => (Some(method.trim().to_owned()), name.trim()),
            None => (None, target.trim()),
        };
        let values: Vec<String> = values.split(',').map(|value| value.trim().into()).collect();
        if name.is_empty() || method.iter().chain(&values).any(String::is_empty) {
            return Err(FORM);
        }
        Ok(Self { method, name: name.into(), values })
    }
}

impl fmt::Display for Assignment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.method.iter().try_for_each(|method| write!(formatter, "{method}."))?;
        write!(formatter, "{}={}", self.name, self.values.join(","))
    }
}
