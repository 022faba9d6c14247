//! The three things that can become of a manifest: it is judged, harmless or not predicted. Only
//! [`ProposalBuilder`] writes the proposal of `plan -f`, and it takes nothing but a
//! [`Disposition`], so no manifest can pass in silence.

use std::collections::BTreeSet;

use super::writes::Proposal;
use crate::analysis::{Code, Finding, Subject};
use crate::apiserver::ObjectWrite;
use crate::store::Object;

/// What becomes of one object or, with other type arguments, of one field.
#[must_use]
pub enum Disposition<Known = ObjectWrite, Unknown = Finding> {
    /// The API server and the rules decide what the difference does.
    Judged(Known),
    /// The difference is known to leave every Machine in scope alone.
    Harmless(Harmless),
    /// The effect cannot be worked out, and the report says so.
    NotPredicted(Unknown),
}

/// Why a difference is harmless.
pub enum Harmless {
    /// Applying the manifest stores what is stored already.
    Unchanged,
    /// The object is of a kind that cannot affect a Machine, and nothing that can refers to it.
    OtherKind,
    /// The object belongs to a Cluster that the user did not ask about.
    OutOfScope,
    /// The changed values were put into the manifests, and are judged there.
    Substituted,
    /// The applier skips or keeps the object, as the finding says.
    LeftAlone(Box<Finding>),
}

pub struct ProposalBuilder {
    proposal: Proposal,
    assumptions: BTreeSet<String>,
}

impl Disposition {
    pub fn not_predicted(object: &Object, predicate: &str) -> Self {
        Self::NotPredicted(finding(Code::NotPredicted, object, predicate))
    }

    pub fn left_alone(object: &Object, predicate: &str) -> Self {
        Self::Harmless(Harmless::LeftAlone(finding(Code::NotApplied, object, predicate).into()))
    }
}

impl ProposalBuilder {
    pub fn new(proposal: Proposal) -> Self {
        Self { proposal, assumptions: BTreeSet::new() }
    }

    pub fn record(&mut self, disposition: Disposition) {
        let proposal = &mut self.proposal;
        match disposition {
            Disposition::Judged(write) => proposal.writes.push(write),
            Disposition::NotPredicted(finding) => proposal.findings.push(finding),
            Disposition::Harmless(Harmless::Unchanged | Harmless::Substituted) => {}
            Disposition::Harmless(Harmless::OtherKind) => proposal.unjudged.harmless_objects += 1,
            Disposition::Harmless(Harmless::OutOfScope) => proposal.skipped_objects += 1,
            Disposition::Harmless(Harmless::LeftAlone(finding)) => proposal.findings.push(*finding),
        }
    }

    pub fn record_not_predicted(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for finding in findings {
            self.record(Disposition::NotPredicted(finding));
        }
    }

    /// Records a manifest whose name is not known, so that it may be for any object of its kind.
    pub fn record_unnamed(&mut self, object: &Object) {
        let predicate = "is not predicted: its name is encrypted or not yet expanded";
        self.record(Disposition::not_predicted(object, predicate));
        self.proposal.unnamed.push(object.clone());
    }

    pub fn assume(&mut self, assumption: String) {
        self.assumptions.insert(assumption);
    }

    pub fn writes(&self) -> &[ObjectWrite] {
        &self.proposal.writes
    }

    /// Whether the applier would have anything to do.
    pub fn has_changes(&self) -> bool {
        !self.proposal.writes.is_empty() || self.proposal.unjudged.harmless_objects > 0
    }

    pub fn finish(self) -> Proposal {
        Proposal { assumptions: self.assumptions.into_iter().collect(), ..self.proposal }
    }
}

/// Makes a finding whose message starts with the object's name, and goes on with `predicate`.
pub fn finding(code: Code, object: &Object, predicate: &str) -> Finding {
    Finding::new(code, Subject::Fleet, format!("{} {predicate}.", title(object)))
        .about(&object.reference())
        .keyed((&object.namespace, predicate))
}

/// Returns `Kind namespace/name`, without the namespace where the manifest has none.
pub fn title(object: &Object) -> String {
    match object.namespace.as_str() {
        "" => object.reference().to_string(),
        namespace => format!("{} {namespace}/{}", object.kind.kind, object.name),
    }
}
