//! Finds a patch that makes a template rotate for ever.
//!
//! Each rotation gives a template a new name, and a patch can read that name as a builtin variable.
//! So a template never stops changing if it holds its own name, or if two hold each other's names.

use serde_json::Value;

use crate::class::blueprint::{TemplateRole, TopologyPart};
use crate::class::group_state::GroupState;
use crate::class::{builtins, patches};

/// Returns the name of such a patch, if there is one for the templates in the `rotated` roles.
/// `variables` are those that the patches of `part` see in `state`.
pub fn find(
    part: &TopologyPart,
    state: &GroupState,
    variables: &Value,
    rotated: &[TemplateRole],
) -> Option<String> {
    // `one` and `other` may be the same role.
    for &one in rotated {
        for &other in rotated {
            if patch_that_writes_name(part, state, variables, other, one).is_some()
                && let Some(patch) = patch_that_writes_name(part, state, variables, one, other)
            {
                return Some(patch);
            }
        }
    }
    None
}

/// The patch that changes the template in the role `patched` when that in `renamed` is rotated.
fn patch_that_writes_name(
    part: &TopologyPart,
    state: &GroupState,
    variables: &Value,
    renamed: TemplateRole,
    patched: TemplateRole,
) -> Option<String> {
    let target = part.target(patched)?;
    let mut next_state = state.clone();
    next_state.rotate(renamed);
    let next_variables = builtins::patch_variables(part, &next_state);
    if patches::have_same_inputs([target, target], [variables, &next_variables]) {
        return None;
    }
    let operations = patches::operations(target, variables).unwrap_or_default();
    let next_operations = patches::operations(target, &next_variables).unwrap_or_default();
    let changed = next_operations.iter().find(|operation| !operations.contains(operation))?;
    Some(changed.step.patch.name.clone())
}
