//! kubectl's global flags. A doc comment on a flag is the text that the command `options` prints.

use std::ffi::OsString;
use std::time::Duration;

use clap::{Arg, ValueHint};

use crate::schema::units;

/// The heading in the help, which also sets these flags apart from the tool's own.
pub const CONNECTION_HEADING: &str = "Connection";

/// kubectl's connection flags.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = CONNECTION_HEADING, args = ignored_flags())]
pub struct ConnectionFlags {
    /// The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub kubeconfig: Option<OsString>,
    /// The kubeconfig context to use
    #[arg(long, global = true, value_name = "NAME")]
    pub context: Option<String>,
    /// The kubeconfig cluster to use (not a Cluster API Cluster)
    #[arg(long = "cluster", id = "kubeconfig_cluster", global = true, value_name = "NAME")]
    pub cluster: Option<String>,
    /// The kubeconfig user to use
    #[arg(long, global = true, value_name = "NAME")]
    pub user: Option<String>,
    /// The address of the API server
    #[arg(short, long, global = true, value_name = "URL")]
    pub server: Option<String>,
    /// A bearer token for the API server
    #[arg(long, global = true)]
    pub token: Option<String>,
    /// A user name for basic authentication
    #[arg(long, global = true, value_name = "NAME")]
    pub username: Option<String>,
    /// A password for basic authentication
    #[arg(long, global = true)]
    pub password: Option<String>,
    /// A user to impersonate
    #[arg(long = "as", global = true, value_name = "USER")]
    pub impersonate: Option<String>,
    /// A group to impersonate. Can be repeated
    #[arg(long, global = true, value_name = "GROUP")]
    pub as_group: Vec<String>,
    /// A UID to impersonate
    #[arg(long, global = true, value_name = "UID")]
    pub as_uid: Option<String>,
    /// An extra field of the user to impersonate. Can be repeated
    #[arg(long, global = true, value_name = "KEY=VALUE", value_parser = parse_pair)]
    pub as_user_extra: Vec<(String, String)>,
    /// The CA certificate to check the server's certificate with
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub certificate_authority: Option<String>,
    /// A client certificate for TLS
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub client_certificate: Option<String>,
    /// The key of the client certificate
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub client_key: Option<String>,
    /// The name to check the server's certificate against
    #[arg(long, global = true, value_name = "NAME")]
    pub tls_server_name: Option<String>,
    /// Do not check the server's certificate
    #[arg(long, global = true, switch())]
    pub insecure_skip_tls_verify: Option<bool>,
    /// Do not ask for compressed responses
    #[arg(long, global = true, switch())]
    pub disable_compression: Option<bool>,
    /// How long one request may take, such as 30s. 0 means no limit [default: give up after 20s
    /// without an answer]
    #[arg(long, global = true, value_name = "DURATION", value_parser = parse_timeout)]
    pub request_timeout: Option<Duration>,
    /// At level 1 or higher, print each request to standard error, without credentials
    #[arg(short = 'v', long = "v", global = true, value_name = "LEVEL")]
    #[arg(num_args = 0..=1, default_missing_value = "6")]
    pub verbosity: Option<u32>,
    /// Exit 2 if the server sends a warning
    #[arg(long, global = true, switch())]
    pub warnings_as_errors: Option<bool>,
}

/// These flags of kubectl are accepted and ignored. They concern what this tool does not have: a
/// cache, preferences, a client version, a log and a profiler.
fn ignored_flags() -> Vec<Arg> {
    let with_value =
        ["cache-dir", "kuberc", "log-flush-frequency", "profile", "profile-output", "vmodule"];
    let mut flags = Vec::from(with_value.map(hidden_flag));
    flags.push(hidden_flag("match-server-version").switch());
    flags
}

fn hidden_flag(name: &'static str) -> Arg {
    Arg::new(name).long(name).global(true).hide(true)
}

trait Switch {
    /// Makes the flag a boolean as kubectl has them, given as `--flag` or as `--flag=false`.
    fn switch(self) -> Self;
}

impl Switch for Arg {
    fn switch(self) -> Self {
        self.num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .value_name("BOOL")
            .hide_possible_values(true)
    }
}

fn parse_pair(text: &str) -> Result<(String, String), &'static str> {
    let Some((key, value)) = text.split_once('=') else { return Err("not KEY=VALUE") };
    Ok((key.to_owned(), value.to_owned()))
}

/// Takes a number of seconds or a Go duration, as kubectl does. The result is at most a year, so
/// that adding it to a point in time cannot overflow.
pub fn parse_timeout(text: &str) -> Result<Duration, String> {
    let a_year = Duration::from_secs(365 * 86_400);
    if let Ok(seconds) = text.parse::<u32>() {
        return Ok(Duration::from_secs(seconds.into()).min(a_year));
    }
    if let Some(signed) = units::parse_duration(text)
        && let Ok(duration) = Duration::try_from(signed)
    {
        return Ok(duration.min(a_year));
    }
    Err("not a duration such as 90s, 30m or 1h30m".to_owned())
}

/// As in kubectl, a flag with an empty value counts as not given.
pub(super) fn non_empty(flag: &Option<String>) -> Option<String> {
    flag.clone().filter(|value| !value.is_empty())
}

/// Returns `--flag=value` for each flag that is given.
fn as_arguments(flags: &[(&str, &Option<String>)]) -> Vec<String> {
    let mut arguments = Vec::new();
    for (flag, value) in flags {
        if let Some(value) = non_empty(value) {
            arguments.push(format!("--{flag}={value}"));
        }
    }
    arguments
}

impl ConnectionFlags {
    /// The flags that point a suggested kubectl command at the same cluster. Credentials are never
    /// among them.
    pub fn for_suggestions(&self) -> Vec<String> {
        let file = self.kubeconfig.as_ref().map(|file| file.display().to_string());
        let server = self.server.clone().filter(|server| !server.contains('@'));
        as_arguments(&[
            ("kubeconfig", &file),
            ("context", &self.context),
            ("cluster", &self.cluster),
            ("server", &server),
        ])
    }

    /// The flags for suggestions, and those that say as whom requests are sent. No credential is
    /// among them.
    pub fn for_same_user(&self) -> Vec<String> {
        let mut arguments = self.for_suggestions();
        let user = [("user", &self.user), ("as", &self.impersonate), ("as-uid", &self.as_uid)];
        arguments.extend(as_arguments(&user));
        for group in &self.as_group {
            arguments.push(format!("--as-group={group}"));
        }
        arguments
    }
}
