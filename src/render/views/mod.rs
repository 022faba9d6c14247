//! What each command says of a report. The first lines give the answer.

mod attention;
mod changes;
mod findings;
mod fleet;
mod gate;
mod group;
mod history;
mod machine;
mod overview;
mod plan;
mod readiness;
mod remediation;
mod rollout;
mod upgrade;
mod versions;

pub use findings::code_help;
pub use gate::failure;

use std::collections::HashMap;

use jiff::Timestamp;

use super::page::{Block, Importance, Tone};
use crate::report::{Category, Cluster, Code, Finding, Group, Report, Severity};
use crate::schema::installation::{Installation, ReleaseSource};
use crate::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Overview,
    Rollout,
    Versions,
    Remediation,
    Plan,
    History,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Like things are told once, and long lists are cut.
    Brief,
    Full,
}

/// The terms on which a report is told.
#[derive(Clone, Copy)]
struct ViewOptions {
    view: View,
    detail: Detail,
    now: Timestamp,
    is_cluster_named: bool,
    has_one_cluster: bool,
    /// The page is a plan on a pull request, where the stories are folded.
    is_comment: bool,
}

pub fn page(report: &Report, view: View, detail: Detail, is_cluster_named: bool) -> Vec<Block> {
    let options = ViewOptions::new(report, view, detail, is_cluster_named);
    let mut page = page_of_view(report, options);
    if let Some(gate) = &report.gate {
        gate::add_to(&mut page, gate, options);
    }
    page
}

/// A plan for a pull request, which starts with the gate.
pub fn comment(report: &Report, is_cluster_named: bool) -> Vec<Block> {
    let options = ViewOptions::new(report, View::Plan, Detail::Brief, is_cluster_named);
    let options = ViewOptions { is_comment: true, ..options };
    let mut page = plan::page(report, options);
    if let Some(gate) = &report.gate {
        gate::start_comment(&mut page, report, gate, options);
    }
    page
}

/// A fleet's upgrade to `version`, for someone who has to approve it.
pub fn change_request(report: &Report, version: &str) -> Vec<Block> {
    let options = ViewOptions::new(report, View::Plan, Detail::Brief, false);
    let mut page = upgrade::change_request(report, version, options);
    if let Some(gate) = &report.gate {
        gate::add_to(&mut page, gate, options);
    }
    page
}

fn page_of_view(report: &Report, options: ViewOptions) -> Vec<Block> {
    let view = options.view;
    let of_machine =
        report.focus.as_ref().filter(|focus| focus.machine.is_some()).zip(report.clusters.first());
    match view {
        View::Plan if let Some(version) = report.version_of_fleet_upgrade() => {
            upgrade::page(report, version, options)
        }
        View::Plan => plan::page(report, options),
        View::History => history::page(report, options),
        _ if report.clusters.is_empty() => {
            opening(report, Block::plain("No Clusters found"), options)
        }
        View::Overview | View::Rollout if let Some((focus, cluster)) = of_machine => {
            machine::page(report, cluster, focus, options)
        }
        View::Overview if report.focus.is_some() => {
            rollout::page(report, ViewOptions { view: View::Rollout, ..options })
        }
        View::Overview => overview::page(report, options),
        View::Rollout => rollout::page(report, options),
        View::Versions => versions::page(report, options),
        View::Remediation => remediation::page(report, options),
    }
}

/// What a page with one Cluster is about.
fn subject(report: &Report, cluster: &Cluster) -> String {
    let part = report.focus.as_ref().map(|focus| match &focus.machine {
        Some(machine) => format!("Machine {machine} of "),
        None => format!("{} of ", focus.group),
    });
    format!("{}Cluster {}", part.unwrap_or_default(), cluster.title())
}

/// The answer, and what it rests on.
fn opening(report: &Report, answer: Block, options: ViewOptions) -> Vec<Block> {
    [vec![answer], grounds(report, options)].concat()
}

fn grounds(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut blocks = vec![Block::plain(release(report)), Block::Gap];
    blocks.extend(findings::list(&report.findings, options));
    blocks.push(Block::Gap);
    blocks
}

fn release(report: &Report) -> String {
    let Installation { core, control_plane, providers } = report.cluster_api;
    let [core, control_plane] =
        [core, control_plane].map(|it| format!("{}, from {}", it.releases, source(it.source)));
    let kubeadm = (control_plane != core).then(|| format!("kubeadm control plane {control_plane}"));
    let others = providers.iter().filter_map(|it| match it.source {
        ReleaseSource::Manifests => Some(format!("{} {}, assumed", it.name, it.releases)),
        source => source.names_the_release().then(|| format!("{} {}", it.name, it.releases)),
    });
    [format!("Cluster API {core}")]
        .into_iter()
        .chain(kubeadm)
        .chain(others)
        .collect::<Vec<_>>()
        .join("; ")
}

fn source(source: ReleaseSource) -> &'static str {
    match source {
        ReleaseSource::Flag => "--capi-version",
        ReleaseSource::ControllerImage => "the controller's image",
        ReleaseSource::ProviderInventory => "clusterctl's inventory",
        ReleaseSource::Operator => "the Cluster API Operator",
        ReleaseSource::CrdAnnotation => "the CRD's annotation",
        ReleaseSource::CrdVersions => "the CRD's versions",
        ReleaseSource::ApiDiscovery => "the API versions served",
        ReleaseSource::ObjectTraces => "what its controllers wrote",
        ReleaseSource::Manifests => "the manifests",
    }
}

impl ViewOptions {
    fn new(report: &Report, view: View, detail: Detail, is_cluster_named: bool) -> Self {
        let has_one_cluster = report.clusters.len() == 1;
        Self { view, detail, now: report.at, is_cluster_named, has_one_cluster, is_comment: false }
    }

    /// Only a comment has to fit a size, and so to know what may be left out.
    fn ranked(self, importance: Importance, blocks: Vec<Block>) -> Vec<Block> {
        if self.is_comment && !blocks.is_empty() {
            vec![Block::Ranked(importance, blocks)]
        } else {
            blocks
        }
    }

    /// The findings that belong with a Cluster's Machines in this view.
    fn findings(self, cluster: &Cluster) -> impl Iterator<Item = &Finding> {
        cluster.findings.iter().filter(move |finding| match (self.view, finding.category) {
            (View::Plan, Category::Blocker) => true,
            (View::Plan, _) => {
                !finding.preexisting || finding.is_blind_spot() || finding.code == Code::RolloutLoop
            }
            (View::Overview, Category::Skew) => false,
            (_, Category::Skew) => finding.severity == Severity::Error,
            _ => true,
        })
    }

    /// How many entries of a list to show, where a brief page has room for `brief`.
    fn most(self, brief: usize) -> usize {
        if self.detail == Detail::Full { usize::MAX } else { brief }
    }

    /// A reader who asks for every column gets them all.
    fn spare(self, columns: &'static [&'static str]) -> &'static [&'static str] {
        if self.detail == Detail::Full { &[] } else { columns }
    }

    /// A table, cut short on a brief page.
    fn table<const N: usize>(
        self,
        spare: &'static [&'static str],
        header: [&'static str; N],
        mut rows: Vec<[String; N]>,
    ) -> Vec<Block> {
        const MOST_ROWS: usize = 12;
        let more = rows.len().saturating_sub(self.most(MOST_ROWS));
        rows.truncate(self.most(MOST_ROWS));
        let table =
            (!rows.is_empty()).then(|| Block::table_sparing(self.spare(spare), header, rows));
        let rest = (more > 0).then(|| Block::plain(format!("and {more} more (-o wide lists all)")));
        [Block::Gap].into_iter().chain(table).chain(rest).chain([Block::Gap]).collect()
    }
}

/// Counts groups by their kind, as in `1 RKEControlPlane and 2 MachinePools`.
fn count_by_kind(groups: &[&Group]) -> String {
    let mut counts = Vec::new();
    for same_kind in grouped(groups, |group| &group.kind) {
        counts.push(words::count(same_kind.len(), &same_kind[0].kind));
    }
    words::list_up_to(counts, usize::MAX)
}

/// `2 of 3 Machines`.
fn share(part: usize, whole: usize) -> String {
    if whole == 0 {
        return words::count(part, "Machine");
    }
    format!("{part} of {}", words::count(whole, "Machine"))
}

fn tone(severity: Severity) -> Tone {
    match severity {
        Severity::Error => Tone::Bad,
        Severity::Warning => Tone::Warning,
        Severity::Info => Tone::Plain,
    }
}

/// Sorts `items` into groups with equal keys, in the order in which each key first appears.
fn grouped<T, K: Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<T>>::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}
