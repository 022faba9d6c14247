//! Builds the reason for a Machine that was made from another template. Controllers compare only
//! the references. The templates' fields are compared to show the operator what changed.

use serde_json::Value;

use crate::analysis::{Change, CosmeticChange, Reason, ReasonCode, TemplateContent, Trigger};
use crate::model::{KubeadmConfig, ProviderObject};
use crate::rules::context::Context;
use crate::schema::kubeadm;
use crate::schema::references::Reference;
use crate::schema::secrets::Sensitivity;
use crate::store::{Gap, Lookup};
use crate::tree::path::Path;
use crate::tree::{diff, json};

/// `field` is the path of the reference, such as `infrastructureRef`.
pub fn reason(cx: Context, code: ReasonCode, field: &str, [old, new]: [&Reference; 2]) -> Reason {
    let (content, content_changes) = compare_content(cx, old, new);
    let mut changes = Vec::new();
    changes.extend(reference_change(field, "apiGroup", &old.kind.group, &new.kind.group));
    changes.extend(reference_change(field, "kind", &old.kind.kind, &new.kind.kind));
    changes.extend(reference_change(field, "name", &old.name, &new.name));
    if matches!(content, TemplateContent::Same) && old.kind == new.kind {
        for change in &mut changes {
            change.cosmetic = Some(CosmeticChange::Name);
        }
    }
    changes.extend(content_changes);
    let trigger = Trigger::Rotation { code, from: old.clone(), to: new.clone(), content };
    Reason { changes, trigger }
}

fn reference_change(field: &str, part: &str, from: &str, to: &str) -> Option<Change> {
    if from == to {
        return None;
    }
    Some(Change::of_text(&format!("{field}.{part}"), Some(from), Some(to)))
}

fn compare_content(
    cx: Context,
    old: &Reference,
    new: &Reference,
) -> (TemplateContent, Vec<Change>) {
    let sensitivity =
        if old.kind == new.kind { Sensitivity::of(&new.kind) } else { Sensitivity::OtherProvider };
    let old = cx
        .cluster
        .provider_object_as_last_seen(old)
        .and_then(|template| comparable_spec(cx, &template));
    let new = cx.cluster.provider_object(new).and_then(|template| comparable_spec(cx, &template));
    let differences = match (old, new) {
        (Lookup::Found(old), Lookup::Found(new)) => {
            diff::diff_at(Path::dotted("spec"), Some(&old), Some(&new))
        }
        (_, Lookup::Missing) => return (TemplateContent::NewIsMissing, Vec::new()),
        (Lookup::Missing, _) => return (TemplateContent::OldIsGone, Vec::new()),
        (Lookup::Unknown(gap), _) | (_, Lookup::Unknown(gap)) => {
            return (TemplateContent::Unseen(gap), Vec::new());
        }
    };
    let content =
        if differences.is_empty() { TemplateContent::Same } else { TemplateContent::Different };
    let changes = differences.into_iter().map(|difference| Change::new(difference, sensitivity));
    (content, changes.collect())
}

/// A bootstrap config is put into one form, so that neither defaults nor API versions show as
/// changes.
fn comparable_spec(cx: Context, template: &ProviderObject) -> Result<Value, Gap> {
    let mut spec = template.spec()?;
    if let Some(config) = template.known_config() {
        json::set(&mut spec, "template.spec", config?);
    }
    if template.object.kind.is_kubeadm() {
        let mut config =
            KubeadmConfig::of_provider_object(template)?.canonical(cx.core_release())?;
        kubeadm::fill_defaults(&mut config, cx.core_release().api());
        json::set(&mut spec, "template.spec", config);
    }
    Ok(spec)
}
