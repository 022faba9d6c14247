//! Reads one page of a list in a single pass.
//!
//! serde can give an element's bytes or its fields, but not both at once. So the list's own braces
//! and commas are walked here, and each element is parsed where it stands.

use bytes::Bytes;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::store::{Nameless, Object};

pub struct ListPage {
    pub metadata: PageMetadata,
    pub items: Vec<Result<Object, Nameless>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PageMetadata {
    pub r#continue: String,
    pub resource_version: String,
}

/// The part of a page that has not been read yet.
struct Unread(Bytes);

impl ListPage {
    /// None, unless `body` is a whole list. `listed_as` is its API version and its items' kind.
    pub fn parse(body: Bytes, listed_as: (&str, &str)) -> Option<Self> {
        let mut unread = Unread(body);
        let (mut metadata, mut items) = (None, None);
        unread.skip("{")?;
        loop {
            let field: String = unread.value()?;
            unread.skip(":")?;
            match field.as_str() {
                "items" => items = Some(unread.items(listed_as)?),
                "metadata" => metadata = Some(unread.value()?),
                _ => _ = unread.value::<IgnoredAny>()?,
            }
            if unread.skip(",").is_none() {
                break;
            }
        }
        unread.skip("}")?;
        if !unread.0.is_empty() {
            return None;
        }
        Some(Self { metadata: metadata?, items: items? })
    }
}

impl Unread {
    fn items(&mut self, listed_as: (&str, &str)) -> Option<Vec<Result<Object, Nameless>>> {
        let mut items = Vec::new();
        if self.skip("null").is_some() {
            return Some(items);
        }
        self.skip("[")?;
        while self.skip("]").is_none() {
            if !items.is_empty() {
                self.skip(",")?;
            }
            let (item, length) = Object::parse_first(&self.0, Some(listed_as))?;
            items.push(item);
            self.0 = self.0.slice(length..);
        }
        Some(items)
    }

    fn value<T: DeserializeOwned>(&mut self) -> Option<T> {
        let mut values = serde_json::Deserializer::from_slice(&self.0).into_iter();
        let value = values.next()?.ok()?;
        self.0 = self.0.slice(values.byte_offset()..);
        Some(value)
    }

    /// Passes over `token` and the white space around it, if that is what comes next.
    fn skip(&mut self, token: &str) -> Option<()> {
        let rest = self.0.trim_ascii_start().strip_prefix(token.as_bytes())?;
        self.0 = self.0.slice_ref(rest.trim_ascii_start());
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parse(text: &str) -> Option<ListPage> {
        ListPage::parse(text.to_owned().into(), ("apps/v1", "Deployment"))
    }

    #[test]
    fn each_item_keeps_its_own_bytes_and_a_broken_one_costs_no_other() {
        let sound = json!({"metadata": {"name": "a"}, "spec": {"text": "]},\"items\":["}});
        let items = json!([sound, {"metadata": 7}, 7, null, sound]);
        let list = json!({"kind": "List", "items": items, "metadata": {"continue": "next"}});
        for text in [format!("{list}"), format!(" {list:#}\n")] {
            let page = parse(&text).unwrap();
            assert_eq!(page.metadata.r#continue, "next");
            let values = page.items.iter().map(|item| item.as_ref().ok()?.value().ok());
            let sound = Some(sound.clone());
            assert_eq!(Vec::from_iter(values), [sound.clone(), None, None, None, sound]);
        }
    }

    #[test]
    fn only_a_whole_list_is_a_page() {
        for items in ["[]", "null", r#"[{"metadata":{"name":"a"}},{}]"#] {
            let whole = format!(r#"{{"metadata":{{}},"items":{items}}}"#);
            assert!(parse(&whole).is_some(), "{whole}");
            assert!((0..whole.len()).all(|cut| parse(&whole[..cut]).is_none()), "{whole}");
            assert!(parse(&format!("{whole}{whole}")).is_none());
        }
        for other in [
            r#"{"metadata":{}}"#,
            r#"{"items":[]}"#,
            r#"{"metadata":{},"items":[{},]}"#,
            r#"{"metadata":{},"items":[{}{}]}"#,
        ] {
            assert!(parse(other).is_none(), "{other}");
        }
    }
}
