//! The cost of the functions whose work or memory can grow faster than their arguments.

use super::row::check_size;
use crate::class::template::error::TemplateError;
use crate::class::template::value::GoValue::{self, Text};
use crate::schema::regexp::Pattern;
use crate::tree::budget::{Budget, VALUE_SIZE};

/// Pays for the worst that a call of the function `name` can do, before the call is made.
pub fn pay_for_worst_case(
    name: &str,
    arguments: &[GoValue],
    arguments_size: usize,
    budget: &Budget,
) -> Result<(), TemplateError> {
    let passes_over_arguments = match (name, arguments) {
        ("uniq", [list]) => list.len().unwrap_or(0),
        ("without" | "pick" | "omit" | "merge" | "mergeOverwrite", _) => arguments.len(),
        ("trimAll" | "trimall", [Text(unwanted), _]) => unwanted.len(),
        ("split" | "splitn" | "splitList", [Text(separator), .., Text(text)]) => {
            return check_size(text.matches(&**separator).count(), VALUE_SIZE);
        }
        ("fromJson", [Text(json)]) => {
            return check_size(json.matches(['{', '[', ',']).count(), 4 * VALUE_SIZE);
        }
        (_, [Text(pattern), Text(text), ..]) if name.starts_with("regex") => {
            let searches = if matches!(name, "regexMatch" | "regexFind") { 1 } else { usize::MAX };
            return pay_for_searches(pattern, text, searches, budget);
        }
        _ => 0,
    };
    Ok(budget.spend(arguments_size.saturating_mul(passes_over_arguments))?)
}

/// Each search for the next match may read all the rest of the text.
fn pay_for_searches(
    pattern: &str,
    text: &str,
    most_searches: usize,
    budget: &Budget,
) -> Result<(), TemplateError> {
    let Some(pattern) = Pattern::new(pattern, budget)? else { return Ok(()) };
    budget.spend(pattern.work_of_search(text.len()))?;
    for found in pattern.regex.find_iter(text).take(most_searches - 1) {
        budget.spend(pattern.work_of_search(text.len() - found.end()))?;
    }
    Ok(())
}
