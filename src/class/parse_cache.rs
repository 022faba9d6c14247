//! Keeps what was parsed from the last few objects, since many Clusters share a class and its CRDs.

use std::rc::Rc;
use std::sync::Arc;

use crate::store::{Gap, Object};

const CAPACITY: usize = 32;

/// The entry that was used last comes first. An object in a store never changes, so its address
/// stands for its content.
pub struct ParseCache<T>(Vec<(Arc<Object>, Rc<T>)>);

impl<T> ParseCache<T> {
    pub fn get_or_parse(
        &mut self,
        object: &Arc<Object>,
        parse: fn(&Arc<Object>) -> Result<T, Gap>,
    ) -> Result<Rc<T>, Gap> {
        let parsed = match self.0.iter().position(|(cached, _)| Arc::ptr_eq(cached, object)) {
            Some(index) => self.0.remove(index).1,
            None => Rc::new(parse(object)?),
        };
        self.0.insert(0, (object.clone(), parsed.clone()));
        self.0.truncate(CAPACITY);
        Ok(parsed)
    }
}

impl<T> Default for ParseCache<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}
