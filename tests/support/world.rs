//! A recorded set of objects, and edits that turn it into another state.

use super::run::{Outcome, Report, Run};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use std::path::Path;
use std::sync::LazyLock;

/// The objects of `fixtures/steady.json`, which is the `steady` recording. The control plane's
/// Machines are in the order of their age.
pub const CLUSTER: &str = "Cluster/prod";
pub const KCP: &str = "KubeadmControlPlane/prod-cp";
pub const CP: [&str; 3] =
    ["Machine/prod-cp-2f7qb", "Machine/prod-cp-q28xg", "Machine/prod-cp-qcgc8"];
pub const ALL_CP: &str = "Machine/prod-cp-*";
pub const MD: &str = "MachineDeployment/prod-md";
pub const SET: &str = "MachineSet/prod-md-4l62l";
pub const WORKER: [&str; 2] = ["Machine/prod-md-4l62l-rqpsz", "Machine/prod-md-4l62l-xmjrk"];
pub const NEW_SET: &str = "MachineSet/prod-md-newer";
pub const NEW_WORKER: &str = "Machine/prod-md-newer-rqpsz";
pub const ALL_WORKERS: &str = "Machine/prod-md-*";
pub const CHECK: &str = "MachineHealthCheck/prod-health";
pub const CLASS: &str = "ClusterClass/standard";
pub const API_FLAG: &str =
    "spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs.0.value";

#[derive(Clone, Debug)]
pub struct World {
    pub items: Vec<Value>,
    pub at: Timestamp,
}

/// A settled Cluster on v1.32.3 with three control plane Machines and two workers, 41 days after it
/// was made.
pub fn steady() -> World {
    static ITEMS: LazyLock<Vec<Value>> = LazyLock::new(|| {
        let mut list: Value =
            serde_json::from_str(include_str!("../fixtures/steady.json")).unwrap();
        serde_json::from_value(list["items"].take()).unwrap()
    });
    World { items: ITEMS.clone(), at: "2026-12-26T03:31:04Z".parse().unwrap() }.later(41 * 24 * 60)
}

pub fn recorded(case: &str, stage: &str) -> World {
    World::load(&super::project("tests/fixtures/recordings/v1.14.0").join(case), stage)
}

pub fn name(selector: &str) -> &str {
    selector.rsplit('/').next().unwrap()
}

/// `Kind/name`, where either may end in `*`.
fn selects(selector: &str, object: &Value) -> bool {
    let fits = |pattern: &str, text: &Value| {
        let text = text.as_str().unwrap_or_default();
        pattern.strip_suffix('*').map_or(pattern == text, |start| text.starts_with(start))
    };
    let (kind, name) = selector.split_once('/').unwrap();
    fits(kind, &object["kind"]) && fits(name, &object["metadata"]["name"])
}

/// The place at a dotted path, made if it is absent. A number is an index, and `+` appends.
pub fn place<'a>(value: &'a mut Value, path: &str) -> &'a mut Value {
    path.split('.').fold(value, |parent, step| match step.parse::<usize>() {
        Ok(index) => &mut parent[index],
        Err(_) if step == "+" => {
            *parent =
                parent.as_array().into_iter().flatten().cloned().chain([Value::Null]).collect();
            parent.as_array_mut().unwrap().last_mut().unwrap()
        }
        Err(_) => &mut parent[step],
    })
}

pub fn take(value: &mut Value, path: &str) -> Option<Value> {
    let (parent, last) = path
        .rsplit_once('.')
        .map_or((String::new(), path), |(it, last)| (format!("/{}", it.replace('.', "/")), last));
    value.pointer_mut(&parent)?.as_object_mut()?.remove(last)
}

impl World {
    pub fn load(folder: &Path, stage: &str) -> Self {
        let outcome: Value =
            serde_json::from_slice(&std::fs::read(folder.join("outcome.json")).unwrap()).unwrap();
        let items = serde_json::from_value(
            super::read_packed(&folder.join(format!("{stage}.json.gz")))["items"].take(),
        );
        Self {
            items: items.unwrap(),
            at: outcome["takenAt"][stage].as_str().unwrap().parse().unwrap(),
        }
    }

    pub fn later(self, minutes: i64) -> Self {
        Self { at: self.at + SignedDuration::from_mins(minutes), ..self }
    }

    pub fn ago(&self, minutes: i64) -> String {
        (self.at - SignedDuration::from_mins(minutes)).to_string()
    }

    pub fn all<'a>(&'a self, selector: &'a str) -> impl Iterator<Item = &'a Value> {
        self.items.iter().filter(move |object| selects(selector, object))
    }

    #[track_caller]
    pub fn get(&self, selector: &str) -> Value {
        self.all(selector).next().unwrap_or_else(|| panic!("no {selector}")).clone()
    }

    #[track_caller]
    pub fn edit(mut self, selector: &str, edit: impl FnMut(&mut Value)) -> Self {
        self.get(selector);
        self.items.iter_mut().filter(|object| selects(selector, object)).for_each(edit);
        self
    }

    #[track_caller]
    pub fn set(self, selector: &str, path: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        self.edit(selector, |object| *place(object, path) = value.clone())
    }

    pub fn set_time(self, selector: &str, path: &str, minutes_ago: i64) -> Self {
        let time = self.ago(minutes_ago);
        self.set(selector, path, time)
    }

    pub fn unset(self, selector: &str, path: &str) -> Self {
        self.edit(selector, |object| drop(take(object, path)))
    }

    pub fn annotate(self, selector: &str, key: &str, value: &str) -> Self {
        self.edit(selector, |object| object["metadata"]["annotations"][key] = value.into())
    }

    pub fn label(self, selector: &str, key: &str, value: &str) -> Self {
        self.edit(selector, |object| object["metadata"]["labels"][key] = value.into())
    }

    /// `state` is `Type=Status/Reason`.
    pub fn condition(self, selector: &str, state: &str, message: &str, minutes_ago: i64) -> Self {
        let ([kind, status, reason], time) = (
            state.split(['=', '/']).collect::<Vec<_>>().try_into().unwrap(),
            self.ago(minutes_ago),
        );
        self.without_condition(selector, kind).edit(selector, |object| {
            *place(object, "status.conditions.+") = json!({
                "type": kind, "status": status, "reason": reason, "message": message, "lastTransitionTime": time,
                "observedGeneration": object["metadata"]["generation"],
            });
        })
    }

    pub fn without_condition(self, selector: &str, kind: &str) -> Self {
        self.edit(selector, |object| {
            for list in ["/status/conditions", "/status/deprecated/v1beta1/conditions"] {
                object
                    .pointer_mut(list)
                    .and_then(Value::as_array_mut)
                    .into_iter()
                    .for_each(|it| it.retain(|it| it["type"] != kind));
            }
        })
    }

    #[track_caller]
    pub fn remove(mut self, selector: &str) -> Self {
        self.get(selector);
        self.items.retain(|object| !selects(selector, object));
        self
    }

    pub fn with(mut self, object: Value) -> Self {
        self.items.push(object);
        self
    }

    /// Copies the selected objects, with `new` wherever `old` stood in them.
    pub fn copy(mut self, selector: &str, old: &str, new: &str) -> Self {
        let copies: Vec<Value> = self.all(selector).map(|it| replaced(it, old, new)).collect();
        self.items.extend(copies);
        self
    }

    pub fn replace(self, old: &str, new: &str) -> Self {
        Self { items: self.items.iter().map(|it| replaced(it, old, new)).collect(), ..self }
    }

    /// The same Cluster in another namespace, under another name.
    pub fn moved(self, namespace: &str, name: &str) -> Self {
        let old = self.get("Cluster/*")["metadata"]["namespace"].to_string();
        let world = self
            .replace(&format!("\"namespace\":{old}"), &format!("\"namespace\":\"{namespace}\""));
        if name == "prod" { world } else { world.replace("prod", name) }
    }

    /// Both sets of objects, with one inventory.
    pub fn and(mut self, other: Self) -> Self {
        self.items.extend(other.items.into_iter().filter(|object| object["kind"] != "Provider"));
        self
    }

    /// What the owners of the selected objects would keep in Git.
    pub fn manifests(&self, selectors: &[&str]) -> Self {
        let manifest = |object: &Value| {
            let metadata = json!({"name": object["metadata"]["name"], "namespace": object["metadata"]["namespace"]});
            json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": metadata, "spec": object["spec"]})
        };
        Self {
            items: selectors.iter().flat_map(|selector| self.all(selector)).map(manifest).collect(),
            at: self.at,
        }
    }

    pub fn list(&self) -> Value {
        json!({"apiVersion": "v1", "items": self.items, "kind": "List"})
    }

    pub fn yaml(&self) -> String {
        self.items
            .iter()
            .map(|object| format!("---\n{}", serde_yaml::to_string(object).unwrap()))
            .collect()
    }

    /// Runs the tool on these objects. `words` are split at spaces.
    pub fn run(&self, words: &str) -> Outcome {
        self.prepare(words).finish()
    }

    fn prepare(&self, words: &str) -> Run {
        Run::new(&format!("{words} --from - --at {}", self.at)).input(self.list().to_string())
    }

    #[track_caller]
    pub fn text(&self, words: &str) -> String {
        self.run(words).success()
    }

    #[track_caller]
    pub fn ask(&self, words: &str) -> Report {
        self.run(&format!("{words} -o json")).report()
    }

    #[track_caller]
    pub fn report(&self) -> Report {
        self.ask("overview")
    }

    pub fn run_plan(&self, manifests: &Self, words: &str) -> Outcome {
        let folder = tempfile::tempdir().unwrap();
        super::write(&folder, "change.yaml", manifests.yaml());
        let mut run = self.prepare(&format!("plan -f change.yaml {words}"));
        run.command.current_dir(&folder);
        run.finish()
    }

    #[track_caller]
    pub fn plan(&self, manifests: &Self) -> Report {
        self.run_plan(manifests, "-o json").report()
    }
}

fn replaced(object: &Value, old: &str, new: &str) -> Value {
    serde_json::from_str(&object.to_string().replace(old, new)).unwrap()
}
