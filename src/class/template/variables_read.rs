//! Finds the variables that a template may read, without running it.
//!
//! The same walk refuses a function or a `$variable` that is not defined. Go's parser refuses
//! those, while `gotmpl` would notice them only when it runs.

use std::fmt;

use gotmpl::parse::{BranchNode, CommandNode, DefineNode, Expr, ListNode, Node, PipeNode, SmolStr};
use serde_json::Value;

use super::error::TemplateError;
use super::functions;

/// A variable's name, and then the keys below it. An empty path stands for all the variables.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct VariablePath(pub Vec<String>);

impl VariablePath {
    /// The part of `variables` that decides what a template reads at this path.
    pub fn find<'a>(&self, variables: &'a Value) -> Option<&'a Value> {
        let mut value = variables;
        for key in &self.0 {
            // A key below anything but a map is an error, which that value decides.
            if !value.is_object() {
                break;
            }
            value = value.get(key)?;
        }
        Some(value)
    }

    pub fn reaches_variable(&self, name: &str) -> bool {
        self.0.first().is_none_or(|first| first == name)
    }
}

impl fmt::Display for VariablePath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.join("."))
    }
}

pub fn find(body: &ListNode, defined: &[DefineNode]) -> Result<Vec<VariablePath>, TemplateError> {
    let mut walk = SyntaxWalk { declared: vec!["$".into()], range_depth: 0, paths: Vec::new() };
    walk.list(body, Dot::Root)?;
    // A defined template sees only what it is passed, and that is counted where it is called. So
    // it is walked only for its errors.
    let mut paths = std::mem::take(&mut walk.paths);
    for template in defined {
        walk.list(&template.body, Dot::Nested)?;
    }
    paths.sort();
    paths.dedup();
    Ok(paths)
}

/// What `.` stands for.
#[derive(Clone, Copy, PartialEq)]
enum Dot {
    /// The map of all variables.
    Root,
    /// A part of a value that already counts as read in whole.
    Nested,
}

struct SyntaxWalk {
    /// The `$variables` that are in scope.
    declared: Vec<SmolStr>,
    range_depth: usize,
    paths: Vec<VariablePath>,
}

impl SyntaxWalk {
    fn list(&mut self, list: &ListNode, dot: Dot) -> Result<(), TemplateError> {
        for node in &list.nodes {
            match node {
                Node::List(list) => self.list(list, dot)?,
                Node::Action(action) => self.pipeline(&action.pipe, dot)?,
                Node::If(branch) => self.branch(branch, dot, dot)?,
                Node::With(branch) => self.branch(branch, dot, Dot::Nested)?,
                Node::Range(branch) => {
                    self.range_depth += 1;
                    self.branch(branch, dot, Dot::Nested)?;
                    self.range_depth -= 1;
                }
                Node::Break(_) | Node::Continue(_) if self.range_depth == 0 => {
                    return Err(TemplateError::invalid(
                        "its Go template has a `break` or a `continue` outside any `range`",
                    ));
                }
                Node::Template(call) => {
                    if let Some(pipe) = &call.pipe {
                        self.pipeline(pipe, dot)?;
                    }
                }
                Node::Text(_) | Node::Define(_) | Node::Break(_) | Node::Continue(_) => {}
            }
        }
        Ok(())
    }

    fn branch(
        &mut self,
        branch: &BranchNode,
        dot: Dot,
        dot_in_body: Dot,
    ) -> Result<(), TemplateError> {
        let declared_outside = self.declared.len();
        self.pipeline(&branch.pipe, dot)?;
        self.list(&branch.body, dot_in_body)?;
        if let Some(else_body) = &branch.else_body {
            self.list(else_body, dot)?;
        }
        self.declared.truncate(declared_outside);
        Ok(())
    }

    fn pipeline(&mut self, pipe: &PipeNode, dot: Dot) -> Result<(), TemplateError> {
        self.declared.extend(pipe.decl.iter().cloned());
        for command in &pipe.commands {
            self.command(command, dot)?;
        }
        Ok(())
    }

    fn command(&mut self, command: &CommandNode, dot: Dot) -> Result<(), TemplateError> {
        let mut expressions = &command.args[..];
        // A variable with a dash in its name can only be read as in `index . "a-b"`. That reads
        // one variable, although `.` alone would count as all of them.
        if let [Expr::Identifier(_, function), map, Expr::String(_, key), rest @ ..] = expressions
            && matches!(function.as_str(), "index" | "hasKey" | "get")
            && is_root(map, dot)
        {
            self.paths.push(VariablePath(vec![key.to_string()]));
            expressions = rest;
        }
        for expression in expressions {
            self.expression(expression, dot)?;
        }
        Ok(())
    }

    fn expression(&mut self, expression: &Expr, dot: Dot) -> Result<(), TemplateError> {
        let fields = match expression {
            Expr::Identifier(_, name) if !functions::exists(name) => {
                return Err(TemplateError::invalid(format!(
                    "its Go template calls {name}, and there is no such function"
                )));
            }
            Expr::Variable(_, name, _) if !self.declared.contains(name) => {
                return Err(TemplateError::undefined_variable(name));
            }
            Expr::Pipe(_, pipe) => return self.pipeline(pipe, dot),
            Expr::Chain(_, receiver, _) => return self.expression(receiver, dot),
            Expr::Dot(_) if dot == Dot::Root => &[][..],
            Expr::Field(_, fields) if dot == Dot::Root => fields,
            Expr::Variable(_, name, fields) if name == "$" => fields,
            _ => return Ok(()),
        };
        self.paths.push(VariablePath(fields.iter().map(SmolStr::to_string).collect()));
        Ok(())
    }
}

/// Whether `expression` is the map of all variables.
fn is_root(expression: &Expr, dot: Dot) -> bool {
    match expression {
        Expr::Dot(_) => dot == Dot::Root,
        Expr::Variable(_, name, fields) => name == "$" && fields.is_empty(),
        _ => false,
    }
}
