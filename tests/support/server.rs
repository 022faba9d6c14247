//! A real kube-apiserver on loopback. Objects go straight into etcd, so they keep their times and
//! their status.

use super::run::{Run, eventually, text};
use super::world::{World, take};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command};
use tempfile::TempDir;

/// Each token is its user's name. `admin` and `audited` may do anything, and the others what a test
/// grants them.
const TOKENS: &str = "admin,admin,1,\"system:masters\"\naudited,audited,2,\"system:masters\"\nreader,reader,3\nnobody,nobody,4\n";
const AUDIT_POLICY: &str = r#"{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [
    {"level": "Metadata", "users": ["audited", "reader"], "omitStages": ["ResponseStarted", "ResponseComplete"]}]}"#;
const ALWAYS_SERVED: [(&str, &str); 10] = [
    ("cluster.x-k8s.io", "Cluster"),
    ("cluster.x-k8s.io", "ClusterClass"),
    ("cluster.x-k8s.io", "Machine"),
    ("cluster.x-k8s.io", "MachineSet"),
    ("cluster.x-k8s.io", "MachineDeployment"),
    ("cluster.x-k8s.io", "MachinePool"),
    ("cluster.x-k8s.io", "MachineHealthCheck"),
    ("controlplane.cluster.x-k8s.io", "KubeadmControlPlane"),
    ("bootstrap.cluster.x-k8s.io", "KubeadmConfig"),
    ("bootstrap.cluster.x-k8s.io", "KubeadmConfigTemplate"),
];

pub struct Server {
    api_server: Option<Process>,
    _etcd: Process,
    pub folder: TempDir,
    pub port: u16,
    etcd_url: String,
    /// Each kind's API version and plural.
    pub served: BTreeSet<(String, String)>,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// Nothing listens on it.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

pub fn http() -> ureq::Agent {
    #[expect(
        deprecated,
        reason = "a second provider would also be compiled into the binary under test"
    )]
    let ring = rustls::crypto::ring::default_provider().into();
    let tls = ureq::tls::TlsConfig::builder()
        .unversioned_rustls_crypto_provider(ring)
        .disable_verification(true)
        .build();
    ureq::Agent::config_builder().proxy(None).tls_config(tls).build().into()
}

pub fn plural(kind: &str) -> String {
    kind.to_lowercase() + if kind.ends_with('s') { "es" } else { "s" }
}

fn spawn(folder: &TempDir, program: &str, flags: &str) -> Process {
    let log = File::create(folder.path().join(format!("{program}.log"))).unwrap();
    let mut command = Command::new(program);
    command
        .args(flags.split_whitespace())
        .current_dir(folder)
        .stdout(log.try_clone().unwrap())
        .stderr(log);
    Process(
        command.spawn().unwrap_or_else(|error| panic!("{program}: {error}; tests/run installs it")),
    )
}

pub fn openssl(folder: &TempDir, words: &str) {
    let mut run = Run::program("openssl", words);
    run.command.current_dir(folder);
    run.finish().success();
}

fn key(object: &Value) -> String {
    let (group, metadata) =
        (text(&object["apiVersion"]).split('/').next().unwrap(), &object["metadata"]);
    format!(
        "/registry/{group}/{}/{}/{}",
        plural(text(&object["kind"])),
        text(&metadata["namespace"]),
        text(&metadata["name"])
    )
}

impl Server {
    pub fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        super::write(&folder, "tokens.csv", TOKENS);
        super::write(&folder, "audit.json", AUDIT_POLICY);
        openssl(
            &folder,
            "req -x509 -newkey rsa:2048 -nodes -keyout sa.key -out clients.crt -subj /CN=clients",
        );
        let [etcd_url, peer] = [(); 2].map(|()| format!("http://127.0.0.1:{}", free_port()));
        let flags = format!(
            "--data-dir=etcd --quota-backend-bytes=8000000000 --listen-client-urls={etcd_url} --advertise-client-urls={etcd_url}
             --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
        );
        let _etcd = spawn(&folder, "etcd", &flags);
        let mut server = Self {
            api_server: None,
            _etcd,
            folder,
            port: free_port(),
            etcd_url,
            served: BTreeSet::new(),
        };
        server.start();
        super::write(&server.folder, "kubeconfig", server.config().to_string());
        server
    }

    pub fn with(world: &World) -> Self {
        let mut server = Self::empty();
        server.store(&world.items);
        server.serve_kinds_of(world);
        server
    }

    pub fn stop(&mut self) {
        self.api_server = None;
    }

    pub fn start(&mut self) {
        let flags = format!(
            "--etcd-servers={} --cert-dir=certs --bind-address=127.0.0.1 --advertise-address=127.0.0.1
             --endpoint-reconciler-type=none --secure-port={} --token-auth-file=tokens.csv --authorization-mode=RBAC
             --service-account-key-file=sa.key --service-account-signing-key-file=sa.key
             --service-account-issuer=https://localhost --service-cluster-ip-range=10.0.0.0/24
             --client-ca-file=clients.crt --audit-policy-file=audit.json --audit-log-path=audit.log",
            self.etcd_url, self.port,
        );
        self.api_server = Some(spawn(&self.folder, "kube-apiserver", &flags));
        self.wait_for("/readyz");
    }

    pub fn url(&self) -> String {
        format!("https://127.0.0.1:{}", self.port)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A kubeconfig with a context for each user.
    pub fn config(&self) -> Value {
        let users = ["admin", "audited", "reader", "nobody"];
        json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "admin",
            "clusters": [{"name": "test", "cluster": {"server": self.url(), "certificate-authority": self.path("certs/apiserver.crt")}}],
            "users": users.map(|user| json!({"name": user, "user": {"token": user}})),
            "contexts": users.map(|user| json!({"name": user, "context": {"cluster": "test", "user": user}})),
        })
    }

    fn wait_for(&self, path: &str) {
        eventually(path, || {
            http().get(self.url() + path).header("Authorization", "Bearer admin").call().ok()
        });
    }

    fn transact(&self, operations: &[Value]) {
        for batch in operations.chunks(50) {
            http()
                .post(format!("{}/v3/kv/txn", self.etcd_url))
                .send(json!({"success": batch}).to_string())
                .unwrap();
        }
    }

    pub fn store(&self, objects: &[Value]) {
        let mut entries = BTreeMap::new();
        for mut object in objects.iter().cloned() {
            take(&mut object, "metadata.resourceVersion");
            let namespace = text(&object["metadata"]["namespace"]);
            entries.insert(
                format!("/registry/namespaces/{namespace}"),
                json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}),
            );
            entries.insert(key(&object), object);
        }
        let put = |(key, object): (String, Value)| json!({"requestPut": {"key": BASE64_STANDARD.encode(key), "value": BASE64_STANDARD.encode(object.to_string())}});
        self.transact(&entries.into_iter().map(put).collect::<Vec<_>>());
    }

    /// Goes from one stage of a recording to another.
    pub fn advance(&self, from: &World, to: &World) {
        self.store(&to.items);
        let kept: BTreeSet<String> = to.items.iter().map(key).collect();
        let gone = from.items.iter().map(key).filter(|key| !kept.contains(key));
        self.transact(
            &gone
                .map(|key| json!({"requestDeleteRange": {"key": BASE64_STANDARD.encode(key)}}))
                .collect::<Vec<_>>(),
        );
    }

    pub fn serve_kinds_of(&mut self, world: &World) {
        let version = text(&world.get("Cluster/*")["apiVersion"]).replace("cluster.x-k8s.io/", "");
        let own =
            world.items.iter().map(|it| (text(&it["apiVersion"]).to_owned(), text(&it["kind"])));
        let kinds: BTreeSet<_> = own
            .chain(ALWAYS_SERVED.map(|(group, kind)| (format!("{group}/{version}"), kind)))
            .collect();
        for (api_version, kind) in kinds {
            self.define(
                &api_version,
                kind,
                json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true}),
            );
        }
        // A selector that matches nothing is answered only once the server has loaded the whole
        // kind.
        self.served.iter().for_each(|(api_version, plural)| {
            self.wait_for(&format!("/apis/{api_version}/{plural}?labelSelector=none"))
        });
    }

    /// Removes a kind, as an installation without it would have it.
    pub fn undefine(&self, resource: &str) {
        self.kubectl(&format!("delete crd {resource}")).finish().success();
        eventually(resource, || {
            (!self.kubectl("api-resources -o name").finish().stdout.contains(resource))
                .then_some(())
        });
    }

    /// Does nothing for a kind that is served already.
    pub fn define(&mut self, api_version: &str, kind: &str, schema: Value) {
        let (group, version) = api_version.split_once('/').unwrap();
        let crd = json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{}.{group}", plural(kind)), "labels": {format!("cluster.x-k8s.io/{version}"): version}},
            "spec": {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural(kind)}, "versions": [
                {"name": version, "served": true, "storage": true, "subresources": {"status": {}}, "schema": {"openAPIV3Schema": schema}},
            ]},
        });
        if self.served.insert((api_version.to_owned(), plural(kind))) {
            let request =
                http().post(self.url() + "/apis/apiextensions.k8s.io/v1/customresourcedefinitions");
            request
                .header("Authorization", "Bearer admin")
                .content_type("application/json")
                .send(crd.to_string())
                .unwrap();
        }
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>, words: &str) -> Run {
        Run::program(program, words)
            .env("KUBECONFIG", self.path("kubeconfig"))
            .env("HOME", self.folder.path())
    }

    pub fn tool(&self, words: &str) -> Run {
        self.program(super::run::BINARY, words)
    }

    pub fn kubectl(&self, words: &str) -> Run {
        self.program("kubectl", words)
    }

    /// The requests that `audited` and `reader` sent while `work` ran, from the server's audit log.
    pub fn audit(&self, work: impl FnOnce()) -> Vec<Value> {
        let log = || std::fs::read_to_string(self.path("audit.log")).unwrap_or_default();
        let before = log().len();
        work();
        log()[before..].lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
