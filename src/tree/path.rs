//! The path of a field, as reports spell it: `apiServer.extraArgs[profiling]`.

use std::fmt;

use serde_json::Value;

use super::lists;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(String),
    /// A list element by its natural key, or a map entry whose name is the user's.
    Key(String),
    Index(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(pub Vec<Step>);

impl Step {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Field(name) | Self::Key(name) => Some(name),
            Self::Index(_) => None,
        }
    }
}

impl Path {
    pub fn dotted(names: &str) -> Self {
        Self(names.split('.').filter(|name| !name.is_empty()).map(|name| Step::Field(name.to_owned())).collect())
    }

    /// The step to the entry `name` of the object at this path.
    pub fn entry(&self, name: &str) -> Step {
        let is_identifier = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let holds_user_names =
            self.last_field().is_some_and(|map| lists::holds_flags(map) || matches!(map, "labels" | "annotations"));
        if is_identifier && !holds_user_names { Step::Field(name.to_owned()) } else { Step::Key(name.to_owned()) }
    }

    /// Runs `visit` with the path one step longer.
    pub fn within<T>(&mut self, step: Step, visit: impl FnOnce(&mut Self) -> T) -> T {
        self.0.push(step);
        let result = visit(self);
        self.0.pop();
        result
    }

    pub fn fields(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.0.iter().filter_map(|step| if let Step::Field(name) = step { Some(name.as_str()) } else { None })
    }

    /// The last step, if it is a field.
    pub fn last_field(&self) -> Option<&str> {
        if let Some(Step::Field(name)) = self.0.last() { Some(name) } else { None }
    }

    /// Whether the path leads to a field within a list element or a map entry, and not to a whole one.
    pub fn is_inside_element(&self) -> bool {
        self.0.iter().rev().skip(1).any(|step| !matches!(step, Step::Field(_)))
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.fields().any(|field| field == name)
    }

    /// Whether the path's fields start with `dotted`, list elements aside.
    pub fn is_under(&self, dotted: &str) -> bool {
        let mut fields = self.fields();
        dotted.split('.').all(|name| fields.next() == Some(name))
    }

    pub fn find_in<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        let mut walked = Self::default();
        self.0.iter().try_fold(root, |value, step| {
            let found = match (value, step) {
                (Value::Array(list), Step::Index(at)) => list.get(*at),
                (Value::Array(list), _) => {
                    list.get(lists::steps(&walked, list).iter().position(|other| other == step)?)
                }
                _ => value.get(step.name()?),
            };
            walked.0.push(step.clone());
            found
        })
    }

    /// The steps after the first field called `name`.
    pub fn after(&self, name: &str) -> Option<&[Step]> {
        let at = self.0.iter().position(|step| matches!(step, Step::Field(field) if field == name))?;
        Some(&self.0[at + 1..])
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(at, step)| match step {
            Step::Field(name) if at == 0 => f.write_str(name),
            Step::Field(name) => write!(f, ".{name}"),
            Step::Key(key) => write!(f, "[{key}]"),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}
