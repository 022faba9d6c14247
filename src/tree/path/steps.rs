//! A path as a list of steps, and which names it may hold.

use std::fmt;

use crate::tree::{opaque, tokens};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(String),
    /// A list element by its natural key, or a map entry whose name is the user's.
    Key(String),
    Index(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(pub Vec<Step>);

/// Whether a path may hold `name`. Paths are never masked, so it must be a mere name, with no room
/// for a credential.
pub fn can_spell(name: &str) -> bool {
    let has_login = name.contains('@') && name.contains(':');
    let has_setting = name.contains(['=', '"', '\n']) || name.contains(": ");
    let has_argument = name.starts_with('-') && name.contains(' ')
        || name.contains(" -")
        || name.contains("earer ");
    let has_url_path =
        name.split_once("://").is_some_and(|(_, rest)| rest.contains(['/', '?', '@']));
    let has_token = opaque::of(name).is_some() || tokens::find(name).next().is_some();
    !(has_login || has_setting || has_argument || has_url_path || has_token)
}

/// Command-line flags: a map in v1beta1, a list of names and values in v1beta2.
pub fn holds_flags(field: &str) -> bool {
    matches!(field, "extraArgs" | "kubeletExtraArgs")
}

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
        let names = names.split('.').filter(|name| !name.is_empty());
        Self(names.map(|name| Step::Field(name.to_owned())).collect())
    }

    /// The step to the entry `name` of the object at this path.
    pub fn entry(&self, name: &str) -> Step {
        let is_identifier =
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let holds_user_names = self
            .last_field()
            .is_some_and(|map| holds_flags(map) || matches!(map, "labels" | "annotations"));
        if is_identifier && !holds_user_names {
            Step::Field(name.to_owned())
        } else {
            Step::Key(name.to_owned())
        }
    }

    /// Runs `visit` with the path one step longer.
    pub fn within<T>(&mut self, step: Step, visit: impl FnOnce(&mut Self) -> T) -> T {
        self.0.push(step);
        let result = visit(self);
        self.0.pop();
        result
    }

    pub fn fields(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.0.iter().filter_map(|step| {
            if let Step::Field(name) = step { Some(name.as_str()) } else { None }
        })
    }

    /// The last step, if it is a field.
    pub fn last_field(&self) -> Option<&str> {
        if let Some(Step::Field(name)) = self.0.last() { Some(name) } else { None }
    }

    /// Whether the path leads to a field within a list element or a map entry, and not to a whole
    /// one.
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

    /// The steps after the first field called `name`.
    pub fn after(&self, name: &str) -> Option<&[Step]> {
        let at =
            self.0.iter().position(|step| matches!(step, Step::Field(field) if field == name))?;
        Some(&self.0[at + 1..])
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (at, step) in self.0.iter().enumerate() {
            match step {
                Step::Field(name) if at == 0 => f.write_str(name)?,
                Step::Field(name) => write!(f, ".{name}")?,
                Step::Key(key) => write!(f, "[{key}]")?,
                Step::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}
