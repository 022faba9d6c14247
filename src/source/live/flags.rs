//! kubectl's global flags.

use std::ffi::OsString;
use std::time::Duration;

use clap::{Arg, ValueHint};

use crate::schema::units;

/// kubectl's connection flags.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Connection, as in kubectl", args = without_effect())]
pub struct Flags {
    /// The kubeconfig file, instead of $KUBECONFIG or ~/.kube/config
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub kubeconfig: Option<OsString>,
    /// The kubeconfig context
    #[arg(long, global = true, value_name = "NAME")]
    pub context: Option<String>,
    /// The kubeconfig cluster (not a Cluster API Cluster)
    #[arg(long = "cluster", id = "kubeconfig_cluster", global = true, value_name = "NAME")]
    pub cluster: Option<String>,
    /// The kubeconfig user
    #[arg(long, global = true, value_name = "NAME")]
    pub user: Option<String>,
    /// The address of the API server
    #[arg(short, long, global = true, value_name = "URL")]
    pub server: Option<String>,
    /// A bearer token
    #[arg(long, global = true)]
    pub token: Option<String>,
    /// A name for basic authentication
    #[arg(long, global = true, value_name = "NAME")]
    pub username: Option<String>,
    /// A password for basic authentication
    #[arg(long, global = true)]
    pub password: Option<String>,
    /// A user to impersonate
    #[arg(long = "as", global = true, value_name = "USER")]
    pub impersonate: Option<String>,
    /// A group to impersonate; repeats
    #[arg(long, global = true, value_name = "GROUP")]
    pub as_group: Vec<String>,
    /// A UID to impersonate
    #[arg(long, global = true, value_name = "UID")]
    pub as_uid: Option<String>,
    /// An extra field of the user to impersonate; repeats
    #[arg(long, global = true, value_name = "KEY=VALUE", value_parser = parse_pair)]
    pub as_user_extra: Vec<(String, String)>,
    /// The certificate of the server's authority
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub certificate_authority: Option<String>,
    /// A client certificate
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
    /// The limit for each request, such as 30s; 0 for none [default: give up after 20s of silence]
    #[arg(long, global = true, value_name = "DURATION", value_parser = parse_timeout)]
    pub request_timeout: Option<Duration>,
    /// From level 1, print each request to stderr, without credentials
    #[arg(short = 'v', long = "v", global = true, value_name = "LEVEL")]
    #[arg(num_args = 0..=1, default_missing_value = "6")]
    pub verbosity: Option<u32>,
    /// Exit 2 if the server sends a warning
    #[arg(long, global = true, switch())]
    pub warnings_as_errors: Option<bool>,
}

/// kubectl's flags for what this tool does not have: a cache, preferences, a client version, a log
/// and a profiler.
fn without_effect() -> impl Iterator<Item = Arg> {
    let flag = |name: &'static str| Arg::new(name).long(name).global(true).hide(true);
    let valued =
        ["cache-dir", "kuberc", "log-flush-frequency", "profile", "profile-output", "vmodule"];
    valued.map(flag).into_iter().chain([flag("match-server-version").switch()])
}

trait Switch {
    /// As with kubectl's booleans: `--flag`, or `--flag=false`.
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

/// Bare seconds, or a Go duration.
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

/// As in kubectl, a flag with an empty value is not given.
pub(super) fn given(flag: &Option<String>) -> Option<String> {
    flag.clone().filter(|value| !value.is_empty())
}

/// `--flag=value` for each flag that is given.
fn as_arguments(flags: &[(&str, &Option<String>)]) -> Vec<String> {
    let mut arguments = Vec::new();
    for (flag, value) in flags {
        if let Some(value) = given(value) {
            arguments.push(format!("--{flag}={value}"));
        }
    }
    arguments
}

impl Flags {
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
