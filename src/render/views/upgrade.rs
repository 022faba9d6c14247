//! A fleet's upgrade on one screen: which Clusters can go ahead, and what the others need.

use std::collections::{BTreeMap, BTreeSet};

use super::{Detail, ViewOptions, findings, fleet, plan, readiness, release};
use crate::render::page::{Block, Tone};
use crate::report::{Cluster, Code, Finding, Report, Severity};
use crate::words;

/// The worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outlook {
    Stuck,
    NeedsPerson,
    Unknown,
    Ready,
    AlreadyThere,
    Deleting,
}

struct Prospect<'a> {
    cluster: &'a Cluster,
    outlook: Outlook,
    /// The findings that keep it from being ready, the worst first.
    obstacles: Vec<&'a Finding>,
}

pub fn page(report: &Report, version: &str, options: ViewOptions) -> Vec<Block> {
    let prospects = worst_first(report);
    let mut blocks = vec![answer(&prospects, version), Block::Gap];
    if options.detail == Detail::Full {
        blocks.extend([table(up_to(Outlook::Ready, &prospects), options), Block::Gap]);
        blocks.extend(plan::page(report, options));
        return blocks;
    }
    blocks.extend([table(up_to(Outlook::Unknown, &prospects), options), Block::Gap]);
    blocks.extend(below_the_table(report, &prospects, options));
    blocks.push(Block::plain("Give a Cluster's name, or -o wide, for its steps and what to do."));
    blocks
}

/// The same, with a row for each Cluster that is ready too, and each obstacle in full.
pub fn change_request(report: &Report, version: &str, options: ViewOptions) -> Vec<Block> {
    let prospects = worst_first(report);
    let mut blocks =
        vec![answer(&prospects, version), table(up_to(Outlook::Ready, &prospects), options)];
    blocks.extend(below_the_table(report, &prospects, options));
    for Prospect { cluster, obstacles, .. } in up_to(Outlook::Unknown, &prospects) {
        let body = findings::list(obstacles.iter().copied(), options);
        blocks.push(Block::Story { tone: Tone::Bad, title: cluster.title(), clusters: 1, body });
    }
    let mut grounds = vec![Block::plain(release(report))];
    for assumption in report.plan.iter().flat_map(|plan| &plan.totals.assumptions) {
        grounds.push(Block::Item(Tone::Plain, "assumed".to_owned(), assumption.clone()));
    }
    blocks.push(Block::Aside("What this plan assumes", grounds));
    blocks
}

fn worst_first(report: &Report) -> Vec<Prospect<'_>> {
    let mut prospects = Vec::from_iter(report.clusters.iter().map(Prospect::of));
    prospects.sort_by_key(|prospect| prospect.outlook);
    prospects
}

/// Those with this outlook or a worse one.
fn up_to<'a>(best: Outlook, worst_first: &'a [Prospect<'a>]) -> &'a [Prospect<'a>] {
    &worst_first[..worst_first.partition_point(|prospect| prospect.outlook <= best)]
}

fn below_the_table(report: &Report, prospects: &[Prospect], options: ViewOptions) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (outlook, title) in [
        (Outlook::Ready, "Ready"),
        (Outlook::AlreadyThere, "At that version already"),
        (Outlook::Deleting, "Being deleted"),
    ] {
        let alike = prospects.iter().filter(|prospect| prospect.outlook == outlook);
        let clusters = Vec::from_iter(alike.map(|prospect| prospect.cluster));
        if !clusters.is_empty() {
            blocks.push(Block::plain(format!("{title}: {}", summary(&clusters))));
        }
    }
    blocks.extend(warnings_on_the_way(prospects));
    blocks.extend(readiness::not_checked(&Vec::from_iter(&report.clusters)).map(Block::plain));
    blocks.extend(findings::list(&report.findings, options));
    blocks
}

impl<'a> Prospect<'a> {
    fn of(cluster: &'a Cluster) -> Self {
        let mut obstacles = Vec::new();
        for finding in &cluster.findings {
            obstacles.extend(outlook_with(finding).map(|outlook| (outlook, finding)));
        }
        // A finding that says what it needs names a cause, where the others may only observe it.
        obstacles.sort_by_key(|(outlook, finding)| (*outlook, finding.needs.is_none()));

        let is_deleting = cluster.findings.iter().any(|finding| finding.code == Code::Deleting);
        let has_news = obstacles.iter().any(|(_, it)| !it.preexisting || it.is_blind_spot());
        let outlook = match obstacles.first() {
            _ if is_deleting => Outlook::Deleting,
            _ if !cluster.is_changed && !has_news => Outlook::AlreadyThere,
            Some((worst, _)) => *worst,
            None => Outlook::Ready,
        };
        Self { cluster, outlook, obstacles: obstacles.into_iter().map(|(_, it)| it).collect() }
    }
}

/// None for a finding with which the upgrade can go ahead.
fn outlook_with(finding: &Finding) -> Option<Outlook> {
    match finding.code {
        Code::Paused | Code::OnDelete | Code::UpgradeDeferred => Some(Outlook::NeedsPerson),
        Code::Refused | Code::MinorDowngrade => Some(Outlook::Stuck),
        _ if finding.is_blocker() => Some(Outlook::Stuck),
        _ if finding.severity == Severity::Info => None,
        Code::Unreachable => Some(Outlook::Stuck),
        Code::NotReady | Code::Failing => Some(Outlook::NeedsPerson),
        Code::Prerequisite if finding.needs.is_some() => Some(Outlook::NeedsPerson),
        _ if finding.severity == Severity::Error => Some(Outlook::NeedsPerson),
        _ if finding.is_not_predicted() || finding.is_blind_spot() => Some(Outlook::Unknown),
        _ => None,
    }
}

fn answer(prospects: &[Prospect], version: &str) -> Block {
    let count = |outlook| prospects.iter().filter(|it| it.outlook == outlook).count();
    let ready = count(Outlook::Ready);
    let are_ready = words::agree(ready, "Cluster is ready", "Clusters are ready");
    let mut line = format!("Upgrade to {version}: {ready} {are_ready}");
    let needing = count(Outlook::NeedsPerson);
    let (there, deleting) = (count(Outlook::AlreadyThere), count(Outlook::Deleting));
    let others = words::tally([
        (count(Outlook::Stuck), "would get stuck"),
        (needing, words::agree(needing, "needs action first", "need action first")),
        (count(Outlook::Unknown), "cannot be predicted"),
        (there, words::agree(there, "has that version already", "have that version already")),
        (deleting, words::agree(deleting, "is being deleted", "are being deleted")),
    ]);
    if !others.is_empty() {
        line += &format!(", {others}");
    }
    let costs = prospects.iter().filter_map(|prospect| prospect.cluster.cost);
    let replacements = costs.map(|cost| cost.replacements).sum();
    if replacements > 0 {
        line += &format!("; it would take {}", words::count(replacements, "Machine replacement"));
    }
    Block::Line(Tone::Strong, line)
}

fn table(prospects: &[Prospect], options: ViewOptions) -> Block {
    let mut rows = Vec::new();
    for Prospect { cluster, outlook, obstacles } in prospects {
        let go = match outlook {
            Outlook::Stuck => "stuck",
            Outlook::NeedsPerson => "not yet",
            Outlook::Unknown => "unknown",
            Outlook::Ready | Outlook::AlreadyThere | Outlook::Deleting => "ready",
        };
        rows.push([
            cluster.title(),
            go.to_owned(),
            cluster.cost.map(|cost| cost.replacements.to_string()).unwrap_or_default(),
            cluster.cost.and_then(|cost| cost.time()).unwrap_or_default(),
            needs(obstacles, options),
        ]);
    }
    Block::table_sparing(
        &["OUTLOOK"],
        ["CLUSTER", "OUTLOOK", "REPLACEMENTS", "WOULD TAKE", "NEEDS"],
        rows,
    )
}

fn needs(obstacles: &[&Finding], options: ViewOptions) -> String {
    let mut needs: Vec<String> = Vec::new();
    for finding in obstacles {
        let need = need(finding, options);
        if !needs.contains(&need) {
            needs.push(need);
        }
    }
    let more = needs.len().saturating_sub(options.most(1));
    needs.truncate(options.most(1));
    if more > 0 {
        return format!("{} (and {more} more)", needs.join("; "));
    }
    needs.join("; ")
}

fn need(finding: &Finding, options: ViewOptions) -> String {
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

/// `12 Clusters; it would take about 3h for the slowest Cluster`.
fn summary(clusters: &[&Cluster]) -> String {
    let names = fleet::in_one_line(clusters);
    match readiness::time(clusters) {
        Some(time) => format!("{names}; it would take {time}"),
        None => names,
    }
}

/// The warnings that stop no upgrade, so that none goes unmentioned.
fn warnings_on_the_way(prospects: &[Prospect]) -> Option<Block> {
    let mut clusters_by_code: BTreeMap<String, usize> = BTreeMap::new();
    for prospect in prospects.iter().filter(|prospect| prospect.outlook <= Outlook::Ready) {
        let mut codes = BTreeSet::new();
        for finding in &prospect.cluster.findings {
            let is_warning = finding.severity != Severity::Info && !finding.preexisting;
            if is_warning && outlook_with(finding).is_none() {
                codes.insert(words::code(finding.code));
            }
        }
        for code in codes {
            *clusters_by_code.entry(code).or_default() += 1;
        }
    }
    let mut counted = Vec::new();
    for (code, clusters) in clusters_by_code {
        counted.push(format!("{code} in {}", words::count(clusters, "Cluster")));
    }
    let line = format!("Warnings that would not stop it: {}", counted.join(", "));
    (!counted.is_empty()).then_some(Block::Line(Tone::Warning, line))
}
