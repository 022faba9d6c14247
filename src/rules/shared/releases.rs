//! One verdict from those of several releases.

use std::sync::Arc;

use crate::analysis::{Doubt, Judgement, Note, Reason, Verdict};
use crate::schema::release::{Release, Releases};

/// Judges under every set of rules in `releases`, and keeps what they agree on.
pub fn judge_across(releases: Releases, judge: impl Fn(Release) -> Judgement) -> Judgement {
    let mut trials: Vec<Judgement> = releases.rule_sets().into_iter().map(judge).collect();
    if trials.windows(2).all(|pair| pair[0].verdict() == pair[1].verdict()) {
        let newest = trials.pop().unwrap_or_default();
        return with_shared_reasons(newest, &trials, releases);
    }
    if let Some(open) = trials.iter().find(|trial| trial.verdict() == Verdict::Unknown) {
        return open.clone();
    }
    let first_change =
        trials.iter().flat_map(|trial| &trial.reasons).flat_map(|reason| &reason.changes).next();
    Judgement::unknown(Doubt::ReleasesDisagree {
        releases,
        about: first_change.map(|change| change.path().clone()),
    })
}

fn with_shared_reasons(newest: Judgement, older: &[Judgement], releases: Releases) -> Judgement {
    let is_shared =
        |reason: &Arc<Reason>| older.iter().all(|trial| trial.reason(reason.code()).is_some());
    let (shared, others): (Vec<_>, Vec<_>) = newest.reasons.iter().cloned().partition(is_shared);
    if shared.is_empty() || others.is_empty() {
        return newest;
    }
    let note =
        Note::SomeReleasesAlsoFind(releases, others.iter().map(|reason| reason.code()).collect());
    Judgement { reasons: shared, note: Some(note), ..newest }
}
