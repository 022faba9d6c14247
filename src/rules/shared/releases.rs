//! Makes one verdict from those of several releases, where the installed release is known only as a
//! range.

use crate::analysis::{Doubt, Judgement, Verdict, VerdictNote};
use crate::schema::release::{Release, Releases};

/// Judges under every set of rules in `releases`, and keeps what they agree on.
pub fn judge_across(releases: Releases, judge: impl Fn(Release) -> Judgement) -> Judgement {
    let mut trials: Vec<Judgement> = releases.rule_sets().into_iter().map(judge).collect();
    if trials.windows(2).all(|pair| pair[0].verdict() == pair[1].verdict()) {
        let newest = trials.pop().unwrap_or_default();
        return with_shared_reasons(newest, &trials, releases);
    }
    if let Some(unknown) = trials.iter().find(|trial| trial.verdict() == Verdict::Unknown) {
        return unknown.clone();
    }
    let first_change =
        trials.iter().flat_map(|trial| &trial.reasons).flat_map(|reason| &reason.changes).next();
    Judgement::unknown(Doubt::ReleasesDisagree {
        releases,
        about: first_change.map(|change| change.path().clone()),
    })
}

/// Keeps the reasons that every release finds, and moves the others into a note.
fn with_shared_reasons(newest: Judgement, older: &[Judgement], releases: Releases) -> Judgement {
    let mut shared = Vec::new();
    let mut other_codes = Vec::new();
    for reason in &newest.reasons {
        if older.iter().all(|trial| trial.reason(reason.code()).is_some()) {
            shared.push(reason.clone());
        } else {
            other_codes.push(reason.code());
        }
    }
    if shared.is_empty() || other_codes.is_empty() {
        return newest;
    }
    let note = VerdictNote::SomeReleasesAlsoFind(releases, other_codes);
    Judgement { reasons: shared, note: Some(note), ..newest }
}
