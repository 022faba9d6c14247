//! `overview`, `rollout`, `versions` and `remediation`: four views of one analysis of the Clusters
//! as they are now.

use anyhow::Result;

use crate::cli::args::{GlobalFlags, OutputFormat};
use crate::cli::console;
use crate::cli::gate::FailOn;
use crate::cli::publish::{self, Exit};
use crate::cli::read::{self, Input, LoadedFleet};
use crate::cli::target::TargetName;
use crate::render::View;
use crate::source::live::Wants;
use crate::{report, words};

pub async fn run(view: View, target: Option<&TargetName>, flags: &GlobalFlags) -> Result<Exit> {
    let input = Input::open(flags)?;
    let wants = Wants { provider_objects: needs_verdicts(view, flags), ..Wants::default() };
    let mut loaded = LoadedFleet::read(&input, target, input.scope(target), &wants).await?;
    read::add_workload_cluster(&mut loaded, flags).await?;

    let analysis = loaded.take_analysis().narrowed(loaded.focus.take());
    let objects = loaded.store.all().map(AsRef::as_ref);
    let mut report =
        publish::with_secrets(flags, objects, |secrets| report::of_analysis(analysis, secrets));
    if report.clusters.is_empty()
        && let Some(namespaces) = &loaded.scope.namespaces
    {
        let namespaces = words::list(namespaces);
        console::say(&format!(
            "Only namespace {namespaces} was searched. Use -A for all namespaces."
        ));
    }
    let exit = publish::report(&mut report, view, target, flags);
    // The process ends here, and freeing a fleet object by object takes longer than printing it.
    std::mem::forget((input, loaded, report));
    exit
}

/// Whether each Machine has to be compared with its templates. `versions` can skip that, and the
/// reads that it takes, unless its metrics or its gate need the verdicts.
fn needs_verdicts(view: View, flags: &GlobalFlags) -> bool {
    view != View::Versions
        || flags.output == Some(OutputFormat::Prometheus)
        || flags.fail_on.iter().any(|condition| !matches!(condition, FailOn::Skew | FailOn::Stale))
}
