//! A finding: anything that the rules report apart from a Machine's verdict.

use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;

use super::codes::{Basis, Category, Code, Severity};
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
    /// The object at fault. It may differ from the subject, as a template or a health check does.
    pub object: Option<Reference>,
    /// What sets this finding apart from others with its code and subject, such as a hook's name.
    /// It holds no time and no advice, so it stays the same for as long as the finding holds.
    pub key: Key,
    /// The values that the finding shows, such as two versions. Two Clusters share a cause only if
    /// these are equal.
    pub values: Key,
    /// How bad the finding is, in minors of skew or in Machines held up. A change that raises it
    /// makes the finding worse.
    pub extent: usize,
    pub message: Sentence,
    pub remarks: Vec<Remark>,
    /// What would clear the finding, in a few words that fit a table.
    pub short_remedy: Option<String>,
    /// The command to run next, for a POSIX shell.
    pub next: Option<String>,
    pub since: Option<Timestamp>,
    /// The chain of objects below `object`, down to the one that reports the cause.
    pub below: Vec<Reference>,
    /// The controllers' messages that the finding quotes, so that no other finding repeats them.
    pub quotes: Vec<Key>,
    /// The code that the finding would have if the risk that it states came true.
    pub possible_code: Option<Code>,
    /// A plan sets this if the finding holds without the change too, and the change makes it no
    /// worse.
    pub is_preexisting: bool,
}

/// What a finding rests on. That decides whether a plan recomputes the finding or carries it over.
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
    /// The finding concerns no Cluster in particular.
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

/// A sentence that many findings append to their own message.
#[derive(Clone, Debug)]
pub enum Remark {
    /// What a blocker keeps from happening, as a sentence.
    Consequence(String),
    /// The `delete-machine` annotation would make the rollout delete this Machine first.
    MarkForDeletion(String),
    /// A Machine without a Node has failed for good, and can be deleted.
    NeverJoins,
    /// A Machine without a Node may still join, but deleting it starts a new attempt.
    DeleteToRetry,
    /// The Machine's infrastructure runs but no Node has joined, so its boot log is the place to
    /// look.
    BootLog,
    /// This many earlier replacements of the Machine have failed.
    Retry(u32),
    /// This GitOps tool would undo the suggested edit.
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
    pub fn new(code: Code, subject: Subject, message: impl Into<Sentence>) -> Self {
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
            message: message.into(),
            remarks: Vec::new(),
            short_remedy: None,
            next: None,
            since: None,
            below: Vec::new(),
            quotes: Vec::new(),
            possible_code: None,
            is_preexisting: false,
        }
    }

    pub fn of_group(code: Code, group: &Group, message: impl Into<Sentence>) -> Self {
        Self::new(code, Subject::Group(group.reference.clone()), message).about(&group.reference)
    }

    pub fn of_machine(
        code: Code,
        group: &Group,
        machine: &Machine,
        message: impl Into<Sentence>,
    ) -> Self {
        let subject =
            Subject::Machine { group: group.reference.clone(), name: machine.name().to_owned() };
        Self::new(code, subject, message).about(&machine.reference())
    }

    pub fn of_machines<'a>(
        code: Code,
        group: &Group,
        machines: impl IntoIterator<Item = &'a Machine>,
        message: impl Into<Sentence>,
    ) -> Self {
        let names = machines.into_iter().map(|machine| machine.name().to_owned()).collect();
        let subject = Subject::Machines { group: group.reference.clone(), names };
        Self::new(code, subject, message).about(&group.reference)
    }

    /// Names the object at fault.
    pub fn about(self, object: &Reference) -> Self {
        Self { object: Some(object.clone()), ..self }
    }

    /// Sets `key`, which tells this finding from others with the same code and subject.
    pub fn keyed(self, facts: impl Hash) -> Self {
        Self { key: Key::of(facts), ..self }
    }

    /// Sets `values`, which decides whether Clusters share a cause. The message stays as it is.
    pub fn with_values(self, values: impl Hash) -> Self {
        Self { values: Key::of(values), ..self }
    }

    /// Sets how bad the finding is, so that a plan can tell whether a change makes it worse.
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

    /// Marks the finding as resting on what a controller did, so that a plan carries it over.
    pub fn observed(self) -> Self {
        self.evidence(Evidence::Observed)
    }

    pub fn with_short_remedy(self, remedy: String) -> Self {
        Self { short_remedy: Some(remedy), ..self }
    }

    /// Sets the command that the reader should run next.
    pub fn next(self, command: String) -> Self {
        Self { next: Some(command), ..self }
    }

    pub fn or_next(self, command: impl FnOnce() -> String) -> Self {
        Self { next: Some(self.next.unwrap_or_else(command)), ..self }
    }

    pub fn since(self, since: Option<Timestamp>) -> Self {
        Self { since, ..self }
    }

    /// Sets the chain of objects down to the one that reports the cause.
    pub fn below(self, objects: impl IntoIterator<Item = Reference>) -> Self {
        Self { below: objects.into_iter().collect(), ..self }
    }

    /// Records that the finding quotes `message`, so that no other finding repeats it.
    pub fn quoting(mut self, message: &str) -> Self {
        self.quotes.push(Key::of(message));
        self
    }

    pub fn with_remark(mut self, remark: impl Into<Option<Remark>>) -> Self {
        self.remarks.extend(remark.into());
        self
    }

    /// Warns that a GitOps tool would undo the advised edit, if one manages the object with `meta`.
    pub fn advising_edit_of(self, meta: &Meta) -> Self {
        self.with_remark(GitOpsOwner::of(meta).map(Remark::UndoneBy))
    }

    pub fn category(&self) -> Category {
        self.code.definition().category
    }

    /// Returns a key that stays the same for as long as the finding holds, although its message may
    /// count the minutes.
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

/// A digest of typed facts, by which two things are compared whatever their messages say. Nothing
/// can be read out of it, so it gives no secret away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(u64);

impl Key {
    pub fn of(facts: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        facts.hash(&mut hasher);
        Self(hasher.finish())
    }

    /// Digests an enum's variant, without what the variant holds.
    pub fn of_variant<T>(value: &T) -> Self {
        Self::of(std::mem::discriminant(value))
    }
}
