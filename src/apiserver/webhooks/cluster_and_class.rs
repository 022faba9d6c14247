//! What the Cluster's webhook checks against its ClusterClass, alike in every release.

use super::class;
use crate::apiserver::admission::Admitted;
use crate::apiserver::refusal::{Refusal, RefusalDoubt, Validated};
use crate::apiserver::write::ObjectWrite;
use crate::class::{Class, variables};
use crate::schema::references;
use crate::store::{Gap, GapCause, Lookup, Store};

/// Checks a Cluster's variables, and a rebase. `store` has the classes that come with the write.
pub fn validate(write: &ObjectWrite, store: &Store, earlier: &[Admitted]) -> Validated {
    let namespace = &write.object.namespace;
    let old = Class::named_by(store, namespace, &write.before);
    let new = match Class::named_by(store, namespace, &write.after) {
        Lookup::Found(new) => new,
        Lookup::Missing => return Ok(None),
        Lookup::Unknown(gap) => {
            let had_class = old.found().is_some();
            if gap.cause == GapCause::NotExported
                && is_class_absent(write, had_class, store, earlier)
            {
                return Err(Refusal::ClassMissing);
            }
            return Ok(doubt_of_unseen_class(write, gap));
        }
    };
    let doubt = validate_variables(write, &new)?;
    if let Some(old) = old.found() {
        class::validate_compatibility(old, &new)?;
    }
    Ok(doubt)
}

/// Only the class says which variables it requires, and which values it takes.
fn doubt_of_unseen_class(write: &ObjectWrite, gap: Gap) -> Option<RefusalDoubt> {
    let edited = variables::first_edited(&write.before, &write.after);
    let name = edited.or_else(|| variables::first_edited(&write.after, &write.before))?;
    Some(RefusalDoubt::VariableOfUnseenClass { name: name.to_owned(), gap })
}

/// Upstream: `DefaultAndValidateVariables` in `cluster.go`.
fn validate_variables(write: &ObjectWrite, class: &Class) -> Validated {
    let mut cluster = write.after.clone();
    variables::fill_defaults(class, &mut cluster);
    let has_unknown_value = write
        .fields
        .iter()
        .any(|field| field.uncertainty.is_some() && field.difference.path.has_field("variables"));
    match variables::validate_update(class, &write.before, &cluster) {
        Ok(unchecked) => {
            let changed = unchecked.into_iter().find(|variable| variable.is_changed);
            Ok(changed.map(|variable| RefusalDoubt::UncheckedVariable(variable.undecided)))
        }
        Err(invalid) => {
            let refusal = Refusal::Variables(invalid);
            if has_unknown_value {
                return Ok(Some(RefusalDoubt::ByUnknownValue(refusal)));
            }
            Err(refusal)
        }
    }
}

/// Whether a class that the files lack is known not to exist: its creation is refused, or the
/// files hold the classes of its namespace.
fn is_class_absent(
    write: &ObjectWrite,
    had_class: bool,
    store: &Store,
    earlier: &[Admitted],
) -> bool {
    let Some((namespace, class)) =
        references::class_of(&write.object.namespace, &write.after["spec"])
    else {
        return false;
    };
    let is_refused = earlier.iter().any(|Admitted { write, admission }| {
        admission.is_refused()
            && write.object.namespace == namespace
            && write.object.reference() == class
    });
    is_refused || (had_class && store.has_any(&class.kind, namespace))
}
