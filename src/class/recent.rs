//! Many Clusters share a class and its templates, so each thread keeps what it made of the last
//! few.

use std::rc::Rc;
use std::sync::Arc;

use crate::store::{Gap, Object};

const MOST_KEPT: usize = 32;

/// The latest first. An object in a store never changes, so its address stands for its content.
pub struct Recent<T>(Vec<(Arc<Object>, Rc<T>)>);

impl<T> Recent<T> {
    pub fn get(
        &mut self,
        object: &Arc<Object>,
        parse: impl FnOnce() -> Result<T, Gap>,
    ) -> Result<Rc<T>, Gap> {
        let parsed = match self.0.iter().position(|(kept, _)| Arc::ptr_eq(kept, object)) {
            Some(at) => self.0.remove(at).1,
            None => Rc::new(parse()?),
        };
        self.0.insert(0, (object.clone(), parsed.clone()));
        self.0.truncate(MOST_KEPT);
        Ok(parsed)
    }
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}
