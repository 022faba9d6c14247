//! The command line. Help, the completion scripts and kubectl's completer all come from this
//! definition.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::error::{ContextKind, ErrorKind};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum, ValueHint};
use jiff::{SignedDuration, Timestamp};

use super::gate::{Allowance, FailOn, condition};
use super::target::Target;
use crate::render::Format;
use crate::schema::release::Releases;
use crate::schema::selector::Selector;
use crate::schema::units;
use crate::schema::version::Minor;
use crate::source::live::flags::{Flags, parse_timeout};

/// Says which Cluster API Machines will be replaced, why, and whether their versions are safe
///
/// It only reads. Without a command it prints the overview, of all or of the one thing named. It
/// exits 0 if a report was made, 1 if --fail-on matched or --wait ran out of time, and 2 on an
/// error.
#[derive(Debug, Parser)]
#[command(
    name = "kubectl-capi-explain",
    bin_name = "kubectl capi-explain",
    version,
    args_override_self = true,
    disable_help_subcommand = true
)]
#[command(
    max_term_width = 120,
    override_usage = "kubectl capi-explain [COMMAND] [NAME] [OPTIONS]",
    after_help = "Examples:
  kubectl capi-explain -A
  kubectl capi-explain fleet/prod
  kubectl capi-explain node/ip-10-0-3-17 -A
  kubectl capi-explain plan -f clusters/prod.yaml
  kubectl capi-explain --from dump.yaml"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub flags: GlobalFlags,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// The version summary, skew violations and the Machines to be replaced, together
    #[command(after_help = "Examples:
  kubectl capi-explain overview -A
  kubectl capi-explain overview prod -o json
  kubectl capi-explain overview -A -o prometheus")]
    Overview(Subject),

    /// Why each Machine would be replaced, in what order, and what holds it up
    #[command(after_help = "Examples:
  kubectl capi-explain rollout prod
  kubectl capi-explain rollout prod --watch
  kubectl capi-explain rollout -A --fail-on blocker
  kubectl capi-explain rollout prod --wait --for-version v1.34.1 --timeout 45m")]
    Rollout(RolloutArgs),

    /// What is wanted and what runs, and whether that breaks the skew policy
    #[command(after_help = "Examples:
  kubectl capi-explain versions -A
  kubectl capi-explain versions prod --fail-on skew")]
    Versions(Subject),

    /// Which Machines a health check will replace, and when
    #[command(after_help = "Examples:
  kubectl capi-explain remediation prod
  kubectl capi-explain remediation -A -l env=prod")]
    Remediation(Subject),

    /// What a change would do, before it is applied
    #[command(after_help = "Examples:
  kubectl capi-explain plan -f clusters/ -R
  kubectl capi-explain plan --base-ref origin/main -k clusters/ --fail-on unsafe
  kubectl capi-explain plan --base old/ -f new/ -o markdown --fail-on unsafe
  helm template prod chart | kubectl capi-explain plan -f - --prune --fail-on unsafe
  KUBECTL_EXTERNAL_DIFF=kubectl-capi_explain kubectl diff -k clusters/
  kubectl capi-explain plan prod --to-version v1.35.2
  kubectl capi-explain plan --upgrade-capi v1.14.0")]
    Plan(PlanArgs),

    /// Which Machines were replaced lately, and why
    #[command(after_help = "Examples:
  kubectl capi-explain history prod --since 24h
  kubectl capi-explain history node/ip-10-0-3-17 --base yesterday.json")]
    History(HistoryArgs),

    /// Save the objects with their secrets masked, to explain them later or elsewhere
    #[command(after_help = "Examples:
  kubectl capi-explain snapshot prod > prod.json
  kubectl capi-explain rollout --from prod.json")]
    Snapshot(Subject),

    /// Print a completion script
    #[command(after_help = "Examples:
  kubectl capi-explain completion kubectl > ~/.krew/bin/kubectl_complete-capi_explain
  chmod +x ~/.krew/bin/kubectl_complete-capi_explain
  source <(kubectl-capi-explain completion bash)")]
    Completion {
        /// kubectl completes `kubectl capi-explain` in every shell; the others complete the bare
        /// binary
        shell: Shell,
    },

    /// Explain a command, or the cause and the remedy of a finding
    #[command(after_help = "Examples:
  kubectl capi-explain help plan
  kubectl capi-explain help drain")]
    Help {
        /// A command, or the code that a report shows in brackets
        #[arg(value_name = "COMMAND|CODE")]
        topic: Option<String>,
    },
}

#[derive(Debug, Default, Args)]
pub struct Subject {
    /// A Cluster, as NAME or NAMESPACE/NAME, or one thing in it: machine/NAME, node/NAME, md/NAME,
    /// mp/NAME or kcp/NAME. node/ also takes an IP address or an instance ID
    #[arg(id = "target", value_name = "NAME")]
    pub target: Option<Target>,
}

#[derive(Debug, Args)]
pub struct HistoryArgs {
    #[command(flatten)]
    pub subject: Subject,
    /// Only the rollouts of this last stretch, such as 12h or 7d [default: all that the objects
    /// show]
    #[arg(long, value_name = "DURATION", value_parser = parse_window)]
    pub since: Option<SignedDuration>,
    /// An earlier snapshot or export, to tell which Machines have gone since; repeats
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub base: Vec<PathBuf>,
}

#[derive(Debug, Args)]
pub struct RolloutArgs {
    #[command(flatten)]
    pub subject: Subject,
    /// Return once nothing is outdated, every status is fresh and every group is ready
    #[arg(long)]
    pub wait: bool,
    /// Keep the report current until Ctrl-C; in a pipe or a file, print a line for each change
    #[arg(short, long, conflicts_with = "wait")]
    pub watch: bool,
    /// How long to wait; 0 looks once
    #[arg(long, requires = "wait", default_value = "30m", value_name = "DURATION", value_parser = parse_timeout)]
    pub timeout: Duration,
    /// Also wait until this Kubernetes version is the desired one, of the Cluster or the group
    #[arg(long, requires = "wait", value_name = "VERSION", value_parser = parse_kubernetes)]
    pub for_version: Option<Kubernetes>,
}

#[derive(Debug, Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
#[command(group = clap::ArgGroup::new("manifests").args(["filename", "kustomize"]).multiple(true))]
pub struct PlanArgs {
    #[command(flatten)]
    pub subject: Subject,
    /// Manifests to apply: a file, a folder or -; repeats
    #[arg(short, long, group = "change", value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub filename: Vec<PathBuf>,
    /// As -f, with what kubectl kustomize makes of this folder; repeats
    #[arg(short, long, group = "change", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub kustomize: Vec<PathBuf>,
    /// Also read the subfolders of -f, as --base and --prune do
    #[arg(short = 'R', long, conflicts_with_all = ["to_version", "upgrade_capi"])]
    pub recursive: bool,
    /// The manifests as they were: a file, a folder or -, in place of a connection; repeats
    #[arg(long, requires = "manifests", value_name = "PATH", value_hint = ValueHint::AnyPath)]
    #[arg(conflicts_with_all = ["from", "field_manager", "to_version", "upgrade_capi"])]
    pub base: Vec<PathBuf>,
    /// As --base, with the paths of -f and -k as they were at Git's merge base of REV and HEAD
    #[arg(long, requires = "manifests", value_name = "REV")]
    #[arg(conflicts_with_all = ["base", "from", "field_manager", "to_version", "upgrade_capi"])]
    pub base_ref: Option<String>,
    /// The applier also deletes those of its objects that -f no longer has
    #[arg(long, requires = "manifests", conflicts_with_all = ["to_version", "upgrade_capi"])]
    pub prune: bool,
    /// The field manager that applies the manifests [default: inferred from each object]
    #[arg(long, conflicts_with_all = ["to_version", "upgrade_capi"], value_name = "NAME")]
    pub field_manager: Option<String>,
    /// The legal path to this Kubernetes version
    #[arg(long, group = "change", value_name = "VERSION", value_parser = parse_kubernetes)]
    #[arg(conflicts_with_all = ["filename", "kustomize", "upgrade_capi"])]
    pub to_version: Option<Kubernetes>,
    /// With --to-version: move the workers after each minor, so that they can scale and be
    /// remediated on the way
    #[arg(long, requires = "to_version", conflicts_with_all = ["manifests", "upgrade_capi"])]
    pub workers_each_minor: bool,
    /// What this Cluster API release would replace with no manifest changed; all namespaces unless
    /// -n is given
    #[arg(long, group = "change", value_name = "RELEASE")]
    #[arg(conflicts_with_all = ["filename", "kustomize"])]
    pub upgrade_capi: Option<Releases>,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Scope and report")]
pub struct GlobalFlags {
    /// The namespace [default: the context's; with --from, every one in the files]
    #[arg(short, long, global = true, value_name = "NAME")]
    pub namespace: Option<String>,
    /// All namespaces
    #[arg(short = 'A', long, global = true, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", value_name = "BOOL", hide_possible_values = true)]
    pub all_namespaces: Option<bool>,
    /// Only Clusters with these labels
    #[arg(short = 'l', long, global = true)]
    pub selector: Option<Selector>,
    /// Read objects or a snapshot from a file, a folder or -, and make no connection; repeats
    #[arg(long, global = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub from: Vec<PathBuf>,
    /// For one Cluster: also check the disruption budgets of this kubeconfig context, its workload
    /// cluster
    #[arg(long, global = true, value_name = "NAME", conflicts_with = "workload_from")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub workload_context: Option<String>,
    /// As --workload-context, from exported Nodes, Namespaces, budgets and Pods; repeats
    #[arg(long, global = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub workload_from: Vec<PathBuf>,
    /// The format [default: text for people]
    #[arg(short, long, global = true, value_name = "FORMAT")]
    pub output: Option<Output>,
    /// Judge as of this RFC 3339 time [default: now, or when the snapshot was taken]
    #[arg(long, global = true, value_name = "TIME", value_parser = parse_time)]
    pub at: Option<Timestamp>,
    /// The Cluster API release that is running, instead of the detected one
    #[arg(long, global = true, value_name = "RELEASE")]
    pub capi_version: Option<Releases>,
    /// How long a group with work to do may make no progress before it is called blocked
    #[arg(long, global = true, default_value = "15m", value_name = "DURATION", value_parser = parse_patience)]
    pub stall_after: SignedDuration,
    /// Exit 1 if the report holds one of these or a finding with this code, and 2 if it could not
    /// see all that it needs
    #[arg(long, global = true, value_delimiter = ',', value_name = "LIST", value_parser = condition::Parser)]
    pub fail_on: Vec<FailOn>,
    /// Let --fail-on pass what is intended, as in removed=md/old-pool or unknown=HelmRelease/web
    #[arg(long, global = true, value_delimiter = ',', value_name = "CONDITION[=NAME]")]
    pub allow: Vec<Allowance>,
    /// Print values that are masked by default
    #[arg(long, global = true)]
    pub show_secrets: bool,
    #[command(flatten)]
    pub connection: Flags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Output {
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

#[derive(Clone, Debug)]
pub struct Kubernetes {
    /// With its `v`.
    pub version: String,
    pub minor: Minor,
}

impl Cli {
    pub fn from_words(mut words: Vec<OsString>) -> Result<Self, clap::Error> {
        let parse =
            |words: &[OsString]| Self::command().no_binary_name(true).try_get_matches_from(words);
        let mut matches = match parse(&words) {
            // A name needs no command.
            Err(error) if error.kind() == ErrorKind::InvalidSubcommand => {
                let is_near_a_command = error.get(ContextKind::SuggestedSubcommand).is_some();
                return match parse(&[&["overview".into()], &words[..]].concat()) {
                    Ok(named) => Self::from_arg_matches(&named),
                    Err(other)
                        if is_near_a_command && other.kind() == ErrorKind::UnknownArgument =>
                    {
                        Err(error)
                    }
                    Err(other) => Err(other),
                };
            }
            matches => matches?,
        };
        // clap forgets the values of a repeated flag that stand before the command, so the command
        // goes first.
        let is_command = |at: &usize| {
            Some(&*words[*at]) == matches.subcommand_name().map(AsRef::as_ref)
                && parse(&words[..*at]).is_ok()
        };
        if let Some(at) = (0..words.len()).find(is_command).filter(|at| *at > 0) {
            words[..=at].rotate_right(1);
            matches = parse(&words)?;
        }
        Self::from_arg_matches(&matches)
    }
}

impl GlobalFlags {
    pub fn format(&self) -> Format {
        match self.output {
            None => Format::Text,
            Some(Output::Wide) => Format::Wide,
            Some(Output::Json) => Format::Json,
            Some(Output::Yaml) => Format::Yaml,
            Some(Output::Markdown) => Format::Markdown,
            Some(Output::Prometheus) => Format::Prometheus,
        }
    }

    pub fn is_everywhere(&self) -> bool {
        self.all_namespaces == Some(true)
    }

    /// As in kubectl, an empty `-n` is none.
    pub fn named_namespace(&self) -> Option<&str> {
        self.namespace.as_deref().filter(|name| !name.is_empty())
    }
}

fn parse_window(text: &str) -> Result<SignedDuration, String> {
    let days = text.strip_suffix('d').and_then(|days| days.parse::<u16>().ok());
    let days = days.map(|days| SignedDuration::from_hours(24 * i64::from(days)));
    let window = days.or_else(|| units::parse_duration(text)).filter(SignedDuration::is_positive);
    window.ok_or_else(|| "not a duration such as 90m, 12h or 7d".to_owned())
}

fn parse_time(text: &str) -> Result<Timestamp, String> {
    text.parse().map_err(|_| "not an RFC 3339 time such as 2026-12-25T10:00:00Z".to_owned())
}

fn parse_patience(text: &str) -> Result<SignedDuration, String> {
    let patience =
        SignedDuration::try_from(parse_timeout(text)?).map_err(|error| error.to_string())?;
    if patience.is_zero() {
        Err("every step takes some time: give a duration such as 5m".to_owned())
    } else {
        Ok(patience)
    }
}

fn parse_kubernetes(text: &str) -> Result<Kubernetes, String> {
    let minor = Minor::of(text)
        .filter(|minor| minor.0 < 100)
        .ok_or("not a Kubernetes version such as v1.34.1")?;
    Ok(Kubernetes { version: format!("v{}", text.trim().trim_start_matches('v')), minor })
}
