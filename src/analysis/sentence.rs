//! The message of a finding. A value that may be secret goes in as a quote, which the report masks.

use crate::schema::secrets::Sensitivity;
use crate::tree::path::Path;

#[derive(Clone, Debug)]
pub struct Sentence(pub Vec<Fragment>);

#[derive(Clone, Debug)]
pub enum Fragment {
    Words(String),
    /// A value, with the place in its object that it comes from.
    Quote {
        sensitivity: Sensitivity,
        path: Path,
        value: String,
    },
}

impl Sentence {
    pub fn then(mut self, words: impl Into<String>) -> Self {
        self.0.push(Fragment::Words(words.into()));
        self
    }

    pub fn quoting_annotation(mut self, key: &str, value: &str) -> Self {
        let mut path = Path::dotted("metadata.annotations");
        path.0.push(path.entry(key));
        self.0.push(Fragment::Quote {
            sensitivity: Sensitivity::Core,
            path,
            value: value.to_owned(),
        });
        self
    }
}

impl<T: Into<String>> From<T> for Sentence {
    fn from(words: T) -> Self {
        Self(vec![Fragment::Words(words.into())])
    }
}
