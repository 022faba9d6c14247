//! YAML means to it what it means to the real kubectl.

use crate::support::run::{Outcome, Run};
use crate::support::write;
use serde_json::Value;

const HEAD: &str =
    "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: a, namespace: a}\n";

/// What kubectl and the tool make of a file.
fn read(yaml: &str) -> [Outcome; 2] {
    let folder = tempfile::tempdir().unwrap();
    let (file, config) = (write(&folder, "objects.yaml", yaml), write(&folder, "config", ""));
    let kubectl = Run::program(
        "kubectl",
        &format!("--kubeconfig {config} label --local -f {file} a=b -o json"),
    );
    [kubectl.finish(), Run::new("snapshot --from").arg(&file).finish()]
}

/// A snapshot shows a Cluster's status as it was read.
#[track_caller]
fn assert_read_alike(yaml: &str) {
    let [theirs, ours] = read(yaml).map(Outcome::success);
    let theirs: Vec<Value> =
        serde_json::Deserializer::from_str(&theirs).into_iter().map(Result::unwrap).collect();
    let ours: Value = serde_json::from_str(&ours).unwrap();
    let statuses = |objects: &[Value]| {
        objects.iter().map(|object| object["status"].clone()).collect::<Vec<_>>()
    };
    assert!(
        !theirs.is_empty() && theirs.iter().all(|object| object["status"].is_object()),
        "{yaml}"
    );
    assert_eq!(statuses(ours["objects"].as_array().unwrap()), statuses(&theirs), "{yaml}");
}

fn status(lines: &str) -> String {
    format!(
        "{HEAD}status:\n{}",
        lines.lines().map(|line| format!("  {line}\n")).collect::<String>()
    )
}

#[test]
fn scalars_are_read_as_kubectl_reads_them() {
    let words =
        "12e4567 1e400 -1e400 1234e56 1e3 1E3 1e21 1e-999 1e 1.0 1.10 5. .5 +.5 ._5 .5_5 -0 -0.0 +1 1_000 _1 1_ 0x1F
        0X1f -0x1F 0x 0x_1 0x+1 0o17 0b11 -0b11 0644 0888 00 1:30 1.2.3 9223372036854775807 -9223372036854775808
        99999999999999999999 2001-01-01 2001-12-14t21:59:43.10-05:00 y N yes Yes yEs NO on Off true TRUE tRue ~ null
        Null nULL inf +inf nan -Infinity = << --- 'yes' \"1\" \"\\u00e9\\x41\" é ${A:=b} a#b";
    let phrases = [
        "",
        "!!str 1",
        "!!int '1'",
        "!!float 1",
        "!!bool 'yes'",
        "!!null ''",
        "!!binary aGk=",
        "!x 1",
        "! 1",
        "a\tb",
    ];
    let lines = words
        .split_whitespace()
        .chain(phrases)
        .enumerate()
        .map(|(at, scalar)| format!("v{at}: {scalar}\n"));
    assert_read_alike(&status(&lines.collect::<String>()));
}

#[test]
fn keys_are_read_as_kubectl_reads_them() {
    let keys =
        "80 -1 0644 0x10 1_0 1.5 1.0 1.10 1e3 1e10 1e-7 0.0001 100000.0 1234567.0 3.14159265358979 .inf -.inf .nan on N
        true 12e4567 2001-01-01 'on' '<<'";
    let lines =
        keys.split_whitespace().enumerate().map(|(at, key)| format!("v{at}: {{{key}: a}}\n"));
    assert_read_alike(&status(&lines.collect::<String>()));
}

#[test]
fn merges_comments_and_byte_order_marks_are_read_as_kubectl_reads_them() {
    let comments = "# - a line that is commented out\n".repeat(500);
    for lines in [
        "b: &b {x: 1, z: 1}\nc: &c {x: 3, w: 3}\nv: {x: 2, <<: [*b, *c], z: 2}\nu: {<<: *c}",
        "a: &a k\n*a : 1\n&b j: *b",
        "a: 1\na: 2",
        "é: [-f, -]\nb: [-, -]\nc: {d: -}\ne: \"f\"#g\nh: [i]#j\nk: 'l'#m\nn1: |\n  [-, -] \"a\"#b",
        "a: |\n  one\n  \ttwo\n\nb: >-\n  one\n  two\nc: 'one\n  two'\nd: [\n1,\n2\n]",
        &format!(
            "a:\n{comments}- 1\nb:\n{comments}  c: [\n{comments}  1]\nd:\n-\n{comments}  e: 1\n{comments}"
        ),
    ] {
        assert_read_alike(&status(lines));
    }
    let (first, second) = (status("a: 1"), status("a: 2").replace("name: a", "name: b"));
    for between in ["---\n\u{feff}", "--- # b\n\u{feff}# b\n", "---\n---\n\n---\n", "...\n---\n"] {
        let yaml = format!("\u{feff}{first}{between}{second}");
        assert_read_alike(&yaml);
        assert_read_alike(&yaml.replace('\n', "\r\n"));
    }
}

#[test]
fn what_kubectl_refuses_is_refused() {
    for lines in [
        "a: .inf",
        "a: .nan",
        "~: a",
        "[a]: b",
        "a: !!int b",
        "<<: 1",
        "a: &a [*a]",
        "a: *b",
        "a: @b",
        "a: {{ b }}",
    ] {
        let [theirs, ours] = read(&status(lines));
        assert_ne!(theirs.code, 0, "{lines}");
        ours.assert_error(&["objects.yaml", "at line 5"]);
    }
}
