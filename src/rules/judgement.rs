//! A verdict in the making, and how those of several releases become one.

use std::sync::Arc;

use super::gaps;
use crate::report::{Cause, Reason, Verdict};
use crate::schema::release::{Release, Releases};
use crate::store::{Gap, GapCause};
use crate::words;

#[derive(Clone, Debug, Default)]
pub struct Judgement {
    pub reasons: Vec<Arc<Reason>>,
    /// What left a check open.
    pub doubt: Option<Doubt>,
    /// What could not be read for those checks.
    pub gaps: Vec<Gap>,
    /// Checks that the controller itself skips, each as the end of a sentence about the Machine.
    pub assumed: Vec<&'static str>,
    pub note: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Doubt {
    pub cause: Cause,
    pub why: String,
}

impl Judgement {
    pub fn unknown(cause: Cause, why: impl Into<String>) -> Self {
        Self { doubt: Some(Doubt { cause, why: why.into() }), ..Self::default() }
    }

    pub fn unseen(gap: &Gap) -> Self {
        let mut judgement = Self::default();
        judgement.leave_open(gap);
        judgement
    }

    pub fn noted(note: &str) -> Self {
        Self { note: Some(note.to_owned()), ..Self::default() }
    }

    pub fn leave_open(&mut self, gap: &Gap) {
        let cause = if gap.cause == GapCause::NotExported { Cause::NotExported } else { Cause::Unreadable };
        self.doubt.get_or_insert_with(|| Doubt { cause, why: gaps::describe(gap) });
        self.gaps.push(gap.clone());
    }

    pub fn verdict(&self) -> Verdict {
        match (self.reasons.is_empty(), &self.doubt) {
            (false, _) => Verdict::Outdated,
            (true, Some(_)) => Verdict::Unknown,
            (true, None) => Verdict::UpToDate,
        }
    }

    /// Judges under every set of rules in `releases`, and keeps what they agree on.
    pub fn across(releases: Releases, judge: impl Fn(Release) -> Self) -> Self {
        let mut trials: Vec<(Release, Self)> = releases.rule_sets().into_iter().map(|it| (it, judge(it))).collect();
        let Some((_, mut agreed)) = trials.pop() else { return Self::default() };
        let verdict = agreed.verdict();
        if trials.iter().all(|(_, trial)| trial.verdict() == verdict) {
            let is_certain = |reason: &Arc<Reason>| {
                trials.iter().all(|(_, trial)| trial.reasons.iter().any(|other| other.code == reason.code))
            };
            let (certain, possible): (Vec<_>, Vec<_>) = agreed.reasons.iter().cloned().partition(is_certain);
            if !certain.is_empty() && !possible.is_empty() {
                let codes = words::list(possible.iter().map(|reason| words::code(reason.code)));
                agreed.reasons = certain;
                agreed.note = Some(format!("some of the releases {releases} also find: {codes}"));
            }
            return agreed;
        }
        if let Some(open) =
            trials.iter().map(|(_, trial)| trial).chain([&agreed]).find(|it| it.verdict() == Verdict::Unknown)
        {
            return open.clone();
        }
        let reasons = trials.iter().map(|(_, trial)| trial).chain([&agreed]).flat_map(|trial| &trial.reasons);
        let first_change = reasons.flat_map(|reason| &reason.changes).next();
        let at = first_change.map(|change| format!(" about {}", change.path)).unwrap_or_default();
        Self::unknown(
            Cause::ReleaseRange,
            format!("the releases {releases} disagree{at}: name yours with --capi-version"),
        )
    }
}
