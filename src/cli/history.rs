//! `history`: reads today's objects, and perhaps earlier ones.

use anyhow::{Result, bail};

use super::args::{GlobalFlags, HistoryArgs, Subject};
use super::input::{self, Input, Reading};
use super::lookup;
use super::names::{self, NoSuchCluster};
use crate::model::Fleet;
use crate::report::{self, Report};
use crate::rules;
use crate::source::live::Wants;
use crate::store::Scope;

pub async fn run(arguments: &HistoryArgs, flags: &GlobalFlags) -> Result<Report> {
    let base =
        (!arguments.base.is_empty()).then(|| input::load(&arguments.base, flags)).transpose()?;
    let earlier = base.as_ref().map(|dump| &dump.store);
    let input = Input { earlier, ..Input::open(flags)? };
    let subject = &arguments.subject;
    let mut reading = lookup::about(&input, subject, input.scope(subject), async |scope, focus| {
        Ok(Reading { focus, ..read_today(&input, scope).await? })
    })
    .await?;
    let analysis = reading.take_analysis();
    let Reading { store, options, scope, focus, .. } = reading;
    if let Some(taken_at) =
        base.as_ref().and_then(|dump| dump.taken_at).filter(|at| *at > options.now)
    {
        bail!(
            "--base was taken at {taken_at}, which is after {}; give it the earlier objects",
            options.now
        );
    }
    if earlier.is_some_and(|earlier| Fleet::new(earlier, &scope).ids().next().is_none()) {
        bail!("--base has none of the Clusters in scope");
    }

    let fleet = Fleet::new(&store, &scope);
    let since = arguments.since.map(|window| options.now.saturating_sub(window)).transpose()?;
    let past = rules::history((&fleet, &scope), &analysis, &options, since, earlier);
    let past = past.narrowed(focus.as_ref());
    let objects = store.all().chain(earlier.into_iter().flat_map(|earlier| earlier.all()));
    let analysis = analysis.narrowed(focus);
    Ok(input::with_secrets(flags, objects.map(AsRef::as_ref), |secrets| {
        report::of_history(analysis, past, secrets)
    }))
}

/// The Cluster that the scope names may have gone, as long as the base has it.
async fn read_today(input: &Input<'_>, scope: Scope) -> Result<Reading> {
    let wants = Wants { parts: true, ..Wants::default() };
    let is_in_base = input.earlier.is_some_and(|earlier| names::check(earlier, &scope).is_ok());
    match input.read(&Subject::default(), scope.clone(), &wants).await {
        Err(error) if error.is::<NoSuchCluster>() && is_in_base => {
            let around = Scope { cluster: None, ..scope.clone() };
            let reading = input.read(&Subject::default(), around, &wants).await?;
            Ok(Reading { scope, analysis: None, ..reading })
        }
        outcome => outcome,
    }
}
