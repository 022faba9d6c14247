//! Runs a parsed template as Go's `text/template` does, within limits.

use gotmpl::parse::{
    BranchNode, CommandNode, DefineNode, Expr, ListNode, Node, Number, PipeNode, SmolStr,
};

use super::error::TemplateError;
use super::functions;
use super::value::GoValue;
use crate::tree::budget::{Budget, LARGEST_OBJECT, VALUE_SIZE};

/// How many commands and blocks one template may run. Each `set` can hang one more map below
/// another while nothing measures the whole chain, and freeing a longer chain could overflow the
/// stack.
const MOST_COMMANDS: usize = 20_000;
/// The work of one command, block or operand.
const WORK_OF_STEP: usize = 64;
/// The work of each byte that a function takes or returns, or that is written.
const WORK_OF_BYTE: usize = 8;
/// How deep blocks, parentheses and called templates may nest.
const DEPTH_LIMIT: usize = 100;

pub fn execute(
    body: &ListNode,
    defined: &[DefineNode],
    data: GoValue,
    budget: &Budget,
) -> Result<String, TemplateError> {
    let mut execution = Execution {
        defined,
        variables: Vec::new(),
        output: String::new(),
        budget,
        commands_left: MOST_COMMANDS,
        bytes_left: LARGEST_OBJECT,
        depth: 0,
    };
    execution.template(body, data)?;
    Ok(execution.output)
}

/// The state of a running template. A method that is named after a kind of node runs such a node.
struct Execution<'a> {
    defined: &'a [DefineNode],
    /// The `$variables` that are in scope, with the innermost last.
    variables: Vec<(SmolStr, GoValue)>,
    output: String,
    budget: &'a Budget,
    commands_left: usize,
    /// How much the template may still pass to functions, get from them, or write.
    bytes_left: usize,
    depth: usize,
}

/// Where the template goes on after a node.
#[derive(PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
}

impl Execution<'_> {
    fn template(&mut self, body: &ListNode, data: GoValue) -> Result<Flow, TemplateError> {
        let own_variables = vec![("$".into(), data.clone())];
        let caller_variables = std::mem::replace(&mut self.variables, own_variables);
        self.list(body, &data)?;
        self.variables = caller_variables;
        Ok(Flow::Next)
    }

    fn list(&mut self, list: &ListNode, dot: &GoValue) -> Result<Flow, TemplateError> {
        for node in &list.nodes {
            let flow = self.node(node, dot)?;
            if flow != Flow::Next {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn node(&mut self, node: &Node, dot: &GoValue) -> Result<Flow, TemplateError> {
        match node {
            Node::Text(text) => self.write(&GoValue::from(&*text.text)),
            Node::Action(action) => {
                let value = self.pipeline(&action.pipe, dot)?;
                // An action that sets a variable prints nothing.
                if action.pipe.decl.is_empty() { self.write(&value) } else { Ok(Flow::Next) }
            }
            Node::List(list) => self.list(list, dot),
            Node::If(branch) => self.in_scope(|this| this.if_block(branch, dot)),
            Node::With(branch) => self.in_scope(|this| this.with_block(branch, dot)),
            Node::Range(branch) => self.in_scope(|this| this.range_block(branch, dot)),
            Node::Template(call) => {
                let Some(called) = self.defined.iter().rfind(|defined| defined.name == call.name)
                else {
                    return Err(TemplateError::invalid(
                        "its Go template calls a named template that is not defined",
                    ));
                };
                let data = match &call.pipe {
                    Some(pipe) => self.pipeline(pipe, dot)?,
                    None => GoValue::Nil,
                };
                self.in_scope(|this| this.template(&called.body, data))
            }
            Node::Define(_) => Ok(Flow::Next),
            Node::Break(_) => Ok(Flow::Break),
            Node::Continue(_) => Ok(Flow::Continue),
        }
    }

    fn write(&mut self, value: &GoValue) -> Result<Flow, TemplateError> {
        self.pay_for_size(value)?;
        if *value == GoValue::Nil {
            self.output += "<no value>";
        } else {
            self.output += &value.print()?;
        }
        Ok(Flow::Next)
    }

    fn if_block(&mut self, branch: &BranchNode, dot: &GoValue) -> Result<Flow, TemplateError> {
        let condition = self.pipeline(&branch.pipe, dot)?;
        if condition.is_true() {
            self.list(&branch.body, dot)
        } else {
            self.else_block(branch, dot)
        }
    }

    fn with_block(&mut self, branch: &BranchNode, dot: &GoValue) -> Result<Flow, TemplateError> {
        let value = self.pipeline(&branch.pipe, dot)?;
        if value.is_true() { self.list(&branch.body, &value) } else { self.else_block(branch, dot) }
    }

    fn else_block(&mut self, branch: &BranchNode, dot: &GoValue) -> Result<Flow, TemplateError> {
        match &branch.else_body {
            Some(body) => self.list(body, dot),
            None => Ok(Flow::Next),
        }
    }

    fn range_block(&mut self, branch: &BranchNode, dot: &GoValue) -> Result<Flow, TemplateError> {
        let collection = self.pipeline(&branch.pipe, dot)?;
        self.pay_for_size(&collection)?;
        let iterations = self.keys_and_elements(&collection)?;
        self.budget.spend(iterations.len() * VALUE_SIZE)?;
        if iterations.is_empty() {
            return self.else_block(branch, dot);
        }
        for (key, element) in iterations {
            // The last variable that is declared gets the element, and one before it the key.
            for (name, value) in branch.pipe.decl.iter().rev().zip([element.clone(), key]) {
                *self.variable(name)? = value;
            }
            if self.in_scope(|this| this.list(&branch.body, &element))? == Flow::Break {
                break;
            }
        }
        Ok(Flow::Next)
    }

    /// What `range` goes through.
    fn keys_and_elements(
        &self,
        collection: &GoValue,
    ) -> Result<Vec<(GoValue, GoValue)>, TemplateError> {
        Ok(match collection {
            GoValue::Nil | GoValue::Map(_) => {
                collection.entries()?.into_iter().map(|(key, entry)| (key.into(), entry)).collect()
            }
            GoValue::Int(count, int_type) => {
                if *count > (self.bytes_left / VALUE_SIZE) as i64 {
                    return Err(TemplateError::OverLimit);
                }
                (0..*count).map(|number| (GoValue::Nil, GoValue::Int(number, *int_type))).collect()
            }
            _ => (0..).map(GoValue::from).zip(collection.list()?.iter().cloned()).collect(),
        })
    }

    fn pipeline(&mut self, pipe: &PipeNode, dot: &GoValue) -> Result<GoValue, TemplateError> {
        let mut piped = None;
        for command in &pipe.commands {
            piped = Some(self.one_level_deeper(|this| this.command(command, dot, piped))?);
        }
        let value = piped.unwrap_or(GoValue::Nil);
        for name in &pipe.decl {
            if pipe.is_assign {
                *self.variable(name)? = value.clone();
            } else {
                self.variables.push((name.clone(), value.clone()));
            }
        }
        Ok(value)
    }

    /// `piped` is the result of the command before this one, and becomes the last argument.
    fn command(
        &mut self,
        command: &CommandNode,
        dot: &GoValue,
        piped: Option<GoValue>,
    ) -> Result<GoValue, TemplateError> {
        match &command.args[..] {
            [] | [Expr::Nil(_), ..] => {
                Err(TemplateError::invalid("its Go template has an action without a command"))
            }
            [Expr::Identifier(_, name), operands @ ..] if name == "and" || name == "or" => {
                self.short_circuit(name, operands, dot, piped)
            }
            [first, operands @ ..] => {
                let mut arguments = Vec::new();
                for operand in operands {
                    arguments.push(self.evaluate(operand, dot, &[])?);
                }
                arguments.extend(piped);
                self.evaluate(first, dot, &arguments)
            }
        }
    }

    /// `and` returns its first false operand and `or` its first true one, or else the last. They
    /// evaluate no operand after that.
    fn short_circuit(
        &mut self,
        operator: &str,
        operands: &[Expr],
        dot: &GoValue,
        piped: Option<GoValue>,
    ) -> Result<GoValue, TemplateError> {
        let deciding_truth = operator == "or";
        let mut last = None;
        for operand in operands {
            let value = self.evaluate(operand, dot, &[])?;
            if value.is_true() == deciding_truth {
                return Ok(value);
            }
            last = Some(value);
        }
        match piped.or(last) {
            Some(value) => Ok(value),
            None => Err(TemplateError::invalid(
                "its Go template has an `and` or an `or` without operands",
            )),
        }
    }

    fn evaluate(
        &mut self,
        expression: &Expr,
        dot: &GoValue,
        arguments: &[GoValue],
    ) -> Result<GoValue, TemplateError> {
        self.pay_for_step()?;
        let value = match expression {
            Expr::Identifier(_, name) => return self.call(name, arguments),
            Expr::Field(_, fields) => return select(dot.clone(), fields, arguments),
            Expr::Variable(_, name, fields) => {
                return select(self.variable(name)?.clone(), fields, arguments);
            }
            Expr::Chain(_, receiver, fields) => {
                return select(self.evaluate(receiver, dot, &[])?, fields, arguments);
            }
            Expr::Pipe(_, pipe) => self.pipeline(pipe, dot)?,
            Expr::Dot(_) => dot.clone(),
            Expr::String(_, text) => {
                self.budget.spend(text.len())?;
                GoValue::from(&**text)
            }
            Expr::Number(_, Number::Int(number)) => GoValue::from(*number),
            Expr::Number(_, Number::Float(number)) => GoValue::Float(*number),
            Expr::Number(_, Number::Uint(_)) => {
                return Err(TemplateError::invalid("its Go template has a number that overflows"));
            }
            Expr::Bool(_, truth) => GoValue::from(*truth),
            Expr::Nil(_) => GoValue::Nil,
        };
        without_arguments(value, arguments)
    }

    fn call(&mut self, name: &str, arguments: &[GoValue]) -> Result<GoValue, TemplateError> {
        let mut size = 0;
        for argument in arguments {
            size += self.pay_for_size(argument)?;
        }
        let result = functions::call(name, arguments, size, self.budget)?;
        self.pay_for_size(&result)?;
        Ok(result)
    }

    fn variable(&mut self, name: &str) -> Result<&mut GoValue, TemplateError> {
        match self.variables.iter_mut().rfind(|(declared, _)| declared == name) {
            Some((_, value)) => Ok(value),
            None => Err(TemplateError::undefined_variable(name)),
        }
    }

    /// Runs `block`, and then drops the variables that it has declared.
    fn in_scope(
        &mut self,
        block: impl FnOnce(&mut Self) -> Result<Flow, TemplateError>,
    ) -> Result<Flow, TemplateError> {
        let declared_outside = self.variables.len();
        let flow = self.one_level_deeper(block)?;
        self.variables.truncate(declared_outside);
        Ok(flow)
    }

    /// Runs a command or a block, and counts it against the limits.
    fn one_level_deeper<T>(
        &mut self,
        run: impl FnOnce(&mut Self) -> Result<T, TemplateError>,
    ) -> Result<T, TemplateError> {
        self.pay_for_step()?;
        self.commands_left = self.commands_left.checked_sub(1).ok_or(TemplateError::OverLimit)?;
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        result
    }

    fn pay_for_step(&mut self) -> Result<(), TemplateError> {
        if self.depth >= DEPTH_LIMIT {
            return Err(TemplateError::OverLimit);
        }
        // A step may search through all the variables and all the defined templates.
        Ok(self.budget.spend(WORK_OF_STEP + self.variables.len() + self.defined.len())?)
    }

    /// Returns the size of `value`. The work of measuring is paid even if the value is too large.
    fn pay_for_size(&mut self, value: &GoValue) -> Result<usize, TemplateError> {
        let bytes_before = self.bytes_left;
        let deducted = value.deduct_size(&mut self.bytes_left, 0);
        let size = bytes_before - self.bytes_left;
        self.budget.spend(size * WORK_OF_BYTE)?;
        deducted?;
        Ok(size)
    }
}

/// Evaluates `receiver.a.b`, where the last field may be a method that takes `arguments`.
/// Everything below a missing key is missing too, while a field of an explicit null is an error.
fn select(
    receiver: GoValue,
    fields: &[SmolStr],
    arguments: &[GoValue],
) -> Result<GoValue, TemplateError> {
    let Some((field, rest)) = fields.split_first() else {
        return without_arguments(receiver, arguments);
    };
    let found = match &receiver {
        GoValue::Nil => return Ok(GoValue::Nil),
        GoValue::Version(version) if rest.is_empty() => {
            return functions::call_method(version, field, arguments);
        }
        GoValue::Version(version) => Some(functions::call_method(version, field, &[])?),
        GoValue::Map(entries) => entries.borrow().get(field.as_str()).cloned(),
        _ => return Err(receiver.type_error(&format!("a map with the key {field}"))),
    };
    match found {
        Some(GoValue::Nil) if !rest.is_empty() => Err(GoValue::Nil.type_error("a map")),
        found => select(found.unwrap_or(GoValue::Nil), rest, arguments),
    }
}

/// Only a function or a method may be given arguments.
fn without_arguments(value: GoValue, arguments: &[GoValue]) -> Result<GoValue, TemplateError> {
    if !arguments.is_empty() {
        return Err(TemplateError::invalid(
            "its Go template passes arguments to something that is not a function",
        ));
    }
    Ok(value)
}
