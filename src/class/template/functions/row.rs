//! A row of the table of functions, and the helpers that several subjects share.

use std::ops::RangeInclusive;

use crate::class::template::error::TemplateError;
use crate::class::template::value::{GoValue, print_each};
use crate::tree::budget::LARGEST_OBJECT;

pub struct Function {
    pub name: &'static str,
    /// How many arguments it takes. That is checked before the call, so `body` may index them.
    pub arity: RangeInclusive<usize>,
    pub body: fn(&[GoValue]) -> CallResult,
}

pub type CallResult = Result<GoValue, TemplateError>;

/// The end of an arity that has no upper limit.
pub const ANY: usize = usize::MAX;

pub const fn row(
    name: &'static str,
    arity: RangeInclusive<usize>,
    body: fn(&[GoValue]) -> CallResult,
) -> Function {
    Function { name, arity, body }
}

/// Fails if `count` pieces of `size` bytes are too many. A function whose result can be far larger
/// than its arguments asks this before it builds the result.
pub fn check_size(count: usize, size: usize) -> Result<(), TemplateError> {
    if count.saturating_mul(size) > LARGEST_OBJECT { Err(TemplateError::OverLimit) } else { Ok(()) }
}

/// Each value as text. Sprig leaves out the missing ones.
pub fn print_non_nil(values: &[GoValue]) -> Result<Vec<String>, TemplateError> {
    print_each(values.iter().filter(|value| **value != GoValue::Nil))
}

/// In Go's functions that split or search, a negative count means no limit.
pub fn count_limit(count: &GoValue) -> Result<usize, TemplateError> {
    Ok(usize::try_from(count.int()?).unwrap_or(usize::MAX))
}
