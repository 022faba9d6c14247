//! What is masked and what is shown, in every format, in `plan` and in a snapshot.
//!
//! A row is a piece of YAML in which `§` stands for the value. That is a harmless word, unless the
//! row gives one after `←`. `¤` is a number.

use crate::support::class::*;
use crate::support::run::{Run, assert_says, text};
use crate::support::world::*;
use crate::support::write;
use serde_json::{Value, json};

struct Table {
    masked: &'static [&'static str],
    shown: &'static [&'static str],
}

const PROVIDER: Table = Table {
    masked: &[
        // No known word, or a credential's word on the way down.
        "enrolment: §",
        "activationId: § ← 0b1d5a43-58c2-4f0e-9a67-c41d2e8b3f19",
        "passwords: {registry: §}",
        "auth: {type: §}",
        "authkey: §",
        "psk: §",
        "virtualIP: {authPass: §}",
        "workspaceKey: §",
        "ROOT_PW: §",
        "pin: ¤",
        "clientSecret: §",
        "vault: {secret_id: §}",
        "ca: {key: §}",
        "vmExtensions: [{name: agent, protectedSettings: {workspaceId: §}}]",
        "credentials: {site: §}",
        "tokens: [§]",
        "secrets: {databaseURL: §}",
        "tags: [{Key: password, Value: §}]",
        "customVMXKeys: {guestinfo.userdata: §}",
        // Its siblings, and the argument before it.
        "additionalMetadata: [{key: db-password, value: §}]",
        "settings: [{name: apiToken, value: §}]",
        "settings: [{name: apiToken, text: §}, {other: 1}]",
        "settings: [{name: pin, value: ¤}]",
        "field: {format: password, value: §}",
        "args: [--enable-worker, --token, §]",
        "args: [-p, ¤]",
        "args: [--token=§]",
        "kubeletArgs: [registry-password=§]",
        "configPatches: [{op: add, path: /machine/registries/config/r.example/auth/password, value: §}]",
        "configPatches: [{op: add, path: /machine/env, value: {SITE: §}}]",
        "configPatches: [{op: add, path: /machine/files/-, value: {path: /a, content: §}}]",
        // Free text.
        "env: {SITE: §}",
        "extraEnv: [SITE=§]",
        "env: [{name: SITE, value: ¤}]",
        "httpHeaders: [{name: X-Site, value: §}]",
        "preRKE2Commands: [§]",
        "job: {command: join, args: [§]}",
        "files: [{path: /a, data: §}]",
        "additionalUserData: {config: §}",
        "disk: {device: /dev/b, options: [§]}",
        "notes: \"one\\n§\"",
        "hook: sshpass -p § ssh a",
        // Inside the value.
        "image: {url: 'https://bot:§@images.example/a.img'}",
        "downloadURL: https://§@files.example/k0s",
        "image: {url: 'https://images.example/§/a.img'}",
        "dataSource: 'root:§@tcp(db.example:3306)/k0s'",
        "dataSource: host=db.example password=§",
        "url: 'https://blob.example/a?sv=1&sig=§'",
        "note: Bearer §",
        "netrc: machine a.example login bot password §",
        "oracle: root/§@db.example:1521/orcl",
        "url: 'https://function.example/join?code=§'",
        "alerts: https://hooks.chat.example/services/§",
        "options: --user bot:§",
        "patch: '{op: add, path: /machine/env/SITE, value: §}'",
        r#"strategicPatches: ['{"machine":{"token":"§"}}']"#,
        r#"patch: '[{"value":"§","name":"password"}]'"#,
        "values: 'adminPassword: §'",
        "values: '{auth: {site: §}}'",
        // No harmless shape.
        "site: § ← q7Zr2LxV9wKd3TfB8m",
        "site: § ← 9f86d081884c7d659a2feaa0c55ad015",
        "site: § ← $6$salt$hashed1",
        "site: § ← eyJhbGciOiJub25lIn0.e30.c2ln1",
        "site: § ← k3m9qa.cedar40finch1234",
        "site: § ← Tr0ub4dor&3",
        "url: § ← https://hooks.example/services/T01/B02/x8KqZ3vNw7RbJ2mYc5",
        // In what would be part of its path.
        "mirrors: {'https://bot:§@registry.example': {insecure: true}}",
        "remotes: [{name: 'https://bot:§@git.example', depth: 1}]",
        "mirrors: {'https://registry.example/§/v2': {insecure: true}}",
    ],
    shown: &[
        "ami: {id: §} ← ami-0a1b2c3d4e5f67890",
        "instanceType: § ← m7i-flex.2xlarge",
        "vmSize: § ← Standard_NC24ads_A100_v4",
        "flavor: §",
        "profile: '§' ← arn:aws:iam::123456789012:instance-profile/nodes-1K3J5X7Q9ZB2W",
        "interface: § ← enp59s0f0np0",
        "hostSelector: {matchLabels: {key: §}}",
        "zone: § ← europe-west4-b",
        "version: § ← v1.31.4+rke2r1",
        "rootVolume: {size: ¤}",
        "rootVolume: {encryptionKey: '§'} ← arn:aws:kms:eu-west-1:123456789012:key/3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c",
        "image: § ← registry.example/token-service:v1@sha256:2c26b46b68ffc68ff99b453c1d30413413422d706483bfa0f98a5e886266e7ae",
        "image: {checksum: §} ← fcde2b2edba56bf408601fb721fe9b5c338d10ee429ea04fae5511b68fbf8fb9",
        "mirror: '§' ← https://images.example:8443",
        "site: § ← 10.20.30.0/24",
        "subnet: § ← 7c9e6679-7425-40de-944b-e07fc1f90ae7",
        "gallery: § ← /subscriptions/0f8fad5b-d9cb-469f-a165-70867728950e/resourceGroups/rg/providers/Microsoft.Compute/images/u24",
        "sshKeyName: §",
        "sshKeys: [{name: §}]",
        "authorizedKeys: [§] ← ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIK7q2Zr9LxV0wKd3TfB8mJ4y ops@laptop",
        "userDataSecretName: §",
        "userData: {name: §, namespace: a}",
        "passwordSecret: {name: a, key: §}",
        "env: [{name: A, valueFrom: {secretKeyRef: {name: a, key: §}}}]",
        "memoryMiB: ¤",
        "kubeletArgs: [cloud-provider=§]",
        "additionalTags: {environment: §}",
        "tolerations: [{key: §, operator: Exists}]",
        "nodeTaints: ['§'] ← node.example/dedicated=gpu:NoSchedule",
        "args: [--token-file, §] ← /etc/k0s/join",
        "args: [--labels=§]",
        "configPatches: [{op: add, path: /machine/install/disk, value: §}]",
    ],
};

const KUBEADM: Table = Table {
    masked: &[
        "clusterConfiguration: {apiServer: {extraArgs: [{name: oidc-client-secret, value: §}]}}",
        "clusterConfiguration: {apiServer: {extraArgs: [{name: etcd-servers, value: 'https://a:§@etcd.example'}]}}",
        "clusterConfiguration: {apiServer: {extraArgs: [{name: site, value: §}]}} ← q7Zr2LxV9wKd3TfB8m",
        "clusterConfiguration: {scheduler: {extraArgs: [{name: token=§, value: a}]}}",
        "clusterConfiguration: {apiServer: {extraEnvs: [{name: SITE, value: §}]}}",
        "clusterConfiguration: {imageRepository: 'bot:§@registry.example'}",
        "joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: manifest-url-header, value: §}]}}",
        "files: [{path: /a, content: §}]",
        "users: [{name: a, passwd: §}]",
        "users: [{name: b, gecos: password=§}]",
        "preKubeadmCommands: [§]",
        "mounts: [[a, /b, cifs, §]]",
        "diskSetup: {filesystems: [{device: /dev/b, filesystem: ext4, extraOpts: [§]}]}",
        "ignition: {containerLinuxConfig: {additionalConfig: §}}",
    ],
    shown: &[
        "clusterConfiguration: {apiServer: {extraArgs: [{name: authorization-mode, value: '§'}]}} ← Node,RBAC",
        "clusterConfiguration: {apiServer: {extraArgs: [{name: service-account-max-token-expiration, value: '§'}]}} ← 365",
        "clusterConfiguration: {apiServer: {extraArgs: [{name: kubelet-client-key, value: §}]}} ← /etc/pki/client.pem",
        "clusterConfiguration: {apiServer: {extraArgs: [{name: tls-cipher-suites, value: §}]}} ← TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
        "clusterConfiguration: {apiServer: {extraArgs: [{name: feature-gates, value: '§'}]}} ← ServiceAccountTokenJTI=true,KMSv1=true",
        "clusterConfiguration: {apiServer: {extraVolumes: [{name: tokens, hostPath: /data/§, mountPath: /a}]}}",
        "files: [{path: /etc/secret, owner: §, contentFrom: {secret: {name: a, key: b}}}]",
        "files: [{path: /c, contentFrom: {secret: {name: §, key: b}}}]",
        "users: [{name: c, passwdFrom: {secret: {name: a, key: §}}}]",
    ],
};

const CLUSTER_FIELDS: Table = Table {
    masked: &[
        "metadata: {annotations: {backup.example/api-key: §}}",
        "metadata: {annotations: {backup.example/target: 's3://bot:§@store.example'}}",
        "spec: {topology: {variables: [{name: vcenterPassword, value: §}]}}",
        "spec: {topology: {variables: [{name: doorPin, value: ¤}]}}",
        "spec: {topology: {variables: [{name: registry, value: {login: {pass: §}}}]}}",
        "spec: {topology: {variables: [{name: extraCommands, value: [§]}]}}",
        "spec: {topology: {controlPlane: {variables: {overrides: [{name: psk, value: §}]}}}}",
        "spec: {topology: {controlPlane: {metadata: {annotations: {token: §}}}}}",
    ],
    shown: &[
        "metadata: {annotations: {team.example/owner: §}}",
        "metadata: {labels: {auth: §}}",
        "spec: {topology: {variables: [{name: imageName, value: §}]}}",
        "spec: {topology: {variables: [{name: environment, value: §}]}}",
        "spec: {topology: {variables: [{name: sshKeyName, value: §}]}}",
        "spec: {topology: {variables: [{name: credentialsRef, value: {name: §}}]}}",
    ],
};

const CLASS: Table = Table {
    masked: &[
        "variables: [{name: adminToken, schema: {openAPIV3Schema: {type: string, default: §}}}]",
        "variables: [{name: a, schema: {openAPIV3Schema: {format: password, example: §}}}]",
        "variables: [{name: b, schema: {openAPIV3Schema: {properties: {authkey: {enum: [§]}}}}}]",
        "variables: [{name: c, schema: {openAPIV3Schema: {default: {password: §}}}}]",
        "variables: [{name: zone, schema: {openAPIV3Schema: {format: password, default: §}}}]",
        "variables: [{name: d, schema: {openAPIV3Schema: {type: object, default: {zone: §}, \
         properties: {zone: {format: password}}}}}]",
        "patches: [{name: a, enabledIf: '{{ eq .site \"§\" }}'}]",
        "patches: [{name: b, external: {settings: {apiKey: §}}}]",
        "patches: [{name: c, definitions: [{jsonPatches: [{op: add, path: /spec/preKubeadmCommands/-, value: §}]}]}]",
        "patches: [{name: d, definitions: [{jsonPatches: [{op: add, path: /spec/users/0/passwd, valueFrom: {template: §}}]}]}]",
        "patches: [{name: e, definitions: [{jsonPatches: [{op: replace, path: /spec/extraArgs/0/value, value: §}]}]}]",
        "patches: [{name: f, definitions: [{jsonPatches: [{op: add, path: /spec/extraArgs/-, value: {name: token, value: §}}]}]}]",
        "patches: [{name: g, definitions: [{jsonPatches: [{op: add, path: /spec/files/-, valueFrom: {template: '{path: /a, content: §}'}}]}]}]",
    ],
    shown: &[
        "variables: [{name: size, schema: {openAPIV3Schema: {type: string, default: §}}}]",
        "variables: [{name: password, schema: {openAPIV3Schema: {description: §}}}]",
        "variables: [{name: token, schema: {openAPIV3Schema: {maxLength: ¤}}}]",
        "patches: [{name: secrets, definitions: [{jsonPatches: [{op: add, path: /spec/instanceType, value: §}]}]}]",
        "patches: [{name: h, definitions: [{jsonPatches: [{op: add, path: /spec/users/0/passwd, valueFrom: {variable: §}}]}]}]",
    ],
};

const FORMATS: [&str; 5] = ["", "-o wide", "-o json", "-o yaml", "-o markdown"];

/// The rows of a table as they are before or after an edit, which changes the last character of
/// each value.
#[derive(Clone, Copy)]
enum Stage {
    Absent,
    Old,
    New,
}

const EDITS: [(Stage, Stage); 3] =
    [(Stage::Old, Stage::New), (Stage::Absent, Stage::New), (Stage::Old, Stage::Absent)];

struct Row {
    yaml: &'static str,
    value: String,
    is_masked: bool,
}

impl Row {
    fn new(number: usize, row: &'static str, is_masked: bool) -> Self {
        let made_up = if row.contains('¤') {
            format!("47{number:03}1109")
        } else {
            format!("maple{number}otter")
        };
        let (yaml, value) =
            row.split_once(" ← ").map_or((row, made_up), |(yaml, value)| (yaml, value.to_owned()));
        Self { yaml, value, is_masked }
    }

    /// What the old and the new value share.
    fn stem(&self) -> &str {
        &self.value[..self.value.len() - 1]
    }

    fn at(&self, stage: Stage) -> Option<Value> {
        let value = match stage {
            Stage::Absent => return None,
            Stage::Old => format!("{}2", self.stem()),
            Stage::New => self.value.clone(),
        };
        Some(serde_yaml::from_str(&self.yaml.replace(['§', '¤'], &value)).expect(self.yaml))
    }
}

impl Table {
    fn rows(&self) -> Vec<Row> {
        let rows = self
            .masked
            .iter()
            .map(|row| (row, true))
            .chain(self.shown.iter().map(|row| (row, false)));
        rows.enumerate()
            .map(|(number, (row, is_masked))| Row::new(number, row, is_masked))
            .collect()
    }

    /// Each row under a field of its own.
    fn side_by_side(&self, stage: Stage) -> Value {
        let rows = self.rows().into_iter().enumerate();
        rows.filter_map(|(number, row)| Some((format!("row{number}"), row.at(stage)?))).collect()
    }

    /// Adds all rows at `path` of the selected objects.
    fn planted(&self, world: World, selector: &str, path: &str, stage: Stage) -> World {
        world.edit(selector, |object| {
            let target = if path.is_empty() { object } else { place(object, path) };
            self.rows().iter().filter_map(|row| row.at(stage)).for_each(|row| merge(target, row));
        })
    }

    /// `run` gives what the tool prints with some more words.
    #[track_caller]
    fn check_reports(&self, run: impl Fn(&str) -> String) {
        self.check("--show-secrets", &run("-o json --show-secrets"), |_| Some(true));
        for format in FORMATS {
            // The formats for people shorten long values and long lists of changes.
            let is_whole = matches!(format, "-o json" | "-o yaml");
            self.check(format, &run(format), |row| {
                if row.is_masked { Some(false) } else { is_whole.then_some(true) }
            });
        }
    }

    #[track_caller]
    fn check_snapshot(&self, world: &World) {
        self.check("snapshot", &world.text("snapshot"), |row| Some(!row.is_masked));
    }

    #[track_caller]
    fn check(&self, what: &str, printed: &str, should_show: impl Fn(&Row) -> Option<bool>) {
        let squeezed = |text: &str| text.replace([' ', '\n', '\\'], "");
        let printed = squeezed(printed);
        let is_wrong = |row: &Row| {
            should_show(row).is_some_and(|it| it != printed.contains(&squeezed(row.stem())))
        };
        let wrong: Vec<_> =
            self.rows().into_iter().filter(is_wrong).map(|row| (row.yaml, row.value)).collect();
        assert!(wrong.is_empty(), "{what} is wrong about {wrong:#?}");
    }
}

fn merge(target: &mut Value, more: Value) {
    match (target, more) {
        (Value::Array(list), Value::Array(more)) => list.extend(more),
        (Value::Object(fields), Value::Object(more)) => {
            more.into_iter()
                .for_each(|(name, field)| merge(fields.entry(name).or_insert(Value::Null), field));
        }
        (target, more) => *target = more,
    }
}

/// The control plane's template was replaced by one with another spec.
fn rotation(old: Value, new: Value) -> World {
    let world = steady().copy("DevMachineTemplate/prod-cp-1", "prod-cp-1", "prod-cp-2");
    (world.set(KCP, "spec.machineTemplate.spec.infrastructureRef.name", "prod-cp-2"))
        .set("DevMachineTemplate/prod-cp-1", "spec.template.spec", old)
        .set("DevMachineTemplate/prod-cp-2", "spec.template.spec", new)
}

/// A snapshot gives the same Machines the same changes, and masks the same ones.
#[track_caller]
fn assert_snapshot_agrees(world: &World) {
    let saved = Run::new("--from - -o json").input(world.text("snapshot")).finish().report();
    let [direct, saved] = [world.report(), saved].map(|report| {
        let told =
            |change: &&Value| format!("{} {} {}", change["op"], change["path"], change["masked"]);
        (report.verdicts(), report.changes(CP[0]).iter().map(told).collect::<Vec<_>>())
    });
    assert_eq!(saved, direct);
}

fn with_topology() -> World {
    let class = json!({
        "apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "ClusterClass",
        "metadata": {"name": "basic", "namespace": "steady"}, "spec": {},
    });
    steady()
        .set(CLUSTER, "spec.topology", json!({"classRef": {"name": "basic"}, "version": "v1.32.3"}))
        .with(class)
}

/// Plans each edit of the rows at `path` of an object that `kubectl apply` keeps.
fn check_plans(table: &Table, world: &World, selector: &str, path: &str) {
    let manifest = |stage| table.planted(world.manifests(&[selector]), selector, path, stage);
    for (old, new) in EDITS {
        let applied = manifest(old).get(selector).to_string();
        let live = (table
            .planted(world.clone(), selector, path, old)
            .unset(selector, "metadata.managedFields"))
        .annotate(selector, "kubectl.kubernetes.io/last-applied-configuration", &applied);
        table.check_reports(|words| live.run_plan(&manifest(new), words).success());
        if let Stage::Old = old {
            table.check_snapshot(&live);
        }
    }
}

#[test]
fn another_providers_template_shows_only_what_is_plain() {
    for (old, new) in EDITS {
        let world = rotation(PROVIDER.side_by_side(old), PROVIDER.side_by_side(new));
        PROVIDER.check_reports(|words| world.text(&format!("rollout {words}")));
        PROVIDER.check_snapshot(&world);
        assert_snapshot_agrees(&world);
    }
}

#[test]
fn a_plan_of_another_providers_template_shows_only_what_is_plain() {
    let template = "DevMachineTemplate/prod-cp-1";
    let at = |stage| steady().set(template, "spec.template.spec", PROVIDER.side_by_side(stage));
    PROVIDER.check_reports(|words| {
        at(Stage::Old).run_plan(&at(Stage::New).manifests(&[template]), words).success()
    });
}

#[test]
fn a_kubeadm_config_shows_only_what_is_plain() {
    for (old, new) in EDITS {
        let world = KUBEADM.planted(steady(), "KubeadmConfig/prod-cp-*", "spec", old);
        let world = KUBEADM.planted(world, KCP, "spec.kubeadmConfigSpec", new);
        KUBEADM.check_reports(|words| world.text(&format!("rollout {words}")));
        KUBEADM.check_snapshot(&world);
        assert_snapshot_agrees(&world);
        KUBEADM.check_snapshot(&world.v1beta1());
    }
}

#[test]
fn a_plan_of_a_kubeadm_config_shows_only_what_is_plain() {
    check_plans(&KUBEADM, &steady(), KCP, "spec.kubeadmConfigSpec");
}

#[test]
fn variables_and_annotations_show_only_what_is_plain() {
    check_plans(&CLUSTER_FIELDS, &with_topology(), CLUSTER, "");
}

#[test]
fn the_patches_and_defaults_of_a_class_show_only_what_is_plain() {
    check_plans(&CLASS, &with_topology(), "ClusterClass/basic", "spec");
}

#[test]
fn a_caption_on_either_side_masks_both_values() {
    let patch =
        |path: &str, value: &str| json!({"patches": [{"op": "add", "path": path, "value": value}]});
    let (secret, plain) = (patch("/token", "maple"), patch("/zone", "birch"));
    for world in [rotation(secret.clone(), plain.clone()), rotation(plain, secret)] {
        let printed = world.text("-o json");
        assert!(
            printed.contains("/zone") && !printed.contains("maple") && !printed.contains("birch"),
            "{printed}"
        );
    }
}

#[test]
fn a_new_order_shows_names_and_no_secret() {
    let spec = |[first, second]: [&str; 2]| {
        let variables = [first, second].map(|name| json!({"name": name, "value": "maple"}));
        json!({"env": variables, "tokens": [format!("maple-{first}"), format!("maple-{second}")]})
    };
    let report = rotation(spec(["A", "B"]), spec(["B", "A"])).report();
    let orders: Vec<_> =
        report.changes(CP[0])[1..].iter().map(|it| (text(&it["op"]), it["to"].clone())).collect();
    assert_eq!(orders, [("reorder", json!(["B", "A"])), ("reorder", Value::Null)]);
}

#[test]
fn a_plan_of_the_same_secrets_against_a_snapshot_finds_no_difference() {
    let template = "DevMachineTemplate/prod-cp-1";
    let world = steady().set(template, "spec.template.spec", PROVIDER.side_by_side(Stage::New));
    let folder = tempfile::tempdir().unwrap();
    let manifest = write(&folder, "same.yaml", world.manifests(&[template]).yaml());
    let plan =
        Run::new(&format!("plan -f {manifest} --from - -o json")).input(world.text("snapshot"));
    let edits = plan.finish().report().edits();
    assert!(
        !edits.is_empty() && edits.iter().all(|edit| edit.ends_with(": not-predicted")),
        "{edits:#?}"
    );
}

/// The variable `site` goes into two fields whose names would let its `zone` be shown.
fn with_site(format: &str, zone: &str) -> World {
    let schema =
        json!({"type": "object", "properties": {"zone": {"type": "string", "format": format}}});
    (rendered().variable("site", schema, json!({"zone": zone})))
        .patch("zone", MACHINE_TEMPLATE, "zone", json!({"variable": "site.zone"}))
        .patch("image", MACHINE_TEMPLATE, "image", json!({"template": "u-{{ .site.zone }}"}))
        .set("DevMachineTemplate/prod-md-1", "spec.template.spec.zone", zone)
        .set("DevMachineTemplate/prod-md-1", "spec.template.spec.image", format!("u-{zone}"))
}

#[test]
fn format_password_hides_the_clusters_value_and_what_patches_make_of_it() {
    for (format, is_shown) in [("password", false), ("hostname", true)] {
        let (live, next) = (with_site(format, "maple-otter"), with_site(format, "birch-heron"));
        let next = next.manifests(&[CLUSTER]);
        assert_eq!(live.plan(&next).verdict(WORKER[0]), "outdated: infrastructure-template");
        for words in FORMATS {
            let printed = live.run_plan(&next, words).success();
            assert_eq!(printed.contains("maple-otter"), is_shown, "{printed}");
            assert_eq!(printed.contains("birch-heron"), is_shown, "{printed}");
        }
        assert_eq!(live.text("snapshot").contains("maple-otter"), is_shown);
    }
}

#[test]
fn a_password_that_comes_with_its_definition_is_hidden() {
    let next =
        with_site("password", "birch-heron").manifests(&[crate::support::world::CLASS, CLUSTER]);
    let printed = rendered().run_plan(&next, "-o json").success();
    assert!(printed.contains("variables[site]") && !printed.contains("birch-heron"), "{printed}");
}

#[test]
fn a_masked_value_is_blanked_in_messages_and_a_shown_one_is_not() {
    let message = r#"spec.voucher: "maple-otter" has expired in zone birch-heron of prod-md"#;
    let world =
        (steady().set("DevMachineTemplate/prod-md-1", "spec.template.spec.voucher", "maple-otter"))
            .set("DevMachineTemplate/prod-md-1", "spec.template.spec.zone", "birch-heron")
            .set("DevMachineTemplate/prod-md-1", "spec.template.spec.team", "prod-md")
            .unset(WORKER[0], "status.nodeRef")
            .condition(WORKER[0], "Ready=False/Failed", message, 60)
            .condition(WORKER[0], "InfrastructureReady=False/Failed", message, 60);
    for command in ["rollout -o json", "snapshot"] {
        let printed = world.text(command);
        assert!(!printed.contains("maple-otter"), "{printed}");
        assert_says(&printed, &[r#"\"***\" has expired in zone birch-heron of prod-md"#]);
    }
    assert_says(&world.text("rollout -o json --show-secrets"), &["maple-otter"]);
}

#[test]
fn a_masked_change_gives_its_lines_and_the_harmless_words_that_differ() {
    let spec = |version: &str, token: &str| {
        json!({
            "script": format!("set -e\nget a.example/v{version}/c.tgz\ncd /\njoin {token}\n"),
            "image": {"url": format!("https://a.example/{token}/u-{version}.qcow2?{token}")},
        })
    };
    let world = rotation(spec("1.7.20", "maple"), spec("1.7.22", "birch"));
    let report = world.report();
    let excerpts = Vec::from_iter(report.changes(CP[0])[1..].iter().map(|it| &it["excerpts"]));
    let image = json!(["a.example/…/u-1.7.20.qcow2 → a.example/…/u-1.7.22.qcow2"]);
    assert_eq!(excerpts, [&image, &json!(["line 2: 1.7.20 → 1.7.22", "line 4 changed"])]);
    let printed = world.text("rollout");
    assert_says(&printed, &["2 lines differ", "line 2: 1.7.20 → 1.7.22"]);
    assert!(!printed.contains("maple") && !printed.contains("birch"), "{printed}");
}
