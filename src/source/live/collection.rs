//! The requests that list and watch one kind. Nothing here sends them.

use kube::core::params::{ListParams, WatchParams};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::discovery::ServedResource;
use super::read::Read;
use super::requests::HttpRequest;
use crate::schema::keys;
use crate::store::Filter;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

type Built = Result<HttpRequest, kube::core::request::Error>;

#[derive(Clone, Copy)]
pub enum ListDetail {
    Whole,
    Names,
}

/// The objects that a read asks for, at the place where the server has them.
#[derive(Clone)]
pub struct Collection {
    path: kube::core::Request,
    selectors: ListParams,
}

impl Collection {
    pub fn new(read: &Read, endpoint: &ServedResource) -> Self {
        let mut segments = match &*read.kind.group {
            "" => vec!["api", &endpoint.version],
            group => vec!["apis", group, &endpoint.version],
        };
        if let Some(namespace) = &read.namespace {
            segments.push("namespaces");
            segments.push(namespace);
        }
        segments.push(&endpoint.plural);
        let path: String = segments.into_iter().map(|name| format!("/{}", escape(name))).collect();
        Self { path: kube::core::Request::new(path), selectors: selectors(&read.filter) }
    }

    pub fn page(&self, limit: Option<u32>, continue_token: &str, detail: ListDetail) -> Built {
        let page = ListParams { limit, ..self.selectors.clone() }.continue_token(continue_token);
        match detail {
            ListDetail::Whole => self.path.list(&page),
            ListDetail::Names => self.path.list_metadata(&page),
        }
    }

    pub fn watch(&self, resource_version: &str, seconds: u32) -> Built {
        let ListParams { label_selector, field_selector, .. } = self.selectors.clone();
        let watch = WatchParams { label_selector, field_selector, ..WatchParams::default() };
        self.path.watch(&watch.timeout(seconds), resource_version)
    }
}

/// Names come from flags and from objects, and none may lead to another path.
fn escape(name: &str) -> String {
    match name {
        // A server decodes a path once, and may then resolve its dots.
        "." | ".." => name.replace('.', "%252E"),
        _ => utf8_percent_encode(name, ESCAPED).to_string(),
    }
}

fn selectors(filter: &Filter) -> ListParams {
    let all = ListParams::default();
    match filter {
        Filter::All => all,
        Filter::Cluster(name) => all.labels(&format!("{}={name}", keys::CLUSTER_NAME)),
        Filter::Unlabelled => all.labels(&format!("!{}", keys::CLUSTER_NAME)),
        Filter::Controllers => all.labels(&keys::controllers_selector()),
        Filter::Labels(selector) if selector.is_empty() => all,
        Filter::Labels(selector) => all.labels(selector),
        Filter::Name(name) => all.fields(&format!("metadata.name={name}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::kinds::GroupKind;

    #[test]
    fn no_name_changes_the_path() {
        for (name, escaped) in [
            ("a.b-c", "a.b-c"),
            ("../x", "..%2Fx"),
            ("..", "%252E%252E"),
            ("a?b#c é", "a%3Fb%23c%20%C3%A9"),
        ] {
            let read = Read::new(
                &GroupKind::new(name, "Kind"),
                Some(name.to_owned()),
                Filter::Name("a&b".to_owned()),
            );
            let collection = Collection::new(
                &read,
                &ServedResource { version: "v1".to_owned(), plural: name.to_owned() },
            );
            for request in [
                collection.page(None, "", ListDetail::Whole).unwrap(),
                collection.watch("7", 60).unwrap(),
            ] {
                assert_eq!(
                    request.uri().path(),
                    format!("/apis/{escaped}/v1/namespaces/{escaped}/{escaped}")
                );
                assert!(
                    request.uri().query().unwrap().contains("fieldSelector=metadata.name%3Da%26b")
                );
            }
        }
    }
}
