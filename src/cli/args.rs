//! The commands and their flags. The help, the completion scripts and kubectl's completer all come
//! from this definition, so a doc comment on a command or a flag is a text for users.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum, ValueHint};
use jiff::{SignedDuration, Timestamp};

use super::gate::{Allowance, FailOn, FailOnParser};
use super::target::TargetName;
use crate::render::Format;
use crate::schema::release::Releases;
use crate::schema::selector::LabelSelector;
use crate::schema::units;
use crate::schema::version::Minor;
use crate::source::live::flags::{ConnectionFlags, parse_timeout};

/// Says which Cluster API Machines will be replaced, why, and whether their versions are safe
#[derive(Debug, Parser)]
#[command(
    name = "kubectl-capi-explain",
    bin_name = "kubectl capi-explain",
    override_usage = "kubectl capi-explain [COMMAND] [NAME] [OPTIONS]",
    version,
    args_override_self = true,
    disable_help_subcommand = true
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub flags: GlobalFlags,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show which Clusters need attention, their versions, and the Machines to be replaced
    Overview(NameArg),
    /// Show why each Machine will be replaced, in what order, and what blocks the rollout
    Rollout(RolloutArgs),
    /// Show the desired and running Kubernetes versions, and any version skew violation
    Versions(NameArg),
    /// Show which Machines a MachineHealthCheck will replace, and when
    Remediation(NameArg),
    /// Show what a change would do to the Machines, before it is applied
    Plan(PlanArgs),
    /// Show which Machines were replaced recently, and why
    History(HistoryArgs),
    /// Save the Cluster API objects with their secrets masked, to explain them later
    Snapshot(NameArg),
    /// Print a script for tab completion
    Completion {
        /// The program that will run the script
        shell: Shell,
    },
    /// List the kubectl connection flags that every command takes
    Options,
    /// Explain a command, or what a finding means and what to do about it
    Help {
        /// A command, or the code that a report shows in brackets beside a finding
        #[arg(value_name = "COMMAND|CODE")]
        topic: Option<String>,
    },
}

#[derive(Debug, Args)]
pub struct NameArg {
    /// A Cluster (prod or NAMESPACE/prod), or one part of it: kcp/NAME for a control plane, md/NAME
    /// for a MachineDeployment, mp/NAME for a MachinePool, machine/NAME or node/NAME. node/ also
    /// takes an IP address or an instance ID [default: all Clusters]
    #[arg(id = "target", value_name = "NAME")]
    target: Option<TargetName>,
}

impl NameArg {
    pub fn target(&self) -> Option<&TargetName> {
        self.target.as_ref()
    }
}

#[derive(Debug, Args)]
pub struct RolloutArgs {
    #[command(flatten)]
    pub name: NameArg,

    /// Wait until all Machines are up to date and ready, and then print the report
    #[arg(long)]
    pub wait: bool,

    /// Keep the report up to date until Ctrl-C. In a pipe or a file, print a line for each change
    #[arg(short, long, conflicts_with = "wait")]
    pub watch: bool,

    /// With --wait: exit 1 after this long. 0 checks once
    #[arg(long, requires = "wait", default_value = "30m", value_name = "DURATION")]
    #[arg(value_parser = parse_timeout)]
    pub timeout: Duration,

    /// With --wait: also wait until the spec has this Kubernetes version, as after a push to Git
    #[arg(long, requires = "wait", value_name = "VERSION", value_parser = parse_kubernetes_version)]
    pub for_version: Option<VersionArg>,
}

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("change").required(true).multiple(true))]
#[command(group = ArgGroup::new("manifests").args(["filename", "kustomize"]).multiple(true))]
pub struct PlanArgs {
    #[command(flatten)]
    pub name: NameArg,

    /// The manifests to plan: a file, a folder, or - for standard input. Can be repeated
    #[arg(short, long, group = "change", value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub filename: Vec<PathBuf>,

    /// Plan what kubectl kustomize builds from this folder. Can be repeated
    #[arg(short, long, group = "change", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub kustomize: Vec<PathBuf>,

    /// Also read the subfolders of -f. --base, --base-ref and --prune always do
    #[arg(short = 'R', long, conflicts_with_all = ["to_version", "upgrade_capi"])]
    pub recursive: bool,

    /// Compare with these old manifests, and connect to no cluster. Takes the same paths as -f
    #[arg(long, requires = "manifests", value_name = "PATH", value_hint = ValueHint::AnyPath)]
    #[arg(conflicts_with_all = ["from", "field_manager", "to_version", "upgrade_capi"])]
    pub base: Vec<PathBuf>,

    /// Like --base, but take the old manifests from Git, at the merge base of REV and HEAD
    #[arg(long, requires = "manifests", value_name = "REV")]
    #[arg(conflicts_with_all = ["base", "from", "field_manager", "to_version", "upgrade_capi"])]
    pub base_ref: Option<String>,

    /// Assume that objects which have left the manifests are deleted, as Helm does, and as Flux and
    /// Argo CD do when they prune
    #[arg(long, requires = "manifests", conflicts_with_all = ["to_version", "upgrade_capi"])]
    pub prune: bool,

    /// The field manager that would apply the manifests [default: inferred from each object]
    #[arg(long, conflicts_with_all = ["to_version", "upgrade_capi"], value_name = "NAME")]
    pub field_manager: Option<String>,

    /// Plan an upgrade to this Kubernetes version, step by step
    #[arg(long, group = "change", value_name = "VERSION", value_parser = parse_kubernetes_version)]
    #[arg(conflicts_with_all = ["filename", "kustomize", "upgrade_capi"])]
    pub to_version: Option<VersionArg>,

    /// With --to-version: upgrade the workers after every minor version, so that they can scale and
    /// be remediated during the upgrade
    #[arg(long, requires = "to_version", conflicts_with_all = ["manifests", "upgrade_capi"])]
    pub workers_each_minor: bool,

    /// Plan an upgrade of Cluster API itself to this release. Covers all namespaces unless -n is
    /// given
    #[arg(long, group = "change", value_name = "RELEASE")]
    #[arg(conflicts_with_all = ["filename", "kustomize"])]
    pub upgrade_capi: Option<Releases>,
}

#[derive(Debug, Args)]
pub struct HistoryArgs {
    #[command(flatten)]
    pub name: NameArg,

    /// Only go back this far, such as 12h or 7d [default: as far as the objects show]
    #[arg(long, value_name = "DURATION", value_parser = parse_since)]
    pub since: Option<SignedDuration>,

    /// An earlier snapshot or export, to also show the Machines deleted since. Can be repeated
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub base: Vec<PathBuf>,
}

const WHAT_TO_READ: &str = "What to read";
const REPORT: &str = "Report";
const EXIT_CODE: &str = "Exit code";

#[derive(Debug, Default, Args)]
pub struct GlobalFlags {
    /// The namespace [default: that of the kubeconfig context; with --from, all]
    #[arg(short, long, global = true, help_heading = WHAT_TO_READ, value_name = "NAME")]
    pub namespace: Option<String>,

    /// Look in all namespaces
    #[arg(short = 'A', long, global = true, help_heading = WHAT_TO_READ, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(hide_possible_values = true)]
    pub all_namespaces: Option<bool>,

    /// Only the Clusters with these labels, such as env=prod
    #[arg(short = 'l', long, global = true, help_heading = WHAT_TO_READ)]
    pub selector: Option<LabelSelector>,

    /// Read exported objects or a snapshot, and connect to no cluster. Takes a file, a folder, or -
    /// for standard input. Can be repeated
    #[arg(long, global = true, help_heading = WHAT_TO_READ, value_name = "PATH")]
    #[arg(value_hint = ValueHint::AnyPath)]
    pub from: Vec<PathBuf>,

    /// The kubeconfig context of one Cluster's workload cluster, to check whether a
    /// PodDisruptionBudget would block a drain
    #[arg(long, global = true, help_heading = WHAT_TO_READ, value_name = "NAME")]
    #[arg(conflicts_with = "workload_from", value_parser = NonEmptyStringValueParser::new())]
    pub workload_context: Option<String>,

    /// Like --workload-context, from an export of the Nodes, Namespaces, PodDisruptionBudgets and
    /// Pods. Can be repeated
    #[arg(long, global = true, help_heading = WHAT_TO_READ, value_name = "PATH")]
    #[arg(value_hint = ValueHint::AnyPath)]
    pub workload_from: Vec<PathBuf>,

    /// The output format. The default is text, and wide is text with whole tables and diffs
    #[arg(short, long, global = true, help_heading = REPORT, value_name = "FORMAT")]
    pub output: Option<OutputFormat>,

    /// Report as of this time, such as 2026-12-25T10:00:00Z [default: now, or when the snapshot was
    /// taken]
    #[arg(long, global = true, help_heading = REPORT, value_name = "TIME")]
    #[arg(value_parser = parse_time)]
    pub at: Option<Timestamp>,

    /// The Cluster API release that is running, such as v1.14.0 [default: detected]
    #[arg(long, global = true, help_heading = REPORT, value_name = "RELEASE")]
    pub capi_version: Option<Releases>,

    /// Report a rollout, a scaling or a deletion as blocked after this long without progress
    #[arg(long, global = true, help_heading = REPORT, value_name = "DURATION")]
    #[arg(default_value = "15m", value_parser = parse_stall_after)]
    pub stall_after: SignedDuration,

    /// Print passwords, tokens and other values that are masked by default
    #[arg(long, global = true, help_heading = REPORT)]
    pub show_secrets: bool,

    /// Exit 1 if one of these conditions holds, and 2 if that cannot be checked. Separate them with
    /// commas
    #[arg(long, global = true, help_heading = EXIT_CODE, value_name = "CONDITION")]
    #[arg(value_delimiter = ',', value_parser = FailOnParser, hide_possible_values = true)]
    pub fail_on: Vec<FailOn>,

    /// Make an exception to --fail-on for something that you intend, such as removed=md/old-pool or
    /// unknown=HelmRelease/web
    #[arg(long, global = true, help_heading = EXIT_CODE, value_name = "CONDITION[=NAME]")]
    #[arg(value_delimiter = ',')]
    pub allow: Vec<Allowance>,

    #[command(flatten)]
    pub connection: ConnectionFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    Wide,
    Json,
    Yaml,
    Markdown,
    Prometheus,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Shell {
    Kubectl,
    Bash,
    Zsh,
    Fish,
    Powershell,
}

/// A Kubernetes version that was given to a flag.
#[derive(Clone, Debug)]
pub struct VersionArg {
    /// The version always starts with `v`, however it was typed.
    pub version: String,
    pub minor: Minor,
}

impl GlobalFlags {
    pub fn format(&self) -> Format {
        match self.output {
            None => Format::Text,
            Some(OutputFormat::Wide) => Format::Wide,
            Some(OutputFormat::Json) => Format::Json,
            Some(OutputFormat::Yaml) => Format::Yaml,
            Some(OutputFormat::Markdown) => Format::Markdown,
            Some(OutputFormat::Prometheus) => Format::Prometheus,
        }
    }

    pub fn wants_all_namespaces(&self) -> bool {
        self.all_namespaces == Some(true)
    }

    pub fn names_workload_cluster(&self) -> bool {
        self.workload_context.is_some() || !self.workload_from.is_empty()
    }

    /// The value of `-n`. As in kubectl, an empty one counts as not given.
    pub fn named_namespace(&self) -> Option<&str> {
        self.namespace.as_deref().filter(|name| !name.is_empty())
    }
}

/// Takes a Go duration, or a number of days, for which Go has no unit.
fn parse_since(text: &str) -> Result<SignedDuration, &'static str> {
    let duration = if let Some(days) = text.strip_suffix('d')
        && let Ok(days) = days.parse::<u16>()
    {
        Some(SignedDuration::from_hours(24 * i64::from(days)))
    } else {
        units::parse_duration(text)
    };
    match duration {
        Some(duration) if duration.is_positive() => Ok(duration),
        _ => Err("not a duration such as 90m, 12h or 7d"),
    }
}

fn parse_time(text: &str) -> Result<Timestamp, &'static str> {
    text.parse().or(Err("not an RFC 3339 time such as 2026-12-25T10:00:00Z"))
}

fn parse_stall_after(text: &str) -> Result<SignedDuration, String> {
    let duration = parse_timeout(text)?;
    if duration.is_zero() {
        return Err("give a duration that is longer than zero, such as 5m".to_owned());
    }
    SignedDuration::try_from(duration).map_err(|error| error.to_string())
}

fn parse_kubernetes_version(text: &str) -> Result<VersionArg, &'static str> {
    match Minor::of(text) {
        Some(minor) if minor.0 < 100 => {
            let version = format!("v{}", text.trim().trim_start_matches('v'));
            Ok(VersionArg { version, minor })
        }
        _ => Err("not a Kubernetes version such as v1.34.1"),
    }
}
