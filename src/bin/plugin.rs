//! The same binary under the only name by which kubectl finds `kubectl capi-explain`. krew links
//! that name, but `cargo install` makes no links.

fn main() -> std::process::ExitCode {
    kubectl_capi_explain::run(std::env::args_os().skip(1))
}
