//! What a template may read, found without running it. The same walk refuses what Go's parser does
//! and `gotmpl`'s leaves for later, such as a function or a variable that is not defined.

use std::fmt;

use gotmpl::parse::{BranchNode, DefineNode, Expr, ListNode, Node, PipeNode, SmolStr};
use serde_json::Value;

use super::{Halt, functions};

/// A variable, and the keys below it. Without any, it is all the variables.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention(pub Vec<String>);

impl Mention {
    pub fn find<'a>(&self, variables: &'a Value) -> Option<&'a Value> {
        // A key below anything but a map is an error, so whatever stands there counts.
        self.0.iter().try_fold(variables, |value, key| {
            if value.is_object() { value.get(key) } else { Some(value) }
        })
    }
}

impl fmt::Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.join("."))
    }
}

pub fn of(body: &ListNode, defined: &[DefineNode]) -> Result<Vec<Mention>, Halt> {
    let mut walk = Walk { variables: vec!["$".into()], ranges: 0, mentions: Vec::new() };
    walk.list(body, Dot::Root)?;
    // A called template sees only what it is handed, and that is mentioned where it is called.
    let mut mentions = std::mem::take(&mut walk.mentions);
    defined.iter().try_for_each(|template| walk.list(&template.body, Dot::Below))?;
    mentions.sort();
    mentions.dedup();
    Ok(mentions)
}

#[derive(Clone, Copy, PartialEq)]
enum Dot {
    Root,
    /// Within a value that is mentioned whole.
    Below,
}

struct Walk {
    variables: Vec<SmolStr>,
    ranges: usize,
    mentions: Vec<Mention>,
}

impl Walk {
    fn list(&mut self, list: &ListNode, dot: Dot) -> Result<(), Halt> {
        list.nodes.iter().try_for_each(|node| match node {
            Node::List(list) => self.list(list, dot),
            Node::Action(action) => self.pipeline(&action.pipe, dot),
            Node::If(branch) => self.branch(branch, dot, dot),
            Node::With(branch) => self.branch(branch, dot, Dot::Below),
            Node::Range(branch) => {
                self.ranges += 1;
                self.branch(branch, dot, Dot::Below).inspect(|()| self.ranges -= 1)
            }
            Node::Break(_) | Node::Continue(_) if self.ranges == 0 => {
                Err(Halt::error("its template has a `break` or a `continue` outside any `range`"))
            }
            Node::Template(call) => call.pipe.iter().try_for_each(|pipe| self.pipeline(pipe, dot)),
            Node::Text(_) | Node::Define(_) | Node::Break(_) | Node::Continue(_) => Ok(()),
        })
    }

    fn branch(&mut self, branch: &BranchNode, dot: Dot, inner: Dot) -> Result<(), Halt> {
        let outer = self.variables.len();
        self.pipeline(&branch.pipe, dot)?;
        self.list(&branch.body, inner)?;
        branch.else_body.iter().try_for_each(|body| self.list(body, dot))?;
        self.variables.truncate(outer);
        Ok(())
    }

    fn pipeline(&mut self, pipe: &PipeNode, dot: Dot) -> Result<(), Halt> {
        self.variables.extend(pipe.decl.iter().cloned());
        pipe.commands.iter().try_for_each(|command| match &command.args[..] {
            // The only way to name a variable that has a dash.
            [Expr::Identifier(_, function), map, Expr::String(_, key), rest @ ..]
                if matches!(function.as_str(), "index" | "hasKey" | "get") && is_root(map, dot) =>
            {
                self.mentions.push(Mention(vec![key.to_string()]));
                rest.iter().try_for_each(|it| self.expression(it, dot))
            }
            expressions => expressions.iter().try_for_each(|it| self.expression(it, dot)),
        })
    }

    fn expression(&mut self, expression: &Expr, dot: Dot) -> Result<(), Halt> {
        let fields = match expression {
            Expr::Identifier(_, name) if !functions::exists(name) => {
                return Err(Halt::error(format!(
                    "its template calls {name}, and there is no such function"
                )));
            }
            Expr::Variable(_, name, _) if !self.variables.contains(name) => {
                return Err(Halt::error(format!("its template does not define {name}")));
            }
            Expr::Pipe(_, pipe) => return self.pipeline(pipe, dot),
            Expr::Chain(_, receiver, _) => return self.expression(receiver, dot),
            Expr::Dot(_) if dot == Dot::Root => &[][..],
            Expr::Field(_, fields) if dot == Dot::Root => fields,
            Expr::Variable(_, name, fields) if name == "$" => fields,
            _ => return Ok(()),
        };
        self.mentions.push(Mention(fields.iter().map(SmolStr::to_string).collect()));
        Ok(())
    }
}

fn is_root(expression: &Expr, dot: Dot) -> bool {
    match expression {
        Expr::Dot(_) => dot == Dot::Root,
        Expr::Variable(_, name, fields) => name == "$" && fields.is_empty(),
        _ => false,
    }
}
