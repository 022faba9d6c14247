//! The `x-kubernetes-validations` of a schema, evaluated by `kube-cel`.
//!
//! That evaluator counts no steps and cannot be interrupted. So the most that a rule can cost on
//! the given value is worked out first, and the rule runs only if that fits into a [`Budget`].

use std::sync::LazyLock;
use std::thread;

use kube_cel::{CompiledSchema, ErrorKind, ValidationError, Validator};
use serde_json::Value;

use super::cel_cost;
use super::outcome::{Constraint, SchemaResult, SchemaViolation, Undecided};
use crate::tree::budget::Budget;
use crate::tree::path::{self, Path};
use crate::tree::{json, opaque};

const RULES: &str = "x-kubernetes-validations";
const STACK_BYTES: usize = 64 << 20;

static VALIDATOR: LazyLock<Validator> = LazyLock::new(Validator::new);

/// The work of one step of a rule. A whole budget is then ten million steps, as many as Kubernetes
/// gives one object in units of its own, as `RuntimeCELCostBudget`.
const WORK_OF_STEP: f64 = 20.0;

/// The rules at every level of one schema. They are `None` where the parser failed.
pub struct CelRules(Option<CompiledSchema>);

impl CelRules {
    /// Returns `None` for a schema that has no rule.
    pub fn compile(schema: &Value) -> Option<Self> {
        let mut schema = schema.clone();
        if keep_safe_rules(&mut schema) == 0 {
            return None;
        }
        Some(Self(on_large_stack(|| kube_cel::compile_schema(&schema))))
    }

    /// Checks `value`, which lies at `path`. A rule that reads `oldSelf` runs only if there is an
    /// `old` value.
    pub fn check(
        &self,
        value: &Value,
        old: Option<&Value>,
        path: &Path,
        budget: &Budget,
    ) -> SchemaResult {
        let Some(errors) = on_large_stack(|| self.evaluate(value, old, budget)).flatten() else {
            return undecided(path, None);
        };
        // A rule may have failed only because it did not see what the server will get.
        if let Some(failed) = errors.iter().find(|error| error.kind == ErrorKind::ValidationFailure)
            && !has_stand_in(value)
            && !old.is_some_and(has_stand_in)
        {
            return Err(violation(failed, path));
        }
        match errors.first() {
            Some(error) if error.rule.is_empty() => undecided(path, None),
            Some(error) => undecided(path, Some(error.rule.clone())),
            None => Ok(None),
        }
    }

    /// Returns `None` where the rules are not run.
    fn evaluate(
        &self,
        value: &Value,
        old: Option<&Value>,
        budget: &Budget,
    ) -> Option<Vec<ValidationError>> {
        let schema = self.0.as_ref()?;
        let steps = cel_cost::max_steps(schema, value, old)?;
        if opaque::is_in(value) || !budget.afford((steps * WORK_OF_STEP) as usize) {
            return None;
        }
        match VALIDATOR.validate_compiled(schema, value, old) {
            Ok(()) => Some(Vec::new()),
            Err(errors) => Some(errors.into_vec()),
        }
    }
}

/// Whether any part of the value is masked, encrypted or not yet expanded.
fn has_stand_in(value: &Value) -> bool {
    opaque::is_in(value) || value.to_string().contains("${")
}

fn undecided(path: &Path, rule: Option<String>) -> SchemaResult {
    Ok(Some(Undecided { path: path.clone(), constraint: Constraint::CelRule(rule) }))
}

fn violation(failed: &ValidationError, path: &Path) -> SchemaViolation {
    // For a rule without a `message`, the evaluator makes one that ends in the rule.
    let has_message = !failed.message.ends_with(&failed.rule);
    let rule = if has_message { &failed.message } else { &failed.rule };
    let mut path = path.clone();
    if path::can_spell(&failed.field_path) {
        path.0.extend(Path::dotted(&failed.field_path).0);
    }
    SchemaViolation { path, constraint: Constraint::CelRule(Some(rule.clone())) }
}

/// The parser and the evaluator recurse with frames that would overflow an ordinary stack.
fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    thread::scope(|scope| {
        thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok()?.join().ok()
    })
}

/// Empties each rule that is too large to parse, and drops each `messageExpression`, which could
/// put a secret value into a message. Returns the number of rules.
fn keep_safe_rules(schema: &mut Value) -> usize {
    let mut count = 0;
    for rule in json::items_mut(schema, RULES) {
        count += 1;
        json::take(rule, "messageExpression");
        if json::text(rule, "rule").is_some_and(|text| text.len() > cel_cost::MAX_RULE_LENGTH) {
            json::take(rule, "rule");
        }
    }
    let Value::Object(keywords) = schema else { return count };
    for (keyword, below) in keywords {
        count += match (keyword.as_str(), below) {
            ("items" | "additionalProperties", below) => keep_safe_rules(below),
            ("properties", Value::Object(all)) => all.values_mut().map(keep_safe_rules).sum(),
            ("allOf" | "anyOf" | "oneOf", Value::Array(all)) => {
                all.iter_mut().map(keep_safe_rules).sum()
            }
            _ => 0,
        };
    }
    count
}
