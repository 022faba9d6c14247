//! `history`: works out past rollouts from today's objects, and from those of `--base`.

use anyhow::{Result, bail};

use crate::cli::args::{GlobalFlags, HistoryArgs};
use crate::cli::publish::{self, Exit};
use crate::cli::read::{self, Input, LoadedFleet, NoSuchCluster};
use crate::model::Fleet;
use crate::render::View;
use crate::source::dump::Dump;
use crate::source::live::Wants;
use crate::store::Scope;
use crate::{report, rules};

pub async fn run(args: &HistoryArgs, flags: &GlobalFlags) -> Result<Exit> {
    let base = if args.base.is_empty() { None } else { Some(read::load_dump(&args.base, flags)?) };
    let earlier = base.as_ref().map(|dump| &dump.store);
    let input = Input { earlier, ..Input::open(flags)? };
    let target = args.name.target();
    let mut today = read::with_target(&input, target, input.scope(target), async |scope, focus| {
        Ok(LoadedFleet { focus, ..read_today(&input, scope).await? })
    })
    .await?;
    if let Some(base) = &base {
        check_base(base, &today)?;
    }

    let analysis = today.take_analysis();
    let LoadedFleet { store, options, scope, focus, .. } = today;
    let since = match args.since {
        Some(duration) => Some(options.now.saturating_sub(duration)?),
        None => None,
    };
    let fleet = Fleet::new(&store, &scope);
    let history = rules::history((&fleet, &scope), &analysis, &options, since, earlier);
    let history = history.narrowed(focus.as_ref());
    let analysis = analysis.narrowed(focus);

    let earlier_objects = earlier.into_iter().flat_map(|store| store.all());
    let objects = store.all().chain(earlier_objects).map(AsRef::as_ref);
    let mut report = publish::with_secrets(flags, objects, |secrets| {
        report::of_history(analysis, history, secrets)
    });
    publish::report(&mut report, View::History, target, flags)
}

/// The Cluster that the scope names may have been deleted, as long as `--base` has it.
async fn read_today(input: &Input<'_>, scope: Scope) -> Result<LoadedFleet> {
    let wants = Wants { provider_objects: true, ..Wants::default() };
    match LoadedFleet::read_scope(input, scope.clone(), &wants).await {
        Err(error) if error.is::<NoSuchCluster>() && is_in_base(input, &scope) => {
            let all_clusters = Scope { cluster: None, ..scope.clone() };
            let today = LoadedFleet::read_scope(input, all_clusters, &wants).await?;
            Ok(LoadedFleet { scope, analysis: None, ..today })
        }
        outcome => outcome,
    }
}

fn is_in_base(input: &Input, scope: &Scope) -> bool {
    input.earlier.is_some_and(|earlier| read::check_cluster_exists(earlier, scope).is_ok())
}

fn check_base(base: &Dump, today: &LoadedFleet) -> Result<()> {
    let now = today.options.now;
    if let Some(taken_at) = base.taken_at
        && taken_at > now
    {
        bail!("--base has to be earlier than the report, but {taken_at} is after {now}");
    }
    if Fleet::new(&base.store, &today.scope).ids().next().is_none() {
        bail!("--base has none of the selected Clusters");
    }
    Ok(())
}
