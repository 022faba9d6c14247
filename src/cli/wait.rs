//! `rollout --wait`: keeps the objects current by watching them, and judges them again until nothing is left to do.

use super::args::{Kubernetes, Options, Rollout};
use super::input::{self, Input, Origin};
use super::{Exit, console, publish};
use crate::explain;
use crate::render::View;
use crate::report::{Category, Cluster, Report, Verdict, words};
use crate::schema::version;
use crate::source::live::kubeconfig::Target;
use crate::source::live::{Interruption, Mirror, Prompts, Session, Wants, Watch};
use crate::store::Scope;
use anyhow::{Result, bail};
use std::collections::BTreeSet;
use std::time::Duration;
use tokio::time::{Instant, sleep, timeout_at};

/// Each kind has a watch of its own, so "finished" has to hold until the others have caught up.
const SETTLING: Duration = Duration::from_secs(1);
/// Time alone changes verdicts and makes blockers, so they are judged this often without any event.
const TICK: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

pub async fn run(arguments: &Rollout, options: &Options) -> Result<Exit> {
    if !options.from.is_empty() || options.at.is_some() {
        bail!("--wait follows a live cluster in real time, so --from and --at do not apply");
    }
    let input = Input::open(options)?;
    let (scope, wants) = (input.scope(&arguments.subject), Wants { parts: true, watched: true, ..Wants::default() });
    let Origin::Server(target) = &input.origin else { bail!("--wait needs a live cluster") };
    let deadline = Instant::now() + arguments.timeout;
    let (session, mirror) = input::read_server(target, options, &scope, &wants).await?;
    let mut follower = Follower {
        target,
        options,
        scope: &scope,
        wants,
        watch: Watch::new(session),
        mirror,
        has_watched: false,
        board: Board::default(),
    };

    let (deadline, mut finished_since) = (deadline.max(Instant::now()), None);
    loop {
        let report = follower.judge();
        if report.clusters.is_empty() {
            bail!("there is nothing to wait for: no Cluster is in scope");
        }
        let open = open_points(&report, arguments.for_version.as_ref());
        let is_finished = open.is_empty() && !follower.mirror.has_failed_lists();
        finished_since = finished_since.or(Some(Instant::now())).filter(|_| is_finished);
        if finished_since.is_some_and(|since| since.elapsed() >= SETTLING) {
            by_status(&report).for_each(|remark| console::say(&remark));
            console::say("Finished");
            return publish(&report, View::Rollout, &arguments.subject, options);
        }
        follower.board.show(open);
        let (patience, grace) = if is_finished { (SETTLING, 3 * SETTLING) } else { (TICK, Duration::ZERO) };
        match timeout_at(deadline + grace, follower.advance(patience)).await {
            Ok(Ok(Continuity::Kept)) if is_finished || Instant::now() < deadline => {}
            Ok(Ok(Continuity::Broken)) => finished_since = None,
            Ok(Err(error)) => return Err(error),
            _ => {
                let left = words::list(follower.board.points.iter().map(|point| &point.text));
                console::say(&format!("Not finished after {:?}: {left}", arguments.timeout));
                return publish(&report, View::Rollout, &arguments.subject, options).map(|_| Exit::Failed);
            }
        }
    }
}

struct Follower<'a> {
    target: &'a Target,
    options: &'a Options,
    scope: &'a Scope,
    wants: Wants,
    watch: Watch,
    mirror: Mirror,
    has_watched: bool,
    board: Board,
}

/// Whether every change since the last look was seen.
enum Continuity {
    Kept,
    Broken,
}

impl Follower<'_> {
    fn judge(&self) -> Report {
        let store = self.mirror.store();
        explain::report(&store, self.scope, &input::question(self.options, &store, None))
    }

    async fn advance(&mut self, patience: Duration) -> Result<Continuity> {
        let mut trouble = match self.watch.update(&mut self.mirror, patience).await {
            Ok(()) if self.mirror.has_failed_lists() => "a list failed".to_owned(),
            Ok(()) => {
                self.has_watched = true;
                return Ok(Continuity::Kept);
            }
            Err(Interruption::Lost(why)) => why,
            // A server that is starting refuses for a moment what it will allow.
            Err(Interruption::Refused(error)) if !self.has_watched => return Err(error),
            Err(Interruption::Refused(error)) => error.to_string(),
        };
        let mut pause = SETTLING / 4;
        loop {
            self.board.show(vec![Point::new(format!("Reconnecting: {trouble}"))]);
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
            match self.read_again().await {
                Ok(()) => return Ok(Continuity::Broken),
                Err(error) => trouble = format!("{error:#}"),
            }
        }
    }

    /// With a new session, since credentials may have expired during a long wait.
    async fn read_again(&mut self) -> Result<()> {
        let session = Session::connect(self.target, self.options.connection.request_timeout, Prompts::Silenced).await?;
        let mirror = input::read_mirror(&session, self.options, self.scope, &self.wants).await?;
        if mirror.sees_less_than(&self.mirror) {
            bail!("the server does not yet list all that it did before");
        }
        (self.watch, self.mirror) = (Watch::new(session), mirror);
        Ok(())
    }
}

/// Something that is still waited for.
struct Point {
    /// The same for as long as the point is, while its text may count the minutes.
    identity: String,
    text: String,
}

impl Point {
    fn new(text: String) -> Self {
        Self { identity: text.clone(), text }
    }
}

/// Redrawn on a terminal; in a log, a line for each point that is new.
#[derive(Default)]
struct Board {
    points: Vec<Point>,
}

impl Board {
    fn show(&mut self, points: Vec<Point>) {
        if console::can_redraw() {
            console::draw(&points.iter().map(|point| point.text.clone()).collect::<Vec<_>>());
        } else {
            let known: BTreeSet<&String> = self.points.iter().map(|point| &point.identity).collect();
            points.iter().filter(|point| !known.contains(&point.identity)).for_each(|point| console::say(&point.text));
        }
        self.points = points;
    }
}

fn open_points(report: &Report, for_version: Option<&Kubernetes>) -> Vec<Point> {
    report.clusters.iter().flat_map(|cluster| cluster_points(cluster, for_version)).collect()
}

fn cluster_points(cluster: &Cluster, for_version: Option<&Kubernetes>) -> Vec<Point> {
    let desired = cluster.desired_version.as_deref().unwrap_or("no version");
    // A vendor's suffix counts only where it was asked for.
    let is_desired = |wanted: &str| {
        if wanted.contains(['+', '-']) {
            desired.trim_start_matches('v') == &wanted[1..]
        } else {
            version::same_release(desired, wanted)
        }
    };
    let version = for_version.filter(|wanted| !is_desired(&wanted.version));
    let open = version.map(|wanted| format!("the desired version is {desired}, and not yet {}", wanted.version));
    let progress = |why: &String| {
        let group = cluster.groups.iter().find(|group| why.starts_with(&format!("{}:", group.title())));
        let counts = group.and_then(|group| group.progress).filter(|it| it.starting + it.draining + it.waiting > 0);
        counts.map_or(why.clone(), |counts| format!("{why} ({counts})"))
    };
    let mut points: Vec<Point> = (open.into_iter().chain(cluster.unfinished.iter().map(progress)))
        .map(|why| Point::new(format!("{}: {why}", cluster.title())))
        .collect();
    let is_waiting = !points.is_empty();
    for blocker in cluster.findings.iter().filter(|finding| is_waiting && finding.category == Category::Blocker) {
        let identity = format!("{} {:?} {:?}", cluster.title(), blocker.code, blocker.chain);
        points.push(Point { identity, text: format!("{}: blocked: {}", cluster.title(), blocker.message) });
    }
    points
}

/// Says where "finished" is the provider's word, and not a recomputed verdict.
fn by_status(report: &Report) -> impl Iterator<Item = String> {
    report.clusters.iter().flat_map(|cluster| {
        let open = cluster.groups.iter().filter(|group| group.count(Verdict::Unknown) > 0 || group.is_unseen());
        open.map(|group| {
            format!(
                "{}: the verdict on {} is unknown, so this goes by its provider's fresh status",
                cluster.title(),
                group.title()
            )
        })
    })
}
