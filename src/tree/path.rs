//! The path of a field, as reports spell it: `apiServer.extraArgs[profiling]`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

use serde_json::Value;

use super::{lists, opaque, tokens};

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
        Self(
            names
                .split('.')
                .filter(|name| !name.is_empty())
                .map(|name| Step::Field(name.to_owned()))
                .collect(),
        )
    }

    /// The step to the entry `name` of the object at this path.
    pub fn entry(&self, name: &str) -> Step {
        let is_identifier =
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let holds_user_names = self
            .last_field()
            .is_some_and(|map| lists::holds_flags(map) || matches!(map, "labels" | "annotations"));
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

/// Follows many paths into one value, and names the elements of each list only once.
pub struct Finder<'a> {
    root: &'a Value,
    elements: RefCell<HashMap<Path, HashMap<Step, &'a Value>>>,
}

impl<'a> Finder<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self { root, elements: RefCell::default() }
    }

    pub fn find(&self, path: &Path) -> Option<&'a Value> {
        path.0.iter().enumerate().try_fold(self.root, |value, (depth, step)| match (value, step) {
            (Value::Array(list), Step::Index(at)) => list.get(*at),
            (Value::Array(list), Step::Key(_)) => {
                let mut elements = self.elements.borrow_mut();
                let named =
                    |place: &Path| lists::steps(place, list).into_iter().zip(list).collect();
                elements
                    .entry(Path(path.0[..depth].to_vec()))
                    .or_insert_with_key(named)
                    .get(step)
                    .copied()
            }
            _ => value.get(step.name()?),
        })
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Reads the spelling of a report, for keys without dots or brackets.
    fn path(text: &str) -> Path {
        let step = |part: &str| match part.strip_suffix(']') {
            Some(key) => key.parse().map_or_else(|_| Step::Key(key.to_owned()), Step::Index),
            None => Step::Field(part.to_owned()),
        };
        Path(text.split(['.', '[']).map(step).collect())
    }

    #[test]
    fn a_name_that_the_user_chose_is_spelled_in_brackets() {
        let rows = [
            ("", "spec", "spec"),
            ("spec", "root_disk-2", "spec.root_disk-2"),
            ("spec", "a.b", "spec[a.b]"),
            ("spec", "", "spec[]"),
            ("metadata.labels", "team", "metadata.labels[team]"),
            ("kubeletExtraArgs", "v", "kubeletExtraArgs[v]"),
        ];
        for (parent, name, spelled) in rows {
            let mut parent = Path::dotted(parent);
            assert_eq!(parent.within(parent.entry(name), |path| path.to_string()), spelled);
        }
    }

    #[test]
    fn a_path_finds_what_it_names() {
        let root = json!({"list": [{"name": "a", "n": 1}, {"name": "a", "n": 2}], "bare": [3], "labels": {"x": 4}});
        let rows = [
            ("list[a].n", Some(1)),
            ("list[a#2].n", Some(2)),
            ("list[1].n", Some(2)),
            ("bare[0]", Some(3)),
            ("labels[x]", Some(4)),
            ("list[a#3].n", None),
            ("list[b].n", None),
            ("bare[a]", None),
            ("labels[0]", None),
        ];
        let finder = Finder::new(&root);
        for (text, found) in rows {
            assert_eq!(finder.find(&path(text)).and_then(Value::as_i64), found, "{text}");
        }
    }

    #[test]
    fn elements_are_no_fields() {
        let inside = path("spec.files[a].owner");
        assert!(inside.is_under("spec.files.owner") && !inside.is_under("files"));
        assert!(inside.has_field("files") && !inside.has_field("a"));
        assert_eq!(inside.after("files"), Some(&inside.0[2..]));
        assert_eq!((inside.last_field(), inside.is_inside_element()), (Some("owner"), true));
        let whole = path("spec.files[a]");
        assert_eq!((whole.last_field(), whole.is_inside_element()), (None, false));
    }

    #[test]
    fn only_a_mere_name_can_be_spelled() {
        for name in [
            "oidc-client-secret",
            "/etc/a b.conf",
            "node.example/role",
            "tag:Name",
            "${NAME}",
            "a@b.example",
        ] {
            assert!(can_spell(name), "{name}");
        }
        for name in [
            "https://u:p@h.example",
            "token=a",
            "pin: 1",
            "--pin 1",
            "Bearer a",
            "https://h.example/maple",
            "abcdef.0123456789abcdef",
            "ENC[a]",
        ] {
            assert!(!can_spell(name), "{name}");
        }
    }
}
