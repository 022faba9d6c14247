//! The binary under the name that releases and krew install.

fn main() -> std::process::ExitCode {
    kubectl_capi_explain::run(std::env::args_os().skip(1))
}
