//! The functions whose work or memory can grow faster than the size of their arguments.

use super::{Halt, Value, find, fits};
use crate::schema::regexp::Pattern;
use crate::tree::budget::{Budget, VALUE_SIZE};

/// Pays for the worst that the call can do, before it is made. `size` is that of all `arguments`.
pub fn pay_beyond_size(
    name: &str,
    arguments: &[Value],
    size: usize,
    budget: &Budget,
) -> Result<(), Halt> {
    // A function's `must` twin has the same row.
    let name = find(name).map_or(name, |(name, ..)| *name);
    let comparisons = match (name, arguments) {
        ("uniq", [list]) => list.len().unwrap_or(0),
        ("without" | "pick" | "omit" | "merge" | "mergeOverwrite", _) => arguments.len(),
        ("trimAll" | "trimall", [Value::Text(unwanted), _]) => unwanted.len(),
        ("split" | "splitn" | "splitList", [Value::Text(separator), .., Value::Text(text)]) => {
            return fits(text.matches(&**separator).count(), VALUE_SIZE);
        }
        ("fromJson", [Value::Text(json)]) => {
            return fits(json.matches(['{', '[', ',']).count(), 4 * VALUE_SIZE);
        }
        (_, [Value::Text(pattern), Value::Text(text), ..]) if name.starts_with("regex") => {
            let searches = if matches!(name, "regexMatch" | "regexFind") { 1 } else { usize::MAX };
            return pay_for_searches(pattern, text, searches, budget);
        }
        _ => 0,
    };
    Ok(budget.spend(size.saturating_mul(comparisons))?)
}

/// Each search for the next match may read all the rest of the text.
fn pay_for_searches(pattern: &str, text: &str, most: usize, budget: &Budget) -> Result<(), Halt> {
    let Some(pattern) = Pattern::new(pattern, budget)? else { return Ok(()) };
    budget.spend(pattern.work_of_search(text.len()))?;
    for found in pattern.regex.find_iter(text).take(most - 1) {
        budget.spend(pattern.work_of_search(text.len() - found.end()))?;
    }
    Ok(())
}
