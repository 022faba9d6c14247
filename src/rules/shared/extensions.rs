//! Who serves a runtime hook. Upstream: `CallAllExtensions` in `internal/runtime/client/client.go`.
//! It also asks each extension's `namespaceSelector`, which needs the Namespace's labels, so all
//! that have a handler are named.

use crate::analysis::Finding;
use crate::model::Extension;
use crate::rules::commands::kubectl;
use crate::rules::context::Context;
use crate::schema::kinds;
use crate::words;

/// `said` names the hook. `blocker` makes the finding from the advice.
pub fn leading_to_server(cx: Context, said: &str, blocker: impl Fn(&str) -> Finding) -> Finding {
    let serves =
        |extension: &Extension| extension.hooks.iter().any(|hook| said.contains(hook.as_str()));
    let serving: Vec<Extension> = cx.cluster.extensions().filter(serves).collect();
    let list = kubectl(cx.options, ["get", &kinds::EXTENSION_CONFIG.resource(), "-o", "yaml"]);
    let names = words::list(serving.iter().map(|extension| &extension.name));
    match serving.as_slice() {
        [] => blocker(
            "Its runtime extension has to let it go on: find it among the ExtensionConfigs.",
        )
        .next(list),
        [only] => {
            let log = |(namespace, name): &(String, String)| {
                kubectl(
                    cx.options,
                    ["-n", namespace, "logs", &format!("service/{name}"), "--tail=200"],
                )
            };
            let advice = format!("ExtensionConfig {names} serves it, and has to let it go on.");
            blocker(&advice).next(only.service.as_ref().map_or(list, log))
        }
        _ => blocker(&format!(
            "The ExtensionConfigs {names} serve it, and each has to let it go on."
        ))
        .next(list),
    }
}
