//! Something worth saying that is not a Machine's verdict.

use std::hash::Hash;

use jiff::Timestamp;

use super::codes::{Basis, Category, Code, Severity};
use super::key::Key;
use super::sentence::Sentence;
use super::wait::Wait;
use crate::model::{GitOpsOwner, Group, Machine, Meta};
use crate::schema::references::Reference;

#[derive(Clone, Debug)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub basis: Option<Basis>,
    pub evidence: Evidence,
    pub subject: Subject,
    /// The object at fault, which may be another than the subject: a template, or a health check.
    pub object: Option<Reference>,
    /// What makes it this finding and no other of its code and subject: a hook's name, a check. No
    /// times, no advice.
    pub key: Key,
    /// The values that it shows, such as two versions. Clusters in which they differ do not have
    /// the same cause.
    pub values: Key,
    /// Minors of skew, or Machines held up. If it grows, a change has made the finding worse.
    pub extent: usize,
    pub says: Sentence,
    pub remarks: Vec<Remark>,
    /// What would clear it, in a few words for a table.
    pub needs: Option<String>,
    /// A command for a POSIX shell.
    pub next: Option<String>,
    pub since: Option<Timestamp>,
    /// The objects below `object`, down to the one that knows why.
    pub below: Vec<Reference>,
    /// The messages of controllers that it quotes, so that no other finding need repeat them.
    pub quotes: Vec<Key>,
    /// The code that the finding would have if the doubt which it states came true.
    pub may_be: Option<Code>,
    /// In a plan: the finding holds without the change too, and the change makes it no worse.
    pub is_preexisting: bool,
}

/// What a finding rests on, which decides how a plan comes by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// The rule can be run on any specs, so a plan runs it on the changed ones.
    Specs,
    /// The rule compares the specs with what a controller did. No controller has seen the changed
    /// specs, so a plan keeps the finding from before the change.
    Observed,
    /// Something could not be read. A plan keeps the finding, and may add others.
    Reads,
}

/// Whom a finding concerns. For a blocker, that is who is held up.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// No Cluster in particular.
    Fleet,
    Cluster,
    Group(Reference),
    Machine {
        group: Reference,
        name: String,
    },
    /// Several Machines of a group that share one finding.
    Machines {
        group: Reference,
        names: Vec<String>,
    },
}

/// What many findings add to their own sentence.
#[derive(Clone, Debug)]
pub enum Remark {
    /// What a blocker keeps from happening, as a sentence.
    Consequence(String),
    /// The Machine at fault can be made to go first.
    MarkForDeletion(String),
    /// A Machine without a Node has failed for good, and can go.
    NeverJoins,
    /// One that may yet join can go too.
    DeleteToRetry,
    /// The Machine's infrastructure runs, and no Node has come of it.
    BootLog,
    /// So many replacements before this Machine have failed.
    Retry(u32),
    /// The suggested edit would not last.
    UndoneBy(GitOpsOwner),
    RestsOnStaleStatus,
    /// The topology's next version waits for the group that is blocked.
    HoldsUpTopology {
        version: String,
        wait: Wait,
    },
}

impl Subject {
    pub fn group(&self) -> Option<&Reference> {
        match self {
            Self::Fleet | Self::Cluster => None,
            Self::Group(group) | Self::Machine { group, .. } | Self::Machines { group, .. } => {
                Some(group)
            }
        }
    }

    pub fn machines(&self) -> &[String] {
        match self {
            Self::Fleet | Self::Cluster | Self::Group(_) => &[],
            Self::Machine { name, .. } => std::slice::from_ref(name),
            Self::Machines { names, .. } => names,
        }
    }
}

impl Finding {
    pub fn new(code: Code, subject: Subject, says: impl Into<Sentence>) -> Self {
        Self {
            code,
            severity: code.definition().severity,
            basis: None,
            evidence: Evidence::Specs,
            subject,
            object: None,
            key: Key::default(),
            values: Key::default(),
            extent: 0,
            says: says.into(),
            remarks: Vec::new(),
            needs: None,
            next: None,
            since: None,
            below: Vec::new(),
            quotes: Vec::new(),
            may_be: None,
            is_preexisting: false,
        }
    }

    pub fn of_group(code: Code, group: &Group, says: impl Into<Sentence>) -> Self {
        Self::new(code, Subject::Group(group.reference.clone()), says).about(&group.reference)
    }

    pub fn of_machine(
        code: Code,
        group: &Group,
        machine: &Machine,
        says: impl Into<Sentence>,
    ) -> Self {
        let subject =
            Subject::Machine { group: group.reference.clone(), name: machine.name().to_owned() };
        Self::new(code, subject, says).about(&machine.reference())
    }

    pub fn of_machines<'a>(
        code: Code,
        group: &Group,
        machines: impl IntoIterator<Item = &'a Machine>,
        says: impl Into<Sentence>,
    ) -> Self {
        let names = machines.into_iter().map(|machine| machine.name().to_owned()).collect();
        let subject = Subject::Machines { group: group.reference.clone(), names };
        Self::new(code, subject, says).about(&group.reference)
    }

    pub fn about(self, object: &Reference) -> Self {
        Self { object: Some(object.clone()), ..self }
    }

    pub fn keyed(self, facts: impl Hash) -> Self {
        Self { key: Key::of(facts), ..self }
    }

    pub fn showing(self, values: impl Hash) -> Self {
        Self { values: Key::of(values), ..self }
    }

    pub fn extent(self, extent: usize) -> Self {
        Self { extent, ..self }
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn basis(self, basis: Basis) -> Self {
        Self { basis: Some(basis), ..self }
    }

    pub fn evidence(self, evidence: Evidence) -> Self {
        Self { evidence, ..self }
    }

    pub fn observed(self) -> Self {
        self.evidence(Evidence::Observed)
    }

    pub fn needing(self, needs: String) -> Self {
        Self { needs: Some(needs), ..self }
    }

    pub fn next(self, command: String) -> Self {
        Self { next: Some(command), ..self }
    }

    pub fn or_next(self, command: impl FnOnce() -> String) -> Self {
        Self { next: Some(self.next.unwrap_or_else(command)), ..self }
    }

    pub fn since(self, since: Option<Timestamp>) -> Self {
        Self { since, ..self }
    }

    pub fn below(self, objects: impl IntoIterator<Item = Reference>) -> Self {
        Self { below: objects.into_iter().collect(), ..self }
    }

    pub fn quoting(mut self, message: &str) -> Self {
        self.quotes.push(Key::of(message));
        self
    }

    pub fn remarking(mut self, remark: impl Into<Option<Remark>>) -> Self {
        self.remarks.extend(remark.into());
        self
    }

    /// For a finding that advises an edit of the object with this metadata.
    pub fn advising_edit_of(self, meta: &Meta) -> Self {
        self.remarking(GitOpsOwner::of(meta).map(Remark::UndoneBy))
    }

    pub fn category(&self) -> Category {
        self.code.definition().category
    }

    /// The same for as long as the finding holds, while its words may count the minutes.
    pub fn identity(&self) -> Key {
        // A finding about several Machines stays the same one while some of them come and go.
        let subject = match &self.subject {
            Subject::Machines { group, .. } => Key::of(group),
            subject => Key::of(subject),
        };
        Key::of((self.code, self.basis, subject, &self.object, self.key))
    }

    pub fn is_worse_than(&self, earlier: &Self) -> bool {
        !earlier.severity.is_at_least(self.severity) || self.extent > earlier.extent
    }
}
