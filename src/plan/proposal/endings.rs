//! The three ways in which a difference can end. Only the [`Ledger`] writes the proposal of
//! `plan -f`, and it takes nothing but an [`Ending`], so no manifest can pass in silence.

use std::collections::BTreeSet;

use super::writes::Proposal;
use crate::analysis::{Code, Finding, Subject};
use crate::apiserver::ObjectWrite;
use crate::store::Object;

/// What becomes of one object or, with other type arguments, of one field.
#[must_use]
pub enum Ending<Known = ObjectWrite, Unknown = Finding> {
    /// The API server and the rules decide.
    Judged(Known),
    /// It is known to leave every Machine in scope alone.
    Harmless(Harmless),
    /// Nothing here can tell, and the report says so.
    NotPredicted(Unknown),
}

/// Why a difference is harmless.
pub enum Harmless {
    /// Applying it stores what is stored already.
    Unchanged,
    /// The object is of a kind that reaches no Machine, and nothing that could refers to it.
    OtherKind,
    /// It belongs to a Cluster that the user did not ask about.
    OutOfScope,
    /// The changed values were put into the manifests, and are judged there.
    Substituted,
    /// The applier skips or keeps the object, as the finding says.
    LeftAlone(Box<Finding>),
}

pub struct Ledger {
    proposal: Proposal,
    assumptions: BTreeSet<String>,
}

impl Ending {
    pub fn not_predicted(object: &Object, predicate: &str) -> Self {
        Self::NotPredicted(finding(Code::NotPredicted, object, predicate))
    }

    pub fn left_alone(object: &Object, predicate: &str) -> Self {
        Self::Harmless(Harmless::LeftAlone(finding(Code::NotApplied, object, predicate).into()))
    }
}

impl Ledger {
    pub fn new(proposal: Proposal) -> Self {
        Self { proposal, assumptions: BTreeSet::new() }
    }

    pub fn enter(&mut self, ending: Ending) {
        let proposal = &mut self.proposal;
        match ending {
            Ending::Judged(write) => proposal.writes.push(write),
            Ending::NotPredicted(finding) => proposal.findings.push(finding),
            Ending::Harmless(Harmless::Unchanged | Harmless::Substituted) => {}
            Ending::Harmless(Harmless::OtherKind) => proposal.unjudged.harmless_objects += 1,
            Ending::Harmless(Harmless::OutOfScope) => proposal.skipped_objects += 1,
            Ending::Harmless(Harmless::LeftAlone(finding)) => proposal.findings.push(*finding),
        }
    }

    pub fn enter_not_predicted(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for finding in findings {
            self.enter(Ending::NotPredicted(finding));
        }
    }

    /// For a manifest that may be for any object of its kind.
    pub fn enter_unnamed(&mut self, object: &Object) {
        let predicate = "is not predicted: its name is encrypted or not yet expanded";
        self.enter(Ending::not_predicted(object, predicate));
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

    pub fn close(self) -> Proposal {
        Proposal { assumptions: self.assumptions.into_iter().collect(), ..self.proposal }
    }
}

/// The sentence starts with the object, and goes on with `predicate`.
pub fn finding(code: Code, object: &Object, predicate: &str) -> Finding {
    Finding::new(code, Subject::Fleet, format!("{} {predicate}.", title(object)))
        .about(&object.reference())
        .keyed((&object.namespace, predicate))
}

/// `Kind namespace/name`, or without a namespace where the manifest has none.
pub fn title(object: &Object) -> String {
    match object.namespace.as_str() {
        "" => object.reference().to_string(),
        namespace => format!("{} {namespace}/{}", object.kind.kind, object.name),
    }
}
