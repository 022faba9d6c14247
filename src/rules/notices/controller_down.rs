//! Reports a controller that does not run. No status looks stale then, because nothing is written.

use crate::analysis::{Code, Finding, Subject};
use crate::model::DownController;
use crate::rules::commands;
use crate::rules::context::Options;
use crate::schema::keys;
use crate::words;

pub fn finding(down: &DownController, options: &Options) -> Finding {
    let (namespace, name) = (&down.deployment.object.namespace, &down.deployment.object.name);
    let (state, resource) = if down.is_scaled_to_zero {
        ("is scaled to zero".to_owned(), "deployments.apps")
    } else {
        let lasting = words::lasting(down.since.map(|since| options.now.duration_since(since)));
        (format!("has had no available Pod{lasting}"), "pods")
    };
    let message = format!(
        "The {} controller is down: its Deployment {namespace}/{name} {state}. Until it runs, it \
         replaces and repairs nothing, and the statuses that it writes may be old.",
        down.provider
    );
    let label = format!("{}={}", keys::PROVIDER, down.provider);
    Finding::new(Code::ControllerDown, Subject::Fleet, message)
        .about(&down.deployment.reference())
        .keyed(namespace)
        .since(down.since)
        .next(commands::kubectl(options, ["-n", namespace, "describe", resource, "-l", &label]))
}
