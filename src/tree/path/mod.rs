//! The path of a field, as reports spell it: `apiServer.extraArgs[profiling]`.

mod finder;
pub(super) mod steps;

pub use finder::Finder;
pub use steps::{Path, Step, can_spell};

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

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
        let root = json!({
            "list": [{"name": "a", "n": 1}, {"name": "a", "n": 2}],
            "bare": [3],
            "labels": {"x": 4},
        });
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
