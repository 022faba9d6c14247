//! A plan made before a real `helm upgrade`, against what the server holds after it.

use crate::support::changes::apply;
use crate::support::git_ops::*;
use crate::support::run::{Outcome, Report, assert_says, each, eventually, text};
use crate::support::server::Server;
use crate::support::world::*;
use crate::support::write;
use serde_json::{Value, json};
use std::collections::BTreeMap;

const KINDS: &str = "clusters,devclusters,kubeadmcontrolplanes,machinedeployments,machinehealthchecks,kubeadmconfigtemplates,devmachinetemplates";

struct Release {
    server: Server,
    helm: &'static str,
}

impl Release {
    /// The CRD of its machine templates has a default, which the chart never has.
    fn installed_with(helm: &'static str) -> Self {
        let open = |fields: Value| json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": fields});
        let machine = open(
            json!({"identity": {"type": "string", "default": "Secret"}, "disks": {"type": "array", "items": {"type": "string"}}}),
        );
        let mut server = Server::empty();
        let schema =
            open(json!({"spec": open(json!({"template": open(json!({"spec": machine}))}))}));
        server.define("infrastructure.cluster.x-k8s.io/v1beta2", "DevMachineTemplate", schema);
        server.store(&made_by_controllers().items);
        server.serve_kinds_of(&steady());
        eventually("discovery", || {
            (server.kubectl(&format!("get {KINDS}")).finish().code == 0).then_some(())
        });
        let release = Self { server, helm };
        release.write_chart(&repository());
        release.helm("install").success();
        release
    }

    fn write_chart(&self, manifests: &World) {
        write(
            &self.server.folder,
            "chart/Chart.yaml",
            "apiVersion: v2\nname: cluster\nversion: 1.0.0\n",
        );
        let escaped =
            manifests.clone().unset("*/*", "metadata.namespace").yaml().replace("{{", "{{ `{{` }}");
        write(&self.server.folder, "chart/templates/all.yaml", escaped);
    }

    fn helm(&self, verb: &str) -> Outcome {
        self.server
            .program(self.helm, &format!("{verb} prod -n steady"))
            .arg(self.server.path("chart"))
            .finish()
    }

    fn plan(&self, manifests: &World) -> Report {
        self.write_chart(manifests);
        self.server
            .tool("plan -f - -n steady --prune --show-secrets -o json")
            .input(self.helm("template").success())
            .finish()
            .report()
    }

    /// By `Kind steady/name`, the parts that a manifest sets.
    fn stored(&self) -> BTreeMap<String, Value> {
        let list =
            self.server.kubectl(&format!("get {KINDS} -n steady -o json")).finish().report().0;
        let part = |it: &Value| {
            let metadata = json!({"labels": it["metadata"]["labels"], "annotations": it["metadata"]["annotations"]});
            (
                format!("{} steady/{}", text(&it["kind"]), text(&it["metadata"]["name"])),
                json!({"metadata": metadata, "spec": it["spec"]}),
            )
        };
        each(&list, "items").map(part).collect()
    }

    /// Gives the plan, once it has come true.
    fn upgrade_as_planned(&self, manifests: &World) -> Report {
        let (plan, mut expected) = (self.plan(manifests), self.stored());
        let edits = plan
            .groups()
            .chain(each(&plan.0, "clusters"))
            .chain([&plan.0["plan"]])
            .flat_map(|it| each(it, "edits"));
        for edit in
            edits.filter(|edit| edit["effect"] != "delete" && edit["effect"] != "not-predicted")
        {
            let title = format!(
                "{} steady/{}",
                text(&edit["object"]["kind"]),
                text(&edit["object"]["name"])
            );
            apply(expected.get_mut(&title).unwrap(), text(&edit["path"]), edit);
        }
        each(&plan.0["plan"], "deletedObjects")
            .for_each(|title| drop(expected.remove(text(title)).unwrap()));
        self.helm("upgrade").success();
        assert_eq!(self.stored(), expected, "{} planned {:?}", self.helm, plan.edits());
        plan
    }

    fn verdicts(&self) -> Vec<String> {
        self.server.tool("rollout -n steady -o json").finish().report().verdicts()
    }

    fn upgrades_as_planned(&self) -> World {
        let unchanged = self.upgrade_as_planned(&repository());
        assert_eq!(
            (unchanged.edits(), &unchanged.0["plan"]["clustersChanged"]),
            (vec![], &json!(0))
        );

        let changed = repository().set(MD, "spec.template.spec.version", "v1.32.2");
        let plan = self.upgrade_as_planned(&changed);
        assert_eq!((plan.verdicts(), &plan.0["plan"]["replaced"]), (self.verdicts(), &json!(2)));

        let dropped = changed.unset(KCP, "spec.kubeadmConfigSpec.preKubeadmCommands");
        let plan = self.upgrade_as_planned(&dropped);
        assert_eq!((plan.verdicts(), &plan.0["plan"]["replaced"]), (self.verdicts(), &json!(3)));

        let removed = dropped.remove(MD).remove(BOOTSTRAP);
        let totals = self.upgrade_as_planned(&removed).0["plan"].take();
        assert_eq!((each(&totals, "deletedObjects").count(), &totals["deleted"]), (2, &json!(2)));
        removed
    }

    fn edit_version_by_hand(&self) {
        let patch = json!({"spec": {"version": "v1.32.4"}}).to_string();
        self.server
            .kubectl("patch kubeadmcontrolplane prod-cp -n steady --type merge -p")
            .arg(patch)
            .finish()
            .success();
    }
}

#[test]
fn helm_3_does_what_was_planned_and_leaves_an_edit_by_hand() {
    let release = Release::installed_with("helm3");
    let chart = release.upgrades_as_planned();
    release.edit_version_by_hand();
    assert_says(
        &release.upgrade_as_planned(&chart).edits().concat(),
        &["spec.version", "not-predicted"],
    );
}

#[test]
fn helm_4_does_what_was_planned_and_fails_on_a_conflict_or_a_key_without_a_value() {
    let release = Release::installed_with("helm4");
    let chart = release.upgrades_as_planned();

    release
        .plan(&chart.clone().set(INFRASTRUCTURE, "spec.template.spec.disks", Value::Null))
        .assert_finds("refused", &["has no value"]);
    assert_says(&release.helm("upgrade").stderr, &["disks", "null"]);

    release.edit_version_by_hand();
    release.plan(&chart).assert_finds("refused", &["kubectl-patch owns", "spec.version"]);
    assert_says(&release.helm("upgrade").stderr, &["conflict", "kubectl-patch"]);
}
