//! A patch's `enabledIf`, which can hold a secret only as a literal to compare with.

use std::sync::LazyLock;

use regex::Regex;

/// Whether it has nothing but names, small numbers, empty strings and version constraints in its
/// actions, and `true` or `false` around them.
pub fn has_no_literal(condition: &str) -> bool {
    static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
        let name = r"[$.]?[A-Za-z_][0-9A-Za-z_]*(?-u:\b)";
        let constraint = r#""(?:[<>=!~^ ,|]*v?[0-9]{1,2}\.[0-9]{1,2}(?:\.[0-9x]{1,2})?(?:-0)?)*""#;
        let action =
            format!(r"\{{\{{(?:{name}|{constraint}|[0-9]{{1,2}}(?-u:\b)|[-.$()|:= \n])*\}}\}}");
        Regex::new(&format!(r"^(?:{action}|true|false|[ \n])*$")).expect("it is fixed")
    });
    HARMLESS.is_match(condition)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_condition_without_a_literal_is_harmless() {
        for (condition, is_harmless) in [
            ("{{ if .proxy.enabled }}true{{ end }}", true),
            ("{{- and (ne .key \"\") (gt (len .zones) 0) -}}\n", true),
            ("{{ semverCompare \">=1.33.0-0\" .builtin.controlPlane.version }}", true),
            ("{{ eq .site \"walnut\" }}", false),
            ("{{ eq .site `walnut` }}", false),
            ("{{ eq (int .pin) 4711 }}", false),
            ("{{ eq .pin \"4711\" }}", false),
            ("{{/* walnut */}}true", false),
            ("walnut", false),
        ] {
            assert_eq!(super::has_no_literal(condition), is_harmless, "{condition}");
        }
    }
}
