//! The most that CEL rules can cost on a value, worked out without running them.

use kube_cel::CompiledSchema;
use kube_cel::cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedExpr, LiteralValue, operators,
};
use serde_json::Value;

/// The parser and the evaluator recurse, so these two limits keep them within the stack.
pub const MAX_RULE_LENGTH: usize = 1000;
const MAX_RULE_DEPTH: usize = 64;

/// An upper bound on the size of a value.
#[derive(Clone, Copy, Default)]
struct SizeBound {
    /// Its length as JSON.
    bytes: f64,
    /// The number of elements in the longest list or map that it holds.
    elements: f64,
}

impl SizeBound {
    const SCALAR: Self = Self { bytes: 1.0, elements: 0.0 };

    fn of(value: &Value) -> Self {
        Self { bytes: value.to_string().len() as f64, elements: max_elements(value) as f64 }
    }

    fn plus(self, other: Self) -> Self {
        Self { bytes: self.bytes + other.bytes, elements: self.elements + other.elements }
    }
}

fn max_elements(value: &Value) -> usize {
    match value {
        Value::Array(list) => list.iter().map(max_elements).fold(list.len(), usize::max),
        Value::Object(map) => map.values().map(max_elements).fold(map.len(), usize::max),
        _ => 0,
    }
}

/// The most that all rules of `schema` can cost on `value`. Returns `None` if one of them is not
/// supported.
pub fn max_steps(schema: &CompiledSchema, value: &Value, old: Option<&Value>) -> Option<f64> {
    steps_below(schema, value, old.map(SizeBound::of).unwrap_or_default())
}

fn steps_below(schema: &CompiledSchema, value: &Value, old: SizeBound) -> Option<f64> {
    let mut steps = 0.0;
    for rule in schema.validations.iter().flatten() {
        // The evaluator's `size` counts bytes, where CEL counts characters.
        if rule.program.references().has_function("size") && !value.to_string().is_ascii() {
            return None;
        }
        let variables = vec![("self", SizeBound::of(value)), ("oldSelf", old)];
        let mut estimate = Estimate { variables, steps: 0.0, depth: 0 };
        estimate.expression(rule.program.expression())?;
        steps += estimate.steps;
    }
    for branch in schema.all_of.iter().chain(&schema.any_of).chain(&schema.one_of) {
        steps += steps_below(branch, value, old)?;
    }
    if let (Some(items), Value::Array(list)) = (&schema.items, value) {
        for element in list {
            steps += steps_below(items, element, old)?;
        }
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        if let Some(own) = schema.properties.get(name).or(schema.additional_properties.as_deref()) {
            steps += steps_below(own, field, old)?;
        }
    }
    Some(steps)
}

/// Adds up the most that one rule can cost. Each method returns the size of its result, or `None`
/// for an expression that is not supported.
struct Estimate<'a> {
    /// The variables in scope, the innermost last.
    variables: Vec<(&'a str, SizeBound)>,
    steps: f64,
    depth: usize,
}

impl<'a> Estimate<'a> {
    fn expression(&mut self, expression: &'a IdedExpr) -> Option<SizeBound> {
        if self.depth == MAX_RULE_DEPTH {
            return None;
        }
        self.depth += 1;
        let result = match &expression.expr {
            Expr::Literal(LiteralValue::String(text)) => size_of_text(text.len()),
            Expr::Literal(LiteralValue::Bytes(_)) => size_of_text(MAX_RULE_LENGTH),
            Expr::Literal(_) => SizeBound::SCALAR,
            Expr::Ident(name) => {
                let variable = self.variables.iter().rfind(|(known, _)| known == name);
                variable.map_or(SizeBound::SCALAR, |(_, size)| *size)
            }
            // Kubernetes knows this field by its name, and the evaluator only as `__namespace__`.
            Expr::Select(select) if select.field == "namespace" => return None,
            Expr::Select(select) => self.expression(&select.operand)?,
            Expr::Call(call) => self.call(call)?,
            Expr::Comprehension(comprehension) => self.comprehension(comprehension)?,
            Expr::List(list) => self.collection(list.elements.iter().collect())?,
            Expr::Map(map) => {
                let mut parts = Vec::new();
                for entry in &map.entries {
                    let EntryExpr::MapEntry(entry) = &entry.expr else { return None };
                    parts.extend([&entry.key, &entry.value]);
                }
                self.collection(parts)?
            }
            Expr::Struct(_) | Expr::Unspecified => return None,
        };
        self.depth -= 1;
        self.steps += result.bytes;
        Some(result)
    }

    fn collection(&mut self, parts: Vec<&'a IdedExpr>) -> Option<SizeBound> {
        let mut all = SizeBound { bytes: 1.0, elements: parts.len() as f64 };
        for part in parts {
            let part = self.expression(part)?;
            all = SizeBound {
                bytes: all.bytes + part.bytes,
                elements: all.elements.max(part.elements),
            };
        }
        Some(all)
    }

    fn call(&mut self, call: &'a CallExpr) -> Option<SizeBound> {
        let (mut sum, mut product) = (SizeBound::SCALAR, 1.0);
        for argument in call.target.as_deref().into_iter().chain(&call.args) {
            let argument = self.expression(argument)?;
            sum = sum.plus(argument);
            product *= argument.bytes;
        }
        Some(match call.func_name.as_str() {
            // The size of their result depends on a number, and not on the size of an argument.
            "range" | "format" => return None,
            "replace" | "join" => SizeBound { bytes: product + sum.bytes, elements: 0.0 },
            "split" | "findAll" | "flatten" | "getQuery" => {
                SizeBound { elements: sum.bytes, ..sum }
            }
            "quote" | "encode" | "escapeKey" | "getEscapedPath" => sum.plus(sum).plus(sum),
            // They compare each element with each other.
            "distinct" | "contains" | "equivalent" | "intersects" => {
                self.steps += sum.elements * sum.bytes;
                sum
            }
            operators::LOGICAL_AND | operators::LOGICAL_OR | operators::LOGICAL_NOT => {
                SizeBound::SCALAR
            }
            operators::EQUALS | operators::NOT_EQUALS | operators::IN => SizeBound::SCALAR,
            "size" | "matches" => SizeBound::SCALAR,
            _ => sum,
        })
    }

    /// A comprehension is a macro such as `all`, `exists` or `map`. Each round adds its result to
    /// that of the earlier ones.
    fn comprehension(&mut self, comprehension: &'a ComprehensionExpr) -> Option<SizeBound> {
        let range = self.expression(&comprehension.iter_range)?;
        let earlier_steps = std::mem::take(&mut self.steps);
        self.variables.push((&comprehension.iter_var, range));
        let round = self.expression(&comprehension.loop_step)?;
        self.variables.pop();

        let rounds = range.elements.max(1.0);
        let result =
            SizeBound { bytes: rounds * round.bytes, elements: rounds.max(round.elements) };
        // Each round also copies its element, and the result so far.
        self.steps = earlier_steps + rounds * (self.steps + range.bytes + result.bytes);
        Some(result)
    }
}

fn size_of_text(length: usize) -> SizeBound {
    SizeBound { bytes: length as f64 + 2.0, elements: 0.0 }
}
