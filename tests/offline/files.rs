//! Files as people have them.

use crate::support::run::{Outcome, Run};
use crate::support::world::*;
use crate::support::write;
use serde_json::{Value, json};
use std::io::Write;

/// kubectl takes both forms, which YAML 1.2 forbids.
const LENIENT: &str = "apiVersion: v1\nkind: \"Pod\"#é\nmetadata: {name: a}\nargs: [-f, -]\n";

fn read(files: &[(&str, Vec<u8>)], given: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, content)| drop(write(&folder, name, content)));
    let mut run = Run::new(&format!("{given} -o json --at {}", steady().at));
    run.command.current_dir(&folder);
    run.finish()
}

fn read_one(name: &str, content: impl Into<Vec<u8>>) -> Outcome {
    read(&[(name, content.into())], &format!("--from {name}"))
}

fn packed(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn title(object: &Value) -> String {
    format!("{}_{}", object["kind"], object["metadata"]["name"]).replace('"', "")
}

#[test]
fn every_way_to_save_the_objects_gives_the_same_report() {
    let world = steady().outdated();
    let (json, yaml) = (format!("{:#}", world.list()), world.yaml());
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let expected = world.report();
    for (name, content) in [
        ("list.yaml", serde_yaml::to_string(&world.list()).unwrap().into_bytes()),
        ("documents.yml", format!("# exported\n{yaml}---\n").into_bytes()),
        (
            "back-to-back.json",
            world.items.iter().map(Value::to_string).collect::<String>().into_bytes(),
        ),
        ("crlf.yaml", yaml.replace('\n', "\r\n").into_bytes()),
        ("bom.json", format!("\u{feff}{json}").into_bytes()),
        ("powershell.yaml", utf16(&yaml.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("big-endian.json", utf16(&json, u16::to_be_bytes)),
        ("dump.json.gz", packed(json.as_bytes())),
        ("lenient.yaml", format!("{LENIENT}{yaml}").into_bytes()),
        ("no-extension", yaml.clone().into_bytes()),
        ("twice.json", json.repeat(2).into_bytes()),
    ] {
        assert_eq!(read_one(name, content).report(), expected, "{name}");
    }
    assert_eq!(
        world.unset("*/*", "metadata.managedFields").report().verdicts(),
        expected.verdicts()
    );
}

#[test]
fn a_move_folder_and_a_velero_backup_are_read() {
    let world = steady().flag_changed();
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "prod-ca", "namespace": "steady"}, "data": {"key": "czNjcjN0"}});
    let saved = |world: &World, place: &str, ending: &str| -> Vec<(String, Vec<u8>)> {
        world
            .items
            .iter()
            .map(|it| (format!("dump/{place}{}.{ending}", title(it)), it.to_string().into_bytes()))
            .collect()
    };
    let moved = saved(&world.clone().with(secret), "", "yaml");
    let old = world.clone().v1beta1();
    let old = World {
        items: old.items.into_iter().filter(|it| it["kind"] != "Provider").collect(),
        ..old
    };
    let mut backup = [
        ("resources/", &world),
        ("resources/v1beta2-preferredversion/", &world),
        ("resources/v1beta1/", &old),
    ]
    .map(|(place, world)| saved(world, place, "json"))
    .concat();
    backup.push(("dump/metadata/version".to_owned(), b"1.1.0".to_vec()));
    for files in [moved, backup] {
        let files: Vec<(&str, Vec<u8>)> =
            files.iter().map(|(name, content)| (name.as_str(), content.clone())).collect();
        assert_eq!(read(&files, "--from dump").report(), world.report());
    }
}

#[test]
fn from_repeats_on_both_sides_of_the_command() {
    let files = [
        ("a.yaml", steady().yaml().into_bytes()),
        ("b.yaml", steady().moved("other", "prod").yaml().into_bytes()),
    ];
    assert_eq!(read(&files, "--from a.yaml rollout --from b.yaml").report().machines().count(), 10);
}

#[test]
fn copies_that_differ_are_an_error_that_names_both_files() {
    let files = [
        ("monday.yaml", steady().yaml().into_bytes()),
        ("tuesday.yaml", steady().set(KCP, API_FLAG, "1").yaml().into_bytes()),
    ];
    read(&files, "--from .").assert_error(&[
        "KubeadmControlPlane steady/prod-cp",
        "monday.yaml",
        "tuesday.yaml",
    ]);
}

#[test]
fn bad_input_is_an_error_that_names_the_file_and_the_cause() {
    let (json, list) =
        (format!("{:#}", steady().list()), serde_yaml::to_string(&steady().list()).unwrap());
    let bomb: String = (1..12)
        .map(|at| format!("a{at}: &a{at} [{}]\n", format!("*a{}, ", at - 1).repeat(9)))
        .collect();
    for (name, content, cause) in [
        ("empty.yaml", String::new(), "is empty"),
        ("comments.yaml", "# nothing\n---\n".to_owned(), "is empty"),
        ("cut.json", json[..json.len() / 2].to_owned(), "cut off at line"),
        ("cut.yaml", list[..list.rfind("\n- apiVersion").unwrap()].to_owned(), "cut off"),
        ("table.txt", "NAME   CLUSTER   AGE\nprod   prod      41d\n".to_owned(), "kubectl table"),
        (
            "pods.yaml",
            "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n".to_owned(),
            "no Cluster API objects",
        ),
        (
            "none.json",
            r#"{"apiVersion": "v1", "items": [], "kind": "List"}"#.to_owned(),
            "no Cluster API objects",
        ),
        ("tabs.yaml", "apiVersion: v1\nmetadata:\n\tname: a\n".to_owned(), "line 3"),
        (
            "prose.yaml",
            "error: the server does not have that resource\n".to_owned(),
            "no Kubernetes object",
        ),
        ("words.yaml", "just some words\n".to_owned(), "not a Kubernetes object"),
        (
            "pasted.yaml",
            "apiVersion:\u{a0}v1\nkind: List\n".to_owned(),
            "line 1 has a no-break space",
        ),
        ("bomb.yaml", format!("a0: &a0 [x]\n{bomb}"), "aliases"),
        ("deep.yaml", format!("a: {}{}", "[".repeat(5_000), "]".repeat(5_000)), "nested deeper"),
        ("deep.json", "{\"a\":".repeat(5_000), "nested deeper"),
        ("plain.json.gz", json.clone(), "gzip"),
    ] {
        read_one(name, content).assert_error(&[name, cause]);
    }
    read_one("packed.json", packed(json.as_bytes())).assert_error(&["packed.json", "UTF-8"]);
    read(&[], "--from absent.yaml").assert_error(&["absent.yaml", "No such file"]);
}

#[test]
fn input_past_the_limit_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((1 << 30) + 1).unwrap();
    Run::new("--from").arg(file.path()).finish().assert_error(&["limit of 1 GiB"]);
}

#[test]
fn a_misspelt_kind_is_named_and_not_passed_over() {
    steady()
        .set(CHECK, "kind", "machinehealthcheck")
        .report()
        .assert_finds("unreadable", &["machinehealthcheck, and not MachineHealthCheck"]);
    let manifests = steady().manifests(&[MD]).set(MD, "kind", "MachineDeploymnet");
    steady().run_plan(&manifests, "").assert_error(&["change.yaml, line", "not MachineDeployment"]);
}

#[test]
fn a_malformed_object_costs_only_what_depends_on_it() {
    for (object, path, verdicts) in [
        (KCP, "spec.replicas", ["unknown: unreadable", "up-to-date"]),
        ("KubeadmConfig/prod-cp-*", "spec.files", ["unknown: unreadable", "up-to-date"]),
        (ALL_CP, "metadata.creationTimestamp", ["unknown: unreadable", "up-to-date"]),
    ] {
        let report =
            steady().set(object, path, "s3cr3t").and(steady().moved("then", "test")).report();
        assert_eq!(report.verdicts(), verdicts);
        report.assert_finds(
            "unreadable",
            &[name(object).trim_end_matches('*'), path.rsplit('.').next().unwrap()],
        );
        assert!(!report.0.to_string().contains("s3cr3t"));
    }
}

#[test]
fn aliases_have_one_limit_however_large_the_input_is() {
    let levels: String = (1..7)
        .map(|at| format!("a{at}: &a{at} [{}]\n", format!("*a{}, ", at - 1).repeat(10)))
        .collect();
    let inflated = format!("---\napiVersion: v1\nkind: ConfigMap\na0: &a0 x\n{levels}");
    let padded = format!("{}# {}\n", steady().yaml(), "padding ".repeat(1 << 19));
    assert_eq!(read_one("one.yaml", format!("{padded}{inflated}")).report(), steady().report());
    read_one("two.yaml", format!("{padded}{inflated}{inflated}"))
        .assert_error(&["aliases", "16 MiB"]);
    read(&[("a.yaml", inflated.clone().into()), ("b.yaml", inflated.into())], "--from .")
        .assert_error(&["16 MiB"]);

    let nested: String = (1..200).map(|at| format!("a{at}: &a{at} [*a{}]\n", at - 1)).collect();
    read_one("deep.yaml", format!("a0: &a0 x\n{nested}")).assert_error(&["nested deeper"]);
}

#[test]
fn lines_are_counted_across_empty_documents_and_byte_order_marks() {
    let joined = "---\n---\n\u{feff}apiVersion: v1\nkind: Pod\n---\n\u{feff}apiVersion: v1\n";
    read_one("cut.yaml", joined).assert_error(&["the document at line 6"]);
    read_one("tab.yaml", format!("{joined}a:\n\tb: c\n")).assert_error(&["at line 8"]);
}

#[test]
fn a_list_inside_a_list_is_read() {
    let list = |items: Value| json!({"apiVersion": "v1", "kind": "List", "items": items});
    let world = steady().outdated();
    let (first, rest) = world.items.split_first().unwrap();
    let nested = list(json!([first, list(json!([list(json!(rest)), list(json!([]))]))]));
    assert_eq!(read_one("nested.json", nested.to_string()).report(), world.report());
    assert_eq!(
        read_one("nested.yaml", serde_yaml::to_string(&nested).unwrap()).report(),
        world.report()
    );

    let inner = "apiVersion: v1\nkind: List\nitems:\n- kind: List\n  apiVersion: v1\n  items:\n  - {}\n  - []\n---\n";
    read_one("bad.yaml", format!("{inner}{}", world.yaml()))
        .report()
        .assert_finds("unreadable", &["bad.yaml, line 7"]);
}

#[test]
fn a_file_that_sops_encrypted_whole_stops_a_gate() {
    let (cipher, sops) =
        ("ENC[AES256_GCM,data:a/b=,iv:Yg==,tag:Yw==,type:str]", json!({"version": "3.9.0"}));
    let object =
        json!({"apiVersion": cipher, "kind": cipher, "metadata": {"name": cipher}, "sops": sops});
    let list = json!({"apiVersion": cipher, "kind": cipher, "items": [object], "sops": sops});
    for encrypted in [object, list, json!({"data": cipher, "sops": sops})] {
        let files = [
            ("live.yaml", steady().yaml().into_bytes()),
            ("git/plain.yaml", steady().manifests(&[MD]).yaml().into_bytes()),
            ("git/sops/hidden.yaml", serde_yaml::to_string(&encrypted).unwrap().into_bytes()),
        ];
        read(&files, "--from live.yaml,git/sops")
            .report()
            .assert_finds("unreadable", &["SOPS", "hidden.yaml"]);
        assert_eq!(read(&files, "--from live.yaml,git/sops --fail-on outdated").code, 2);
        read(&files, "plan -R -f git --from live.yaml")
            .assert_error(&["hidden.yaml", "decrypt it first"]);
    }
}

#[test]
fn in_a_folder_a_file_without_kubernetes_objects_is_skipped() {
    let others = [
        ("git/Chart.yaml", "apiVersion: v2\nname: prod\nversion: 1.0.0\n"),
        ("git/values.yaml", "issuer:\n  apiVersion: v1\n  kind: Issuer\n"),
        ("git/patch.yaml", "- {op: remove, path: /spec/paused}\n"),
        ("git/log.json", "{\"job\": \"a\"}\n{\"job\": \"b\"}\n"),
        ("git/tsconfig.json", "{ // not even JSON\n"),
        ("git/empty.yaml", ""),
    ];
    let mut files = others.map(|(name, content)| (name, content.into())).to_vec();
    files.push(("git/._plain.yaml", vec![0, 5, 22, 7, 0xff]));
    files.push(("git/plain.yaml", steady().manifests(&[MD]).yaml().into_bytes()));
    files.push(("live.yaml", steady().yaml().into_bytes()));
    let plan = read(&files, "plan -f git --from live.yaml").report();
    assert_eq!(plan.0["plan"]["skippedObjects"], 0);
    plan.assert_finds("skipped-files", &[&format!("-f skipped {} files", others.len())]);
    others.iter().for_each(|(name, _)| {
        read(&files, &format!("--from live.yaml,{name}")).assert_error(&[name])
    });

    files.retain(|(name, _)| *name != "git/plain.yaml");
    assert_eq!(read(&files, "--from . --fail-on outdated").report().verdicts(), ["up-to-date"]);
}

#[test]
fn in_a_folder_a_broken_kubernetes_file_is_an_error() {
    let (json, list) =
        (steady().list().to_string(), serde_yaml::to_string(&steady().list()).unwrap());
    for broken in [
        &json[..json.len() / 2],
        &list[..list.rfind("\n- apiVersion").unwrap()],
        &json!(steady().items).to_string(),
        &format!("a: note\n---\n{list}"),
        "apiVersion: cluster.x-k8s.io/v1beta2\n",
        "kind: Machine\nmetadata: {name: a}\n",
        "metadata: {name: a}\nspec: {}\nstatus: {}\n",
        "kind: Machine\nmetadata:\n\tname: a\n",
    ] {
        let files =
            [("live.yaml", steady().yaml().into_bytes()), ("git/broken.yaml", broken.into())];
        read(&files, "--from .").assert_error(&["broken.yaml"]);
        read(&files, "plan -f git --from live.yaml").assert_error(&["broken.yaml"]);
    }
}

#[test]
fn an_archive_has_to_be_unpacked() {
    for name in ["backup.tar.gz", "backup.TGZ", "backup.tar"] {
        let files = [(name, packed(&[0; 1024]))];
        read(&files, &format!("--from {name}")).assert_error(&[name, "unpack it"]);
        read(&files, "plan -f .").assert_error(&[name, "unpack it"]);
    }
}
