//! A fleet's upgrade on one screen: which Clusters can go ahead, and what the others need first.

use std::collections::{BTreeMap, BTreeSet};

use super::options::{Detail, ViewOptions};
use super::{findings, fleet, header, plan, readiness};
use crate::render::page::{Block, Tone};
use crate::report::{Cluster, Code, Finding, Report, Severity};
use crate::words;

pub fn page(report: &Report, version: &str, options: ViewOptions) -> Vec<Block> {
    let upgrades = worst_first(report);
    let mut blocks = vec![answer(&upgrades, version), Block::BlankLine];
    if options.detail == Detail::Full {
        blocks.extend([table(up_to(Outlook::Ready, &upgrades), options), Block::BlankLine]);
        blocks.extend(plan::page(report, options));
        return blocks;
    }
    blocks.extend([table(up_to(Outlook::Unknown, &upgrades), options), Block::BlankLine]);
    blocks.extend(below_the_table(report, &upgrades, options));
    blocks.push(Block::plain("Give a Cluster's name, or -o wide, for its steps and what to do."));
    blocks
}

/// Unlike [`page`], this has a row for each Cluster that is ready too, and each obstacle in full.
pub fn change_request(report: &Report, version: &str, options: ViewOptions) -> Vec<Block> {
    let upgrades = worst_first(report);
    let mut blocks =
        vec![answer(&upgrades, version), table(up_to(Outlook::Ready, &upgrades), options)];
    blocks.extend(below_the_table(report, &upgrades, options));
    for ClusterUpgrade { cluster, obstacles, .. } in up_to(Outlook::Unknown, &upgrades) {
        let body = findings::list(obstacles.iter().copied(), options);
        blocks.push(Block::Section { tone: Tone::Bad, title: cluster.title(), clusters: 1, body });
    }
    blocks.push(header::release_and_assumptions(report));
    blocks
}

/// How one Cluster's upgrade would go, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outlook {
    Stuck,
    NeedsAction,
    Unknown,
    Ready,
    AlreadyUpgraded,
    Deleting,
}

struct ClusterUpgrade<'a> {
    cluster: &'a Cluster,
    outlook: Outlook,
    /// These findings keep the Cluster from being ready. The worst comes first.
    obstacles: Vec<&'a Finding>,
}

impl<'a> ClusterUpgrade<'a> {
    fn of(cluster: &'a Cluster) -> Self {
        let mut obstacles = Vec::from_iter(&cluster.findings);
        obstacles.retain(|finding| outlook_with(finding) != Outlook::Ready);
        // A finding that says what it needs names a cause, where the others may only observe it.
        obstacles.sort_by_key(|finding| (outlook_with(finding), finding.needs.is_none()));

        let has_new_obstacle = obstacles
            .iter()
            .any(|finding| !finding.preexisting || finding.is_about_unread_objects());
        let outlook = if cluster.findings.iter().any(|finding| finding.code == Code::Deleting) {
            Outlook::Deleting
        } else if !cluster.is_changed && !has_new_obstacle {
            Outlook::AlreadyUpgraded
        } else if let Some(worst) = obstacles.first() {
            outlook_with(worst)
        } else {
            Outlook::Ready
        };
        Self { cluster, outlook, obstacles }
    }
}

/// Returns the outlook that a Cluster would have with only this finding.
fn outlook_with(finding: &Finding) -> Outlook {
    match finding.code {
        Code::Paused | Code::OnDelete | Code::UpgradeDeferred => Outlook::NeedsAction,
        Code::Refused | Code::MinorDowngrade => Outlook::Stuck,
        _ if finding.is_blocker() => Outlook::Stuck,
        _ if finding.severity == Severity::Info => Outlook::Ready,
        Code::Unreachable => Outlook::Stuck,
        Code::NotReady | Code::Failing => Outlook::NeedsAction,
        Code::Prerequisite if finding.needs.is_some() => Outlook::NeedsAction,
        _ if finding.severity == Severity::Error => Outlook::NeedsAction,
        _ if finding.is_not_predicted() || finding.is_about_unread_objects() => Outlook::Unknown,
        _ => Outlook::Ready,
    }
}

fn worst_first(report: &Report) -> Vec<ClusterUpgrade<'_>> {
    let mut upgrades = Vec::from_iter(report.clusters.iter().map(ClusterUpgrade::of));
    upgrades.sort_by_key(|upgrade| upgrade.outlook);
    upgrades
}

/// Returns the upgrades with this outlook or a worse one.
fn up_to<'a>(best: Outlook, worst_first: &'a [ClusterUpgrade<'a>]) -> &'a [ClusterUpgrade<'a>] {
    &worst_first[..worst_first.partition_point(|upgrade| upgrade.outlook <= best)]
}

fn clusters_with<'a>(outlook: Outlook, upgrades: &[ClusterUpgrade<'a>]) -> Vec<&'a Cluster> {
    let mut clusters = Vec::new();
    for upgrade in upgrades {
        if upgrade.outlook == outlook {
            clusters.push(upgrade.cluster);
        }
    }
    clusters
}

fn answer(upgrades: &[ClusterUpgrade], version: &str) -> Block {
    let ready = clusters_with(Outlook::Ready, upgrades).len();
    let are_ready = words::agree(ready, "Cluster is ready", "Clusters are ready");
    let mut line = format!("Upgrade to {version}: {ready} {are_ready}");

    let stuck = clusters_with(Outlook::Stuck, upgrades).len();
    let waiting = clusters_with(Outlook::NeedsAction, upgrades).len();
    let unknown = clusters_with(Outlook::Unknown, upgrades).len();
    let upgraded = clusters_with(Outlook::AlreadyUpgraded, upgrades).len();
    let deleting = clusters_with(Outlook::Deleting, upgrades).len();
    let others = words::tally([
        (stuck, "would get stuck"),
        (waiting, words::agree(waiting, "needs action first", "need action first")),
        (unknown, "cannot be predicted"),
        (upgraded, words::agree(upgraded, "has that version already", "have that version already")),
        (deleting, words::agree(deleting, "is being deleted", "are being deleted")),
    ]);
    if !others.is_empty() {
        line += &format!(", {others}");
    }

    let mut replacements = 0;
    for upgrade in upgrades {
        replacements += upgrade.cluster.cost.unwrap_or_default().replacements;
    }
    if replacements > 0 {
        line += &format!("; it would take {}", words::count(replacements, "Machine replacement"));
    }
    Block::Line(Tone::Strong, line)
}

fn table(upgrades: &[ClusterUpgrade], options: ViewOptions) -> Block {
    let mut rows = Vec::new();
    for ClusterUpgrade { cluster, outlook, obstacles } in upgrades {
        let outlook = match outlook {
            Outlook::Stuck => "stuck",
            Outlook::NeedsAction => "not yet",
            Outlook::Unknown => "unknown",
            Outlook::Ready | Outlook::AlreadyUpgraded | Outlook::Deleting => "ready",
        };
        rows.push([
            cluster.title(),
            outlook.to_owned(),
            cluster.cost.map(|cost| cost.replacements.to_string()).unwrap_or_default(),
            cluster.cost.and_then(|cost| cost.time()).unwrap_or_default(),
            needs_cell(obstacles, options),
        ]);
    }
    let header = ["CLUSTER", "OUTLOOK", "REPLACEMENTS", "WOULD TAKE", "NEEDS"];
    Block::table_with_optional_columns(header, &["OUTLOOK"], rows)
}

/// A brief page says only what the worst obstacle needs.
fn needs_cell(obstacles: &[&Finding], options: ViewOptions) -> String {
    let mut needs: Vec<String> = Vec::new();
    for finding in obstacles {
        let need = what_would_clear(finding, options);
        if !needs.contains(&need) {
            needs.push(need);
        }
    }
    if options.detail == Detail::Brief && needs.len() > 1 {
        return format!("{} (and {} more)", needs[0], needs.len() - 1);
    }
    needs.join("; ")
}

fn what_would_clear(finding: &Finding, options: ViewOptions) -> String {
    if let Some(needs) = &finding.needs {
        return needs.clone();
    }
    let need = match finding.code {
        Code::Paused => "unpausing".to_owned(),
        Code::OnDelete => "Machines deleted by hand (OnDelete)".to_owned(),
        Code::UpgradeDeferred => "its upgrade no longer deferred".to_owned(),
        Code::Refused => "an edit that the server accepts".to_owned(),
        Code::MinorDowngrade => "a later target: it runs a newer minor".to_owned(),
        Code::NotPredicted => "a review: the effect is not predicted".to_owned(),
        Code::Unreadable => "access to objects that were not read".to_owned(),
        code => format!("a fix for {}", words::code(code)),
    };
    match finding.since {
        Some(since) => format!("{need} ({})", words::age(since, options.now)),
        None => need,
    }
}

fn below_the_table(
    report: &Report,
    upgrades: &[ClusterUpgrade],
    options: ViewOptions,
) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (outlook, title) in [
        (Outlook::Ready, "Ready"),
        (Outlook::AlreadyUpgraded, "At that version already"),
        (Outlook::Deleting, "Being deleted"),
    ] {
        let clusters = clusters_with(outlook, upgrades);
        if clusters.is_empty() {
            continue;
        }
        let mut line = format!("{title}: {}", fleet::names_or_count(&clusters));
        if let Some(duration) = readiness::duration(&clusters) {
            line += &format!("; it would take {duration}");
        }
        blocks.push(Block::plain(line));
    }
    blocks.extend(other_warnings(upgrades));
    blocks.extend(readiness::not_checked(&Vec::from_iter(&report.clusters)).map(Block::plain));
    blocks.extend(findings::list(&report.findings, options));
    blocks
}

/// Counts the warnings that would stop no upgrade, so that none goes unmentioned.
fn other_warnings(upgrades: &[ClusterUpgrade]) -> Option<Block> {
    let mut clusters_by_code: BTreeMap<String, usize> = BTreeMap::new();
    for upgrade in up_to(Outlook::Ready, upgrades) {
        let mut codes = BTreeSet::new();
        for finding in &upgrade.cluster.findings {
            let is_new_warning = finding.severity != Severity::Info && !finding.preexisting;
            if is_new_warning && outlook_with(finding) == Outlook::Ready {
                codes.insert(words::code(finding.code));
            }
        }
        for code in codes {
            *clusters_by_code.entry(code).or_default() += 1;
        }
    }
    if clusters_by_code.is_empty() {
        return None;
    }
    let mut counts = Vec::new();
    for (code, clusters) in clusters_by_code {
        counts.push(format!("{code} in {}", words::count(clusters, "Cluster")));
    }
    let line = format!("Other warnings: {}", counts.join(", "));
    Some(Block::Line(Tone::Warning, line))
}
