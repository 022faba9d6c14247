//! Runs a parsed template as Go's `text/template` does, within limits.

use gotmpl::parse::{
    BranchNode, CommandNode, DefineNode, Expr, ListNode, Node, Number, PipeNode, SmolStr,
};

use super::value::Value;
use super::{Halt, functions};
use crate::tree::budget::{Budget, LARGEST_OBJECT, VALUE_SIZE};

/// Commands and blocks of one template. Each `set` can hang one more map below another without
/// anything weighing the chain, and freeing a longer one could overflow the stack.
const MOST_COMMANDS: usize = 20_000;
/// The work of one command, block or operand.
const WORK_OF_STEP: usize = 64;
/// The work of each byte that a function takes or gives, or that is written.
const WORK_OF_BYTE: usize = 8;
/// Blocks, parentheses and called templates within one another.
const DEEPEST: usize = 100;

pub fn execute(
    body: &ListNode,
    defined: &[DefineNode],
    data: Value,
    budget: &Budget,
) -> Result<String, Halt> {
    let mut run = Run {
        defined,
        variables: Vec::new(),
        output: String::new(),
        budget,
        commands_left: MOST_COMMANDS,
        bytes: LARGEST_OBJECT,
        depth: 0,
    };
    run.template(body, data)?;
    Ok(run.output)
}

struct Run<'a> {
    defined: &'a [DefineNode],
    /// The innermost last.
    variables: Vec<(SmolStr, Value)>,
    output: String,
    budget: &'a Budget,
    commands_left: usize,
    /// How much it may still pass to functions, get from them, or write.
    bytes: usize,
    depth: usize,
}

#[derive(PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
}

impl Run<'_> {
    fn template(&mut self, body: &ListNode, data: Value) -> Result<Flow, Halt> {
        let callers = std::mem::replace(&mut self.variables, vec![("$".into(), data.clone())]);
        self.list(body, &data)?;
        self.variables = callers;
        Ok(Flow::Next)
    }

    fn list(&mut self, list: &ListNode, dot: &Value) -> Result<Flow, Halt> {
        for node in &list.nodes {
            let flow = self.node(node, dot)?;
            if flow != Flow::Next {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn node(&mut self, node: &Node, dot: &Value) -> Result<Flow, Halt> {
        match node {
            Node::Text(text) => self.write(&Value::from(&*text.text)),
            Node::Action(action) => {
                let value = self.pipeline(&action.pipe, dot)?;
                if action.pipe.decl.is_empty() { self.write(&value) } else { Ok(Flow::Next) }
            }
            Node::List(list) => self.list(list, dot),
            Node::If(branch) => self.scoped(|run| run.branch(branch, dot, |_| dot.clone())),
            Node::With(branch) => self.scoped(|run| run.branch(branch, dot, |value| value)),
            Node::Range(branch) => self.scoped(|run| run.range(branch, dot)),
            Node::Template(call) => {
                let called = self.defined.iter().rfind(|it| it.name == call.name);
                let called = called
                    .ok_or_else(|| Halt::error("its template calls one that is not defined"))?;
                let data =
                    call.pipe.as_ref().map_or(Ok(Value::Nil), |pipe| self.pipeline(pipe, dot))?;
                self.scoped(|run| run.template(&called.body, data))
            }
            Node::Define(_) => Ok(Flow::Next),
            Node::Break(_) => Ok(Flow::Break),
            Node::Continue(_) => Ok(Flow::Continue),
        }
    }

    fn write(&mut self, value: &Value) -> Result<Flow, Halt> {
        self.pay_for(value)?;
        self.output +=
            &if *value == Value::Nil { "<no value>".to_owned() } else { value.print()? };
        Ok(Flow::Next)
    }

    fn step(&mut self) -> Result<(), Halt> {
        if self.depth >= DEEPEST {
            return Err(Halt::OverLimit);
        }
        // Variables and called templates are looked up one by one.
        Ok(self.budget.spend(WORK_OF_STEP + self.variables.len() + self.defined.len())?)
    }

    /// Gives the size of `value`.
    fn pay_for(&mut self, value: &Value) -> Result<usize, Halt> {
        let before = self.bytes;
        let weighed = value.weigh(&mut self.bytes, 0);
        self.budget.spend((before - self.bytes) * WORK_OF_BYTE)?;
        weighed.map(|()| before - self.bytes)
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T, Halt>) -> Result<T, Halt> {
        self.step()?;
        self.commands_left = self.commands_left.checked_sub(1).ok_or(Halt::OverLimit)?;
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// The variables that `block` declares end with it.
    fn scoped(
        &mut self,
        block: impl FnOnce(&mut Self) -> Result<Flow, Halt>,
    ) -> Result<Flow, Halt> {
        let outer = self.variables.len();
        let flow = self.nested(block)?;
        self.variables.truncate(outer);
        Ok(flow)
    }

    fn branch(
        &mut self,
        branch: &BranchNode,
        dot: &Value,
        inner: impl FnOnce(Value) -> Value,
    ) -> Result<Flow, Halt> {
        let value = self.pipeline(&branch.pipe, dot)?;
        if value.is_true() {
            self.list(&branch.body, &inner(value))
        } else {
            self.otherwise(branch, dot)
        }
    }

    fn otherwise(&mut self, branch: &BranchNode, dot: &Value) -> Result<Flow, Halt> {
        branch.else_body.as_ref().map_or(Ok(Flow::Next), |body| self.list(body, dot))
    }

    fn range(&mut self, branch: &BranchNode, dot: &Value) -> Result<Flow, Halt> {
        let over = self.pipeline(&branch.pipe, dot)?;
        self.pay_for(&over)?;
        let rounds: Vec<(Value, Value)> = match &over {
            Value::Nil | Value::Map(_) => {
                over.entries()?.into_iter().map(|(key, it)| (key.into(), it)).collect()
            }
            Value::Int(count, _) if *count > (self.bytes / VALUE_SIZE) as i64 => {
                return Err(Halt::OverLimit);
            }
            Value::Int(count, ty) => {
                (0..*count).map(|at| (Value::Nil, Value::Int(at, *ty))).collect()
            }
            _ => (0..).map(Value::from).zip(over.list()?.iter().cloned()).collect(),
        };
        self.budget.spend(rounds.len() * VALUE_SIZE)?;
        if rounds.is_empty() {
            return self.otherwise(branch, dot);
        }
        for (key, element) in rounds {
            for (name, value) in branch.pipe.decl.iter().rev().zip([element.clone(), key]) {
                *self.variable(name)? = value;
            }
            if self.scoped(|run| run.list(&branch.body, &element))? == Flow::Break {
                break;
            }
        }
        Ok(Flow::Next)
    }

    fn pipeline(&mut self, pipe: &PipeNode, dot: &Value) -> Result<Value, Halt> {
        let mut piped = None;
        for command in &pipe.commands {
            piped = Some(self.nested(|run| run.command(command, dot, piped))?);
        }
        let value = piped.unwrap_or(Value::Nil);
        for name in &pipe.decl {
            match pipe.is_assign {
                true => *self.variable(name)? = value.clone(),
                false => self.variables.push((name.clone(), value.clone())),
            }
        }
        Ok(value)
    }

    fn command(
        &mut self,
        command: &CommandNode,
        dot: &Value,
        piped: Option<Value>,
    ) -> Result<Value, Halt> {
        match command.args.split_first() {
            None | Some((Expr::Nil(_), _)) => {
                Err(Halt::error("its template has an action without a command"))
            }
            Some((Expr::Identifier(_, name), operands)) if name == "and" || name == "or" => {
                self.first_that_is(name == "or", operands, dot, piped)
            }
            Some((first, operands)) => {
                let mut arguments = operands
                    .iter()
                    .map(|it| self.evaluate(it, dot, &[]))
                    .collect::<Result<Vec<_>, _>>()?;
                arguments.extend(piped);
                self.evaluate(first, dot, &arguments)
            }
        }
    }

    /// `and` and `or` give the operand that decides, and evaluate none after it.
    fn first_that_is(
        &mut self,
        truth: bool,
        operands: &[Expr],
        dot: &Value,
        piped: Option<Value>,
    ) -> Result<Value, Halt> {
        let mut last = None;
        for operand in operands {
            let value = self.evaluate(operand, dot, &[])?;
            if value.is_true() == truth {
                return Ok(value);
            }
            last = Some(value);
        }
        piped
            .or(last)
            .ok_or_else(|| Halt::error("its template has an `and` or an `or` without operands"))
    }

    fn evaluate(
        &mut self,
        expression: &Expr,
        dot: &Value,
        arguments: &[Value],
    ) -> Result<Value, Halt> {
        self.step()?;
        let (receiver, fields) = match expression {
            Expr::Identifier(_, name) => return self.call(name, arguments),
            Expr::Field(_, fields) => (dot.clone(), &fields[..]),
            Expr::Variable(_, name, fields) => (self.variable(name)?.clone(), &fields[..]),
            Expr::Chain(_, receiver, fields) => (self.evaluate(receiver, dot, &[])?, &fields[..]),
            Expr::Pipe(_, pipe) => (self.pipeline(pipe, dot)?, &[][..]),
            Expr::Dot(_) => (dot.clone(), &[][..]),
            Expr::String(_, text) => {
                self.budget.spend(text.len())?;
                (Value::from(&**text), &[][..])
            }
            Expr::Number(_, Number::Int(number)) => (Value::from(*number), &[][..]),
            Expr::Number(_, Number::Float(number)) => (Value::Float(*number), &[][..]),
            Expr::Number(_, Number::Uint(_)) => {
                return Err(Halt::error("its template has a number that overflows"));
            }
            Expr::Bool(_, truth) => (Value::from(*truth), &[][..]),
            Expr::Nil(_) => (Value::Nil, &[][..]),
        };
        select(receiver, fields, arguments)
    }

    fn call(&mut self, name: &str, arguments: &[Value]) -> Result<Value, Halt> {
        let mut size = 0;
        for argument in arguments {
            size += self.pay_for(argument)?;
        }
        functions::pay_beyond_size(name, arguments, size, self.budget)?;
        let result = functions::call(name, arguments)?;
        self.pay_for(&result)?;
        Ok(result)
    }

    fn variable(&mut self, name: &str) -> Result<&mut Value, Halt> {
        let found = self.variables.iter_mut().rfind(|(declared, _)| declared == name);
        found
            .map(|(_, value)| value)
            .ok_or_else(|| Halt::error(format!("its template does not define {name}")))
    }
}

/// All below a missing key is missing too, while a field of a null is an error.
fn select(receiver: Value, fields: &[SmolStr], arguments: &[Value]) -> Result<Value, Halt> {
    let Some((field, rest)) = fields.split_first() else {
        let error = || Halt::error("its template gives arguments to something that is no function");
        return if arguments.is_empty() { Ok(receiver) } else { Err(error()) };
    };
    let found = match &receiver {
        Value::Nil => return Ok(Value::Nil),
        Value::Version(version) if rest.is_empty() => {
            return functions::method(version, field, arguments);
        }
        Value::Version(version) => Some(functions::method(version, field, &[])?),
        Value::Map(entries) => entries.borrow().get(field.as_str()).cloned(),
        _ => return Err(receiver.mismatch(&format!("something with the field {field}"))),
    };
    match found {
        Some(Value::Nil) if !rest.is_empty() => Err(Value::Nil.mismatch("a map")),
        found => select(found.unwrap_or(Value::Nil), rest, arguments),
    }
}
