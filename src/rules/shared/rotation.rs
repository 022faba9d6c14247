//! A Machine that was made from another template. Controllers compare only the names; the fields
//! are for the reader.

use serde_json::Value;

use crate::analysis::{Change, Only, Reason, ReasonCode, TemplateContent, Trigger};
use crate::model::{KubeadmConfig, ProviderObject};
use crate::rules::context::Context;
use crate::schema::kubeadm;
use crate::schema::references::Reference;
use crate::schema::secrets::Sensitivity;
use crate::store::{Gap, Lookup};
use crate::tree::path::Path;
use crate::tree::{diff, json};

/// `field` holds the reference.
pub fn reason(cx: Context, code: ReasonCode, field: &str, [old, new]: [&Reference; 2]) -> Reason {
    let (content, in_content) = compare_content(cx, old, new);
    let is_renamed = matches!(content, TemplateContent::Same) && old.kind == new.kind;
    let parts = [
        ("apiGroup", &*old.kind.group, &*new.kind.group),
        ("kind", &old.kind.kind, &new.kind.kind),
        ("name", &old.name, &new.name),
    ];
    let in_reference =
        parts.into_iter().filter(|(_, from, to)| from != to).map(|(part, from, to)| Change {
            only: is_renamed.then_some(Only::Name),
            ..Change::plain(&format!("{field}.{part}"), Some(from), Some(to))
        });
    Reason {
        changes: in_reference.chain(in_content).collect(),
        trigger: Trigger::Rotation { code, from: old.clone(), to: new.clone(), content },
    }
}

fn compare_content(
    cx: Context,
    old: &Reference,
    new: &Reference,
) -> (TemplateContent, Vec<Change>) {
    let sensitivity =
        if old.kind == new.kind { Sensitivity::of(&new.kind) } else { Sensitivity::Foreign };
    let old = cx.cluster.provider_object_as_last_seen(old).and_then(|it| spec(cx, &it));
    let new = cx.cluster.provider_object(new).and_then(|it| spec(cx, &it));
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
    (
        content,
        differences.into_iter().map(|difference| Change::new(difference, sensitivity)).collect(),
    )
}

fn spec(cx: Context, template: &ProviderObject) -> Result<Value, Gap> {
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
