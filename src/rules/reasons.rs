//! Reasons that control planes and workers share, and the managers behind them.

use std::sync::Arc;

use super::Context;
use super::gaps::Gaps;
use crate::model::managers::{self, Entry};
use crate::model::{KubeadmConfig, Owner};
use crate::report::{Change, Only, Reason, ReasonCode, Writer};
use crate::schema::kubeadm;
use crate::schema::references::Reference;
use crate::schema::secrets::Sensitivity;
use crate::store::{Gap, Lookup};
use crate::tree::diff::{self, Difference};
use crate::tree::json;
use crate::tree::path::Path;

/// The reason for a rotation, with the fields in which the templates differ. `field` holds the reference.
pub fn rotation(cx: Context, code: ReasonCode, field: &str, [old, new]: [&Reference; 2], gaps: &mut Gaps) -> Reason {
    let mut changes = Vec::new();
    for (part, from, to) in [
        ("apiGroup", &*old.kind.group, &*new.kind.group),
        ("kind", &old.kind.kind, &new.kind.kind),
        ("name", &old.name, &new.name),
    ] {
        changes.extend((from != to).then(|| Change::plain(&format!("{field}.{part}"), Some(from), Some(to))));
    }
    let remark = match differences(cx, old, new) {
        Lookup::Found(differences) if differences.is_empty() => {
            changes.iter_mut().filter(|_| old.kind == new.kind).for_each(|change| change.only = Some(Only::Name));
            "; their content is the same"
        }
        Lookup::Found(differences) => {
            let sensitivity = if old.kind == new.kind { Sensitivity::of(&new.kind) } else { Sensitivity::Foreign };
            changes.extend(differences.into_iter().map(|it| Change::new(it, sensitivity, cx.options.secrets)));
            ""
        }
        Lookup::Missing if cx.cluster.provider_object(new).is_missing() => "; the new one does not exist",
        Lookup::Missing => "; the old one is gone, so their fields cannot be compared",
        Lookup::Unknown(gap) => {
            gaps.wanted(&gap);
            "; their fields could not be read"
        }
    };
    Reason { code, message: format!("made from {old}, and {} is asked for{remark}", new.name), changes }
}

fn differences(cx: Context, old: &Reference, new: &Reference) -> Lookup<Vec<Difference>> {
    let content = |reference: &Reference| {
        cx.cluster.provider_object(reference).and_then(|part| -> Result<_, Gap> {
            let mut spec = part.spec()?;
            if reference.kind.is_kubeadm() {
                let release = cx.core_release();
                let mut config = KubeadmConfig::of_provider_object(&part)?.canonical(release)?;
                kubeadm::fill_defaults(&mut config, release.api());
                json::set(&mut spec, "template.spec", config);
            }
            Ok(spec)
        })
    };
    match (content(old), content(new)) {
        (Lookup::Found(old), Lookup::Found(new)) => {
            Lookup::Found(diff::diff_at(Path::dotted("spec"), Some(&old), Some(&new)))
        }
        (Lookup::Missing, _) | (_, Lookup::Missing) => Lookup::Missing,
        (Lookup::Unknown(gap), _) | (_, Lookup::Unknown(gap)) => Lookup::Unknown(gap),
    }
}

/// The managers of an owner's spec.
pub struct Attribution(Vec<Entry>);

impl Attribution {
    pub fn of(owner: &Owner) -> Self {
        Self(managers::entries(&owner.object).into_iter().filter(Entry::writes_spec).collect())
    }

    /// Names the manager behind each change. `places` are the fields of the owner that the paths may start below.
    pub fn sign(&self, mut reason: Reason, places: &[&str]) -> Arc<Reason> {
        // The paths inside a template are that object's, and not the owner's.
        for change in reason.changes.iter_mut().filter(|change| !change.steps.is_under("spec")) {
            let paths = places.iter().map(|place| Path([Path::dotted(place).0, change.steps.0.clone()].concat()));
            let claims =
                paths.flat_map(|path| self.0.iter().map(move |entry| (entry.owns(&path), entry.reach(&path), entry)));
            let best = claims
                .filter(|(_, reach, _)| *reach > 1)
                .max_by_key(|(owns, reach, entry)| (*owns, *reach, entry.time));
            change.manager = best.map(|(owns_field, _, entry)| Writer {
                name: entry.manager.clone(),
                last_wrote: entry.time,
                owns_field,
            });
        }
        Arc::new(reason)
    }

    /// When the spec was last written, as far as `managedFields` tell.
    pub fn last_edit(&self) -> Option<jiff::Timestamp> {
        self.0.iter().filter_map(|entry| entry.time).max()
    }
}

pub fn version_reason(has: Option<&str>, wanted: Option<&str>) -> Reason {
    let message = format!("made with {}, and {} is asked for", has.unwrap_or("no version"), wanted.unwrap_or("none"));
    Reason { code: ReasonCode::Version, message, changes: vec![Change::plain("version", has, wanted)] }
}
