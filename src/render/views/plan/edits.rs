//! Lists a plan's edits under their effects, and says which of them are harmless.

use crate::render::page::{Block, CommentPriority, Tone};
use crate::render::views::changes;
use crate::render::views::counting::group_by;
use crate::render::views::options::ViewOptions;
use crate::report::{Edit, Effect, Group};

/// Cluster API's own labels and annotations steer its controllers, as `paused` does.
const CLUSTER_API_DOMAIN: &str = "cluster.x-k8s.io/";

/// Lists the edits, the worst effect first. `group` is the group under whose title they stand.
pub fn list(edits: &[Edit], group: Option<&Group>, options: ViewOptions) -> Vec<Block> {
    let mut edits = Vec::from_iter(edits);
    edits.retain(|edit| is_listed(edit, options));
    edits.sort_by_key(|edit| rank(edit.effect));
    let mut blocks = Vec::new();
    for same in group_by(edits, |edit| (edit.effect, &edit.object)) {
        let priority = if is_harmless(same[0]) {
            CommentPriority::HarmlessEdit
        } else {
            CommentPriority::Detail
        };
        blocks.extend(options.prioritized(priority, under_one_heading(&same, group, options)));
    }
    blocks
}

/// Prints edits that are all of one object and have the same effect.
fn under_one_heading(edits: &[&Edit], group: Option<&Group>, options: ViewOptions) -> Vec<Block> {
    let first = edits[0];
    let file = match &first.file {
        Some(file) => format!(" ({file})"),
        None => String::new(),
    };
    // The deletion of a whole object is recorded as an edit of its name.
    if first.effect == Effect::Delete && first.change.path == "metadata.name" {
        return vec![Block::plain(describe_deletion(first) + &file)];
    }
    let place = match group {
        Some(group) if group.object() == first.object => String::new(),
        _ => format!(", in {}", first.object),
    };
    let heading = format!("{}{place}{file}:", describe_effect(first.effect, group));
    let fields = changes::fields(edits.iter().map(|edit| &edit.change), options);
    vec![Block::Line(tone(first.effect), heading), fields]
}

pub fn describe_deletion(edit: &Edit) -> String {
    match &edit.change.note {
        Some(note) => note.clone(),
        None => format!("{} is no longer in the manifests", edit.object),
    }
}

fn describe_effect(effect: Effect, group: Option<&Group>) -> &'static str {
    match effect {
        Effect::Delete => "Would delete Machines",
        Effect::Refused => "Would be refused",
        Effect::Replace if group.is_some_and(is_upgraded_by_provider) => {
            "Its provider would upgrade it"
        }
        Effect::Replace => "Would replace Machines",
        Effect::NotPredicted => "The effect is not predicted",
        Effect::Scale => "Would add or remove Machines",
        Effect::InPlace => "Would be applied in place",
        Effect::FutureOnly => "Would apply only to future Machines",
    }
}

fn is_upgraded_by_provider(group: &Group) -> bool {
    group.plan.as_ref().is_some_and(|outcome| outcome.is_replaced && outcome.machines.is_none())
}

/// The worst effect has the lowest rank.
pub fn rank(effect: Effect) -> usize {
    match effect {
        Effect::Delete => 0,
        Effect::Refused => 1,
        Effect::Replace => 2,
        Effect::NotPredicted => 3,
        Effect::Scale => 4,
        Effect::InPlace => 5,
        Effect::FutureOnly => 6,
    }
}

fn tone(effect: Effect) -> Tone {
    match effect {
        Effect::Delete | Effect::Refused => Tone::Bad,
        Effect::Replace | Effect::NotPredicted => Tone::Warning,
        Effect::Scale | Effect::InPlace | Effect::FutureOnly => Tone::Plain,
    }
}

/// A comment does not list the harmless labels and annotations, but only counts them.
pub fn is_listed(edit: &Edit, options: ViewOptions) -> bool {
    if options.is_comment && is_harmless_label(edit) {
        return false;
    }
    !is_creation_without_replicas(edit)
}

/// The creation of a group is recorded as an edit of `spec.replicas`, even if the group has no such
/// field, as a hosted control plane does not. The group's title already says that it is new.
fn is_creation_without_replicas(edit: &Edit) -> bool {
    let change = &edit.change;
    edit.effect == Effect::Scale
        && change.path == "spec.replicas"
        && change.from.is_none()
        && change.to.is_none()
}

/// Whether the edit would replace and remove no Machine.
pub fn is_harmless(edit: &Edit) -> bool {
    matches!(edit.effect, Effect::InPlace | Effect::FutureOnly)
}

/// Whether the edit is of a label or an annotation that no controller of Cluster API acts on.
pub fn is_harmless_label(edit: &Edit) -> bool {
    is_harmless(edit) && label_key(edit).is_some_and(|key| !key.contains(CLUSTER_API_DOMAIN))
}

/// Returns the key of the label or the annotation that the edit changes.
pub fn label_key(edit: &Edit) -> Option<&str> {
    for map in ["metadata.labels[", "metadata.annotations["] {
        if let Some((_, key)) = edit.change.path.split_once(map) {
            return key.strip_suffix(']');
        }
    }
    None
}
