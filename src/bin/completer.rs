fn main() -> std::process::ExitCode {
    kubectl_capi_explain::run(["__complete".into()].into_iter().chain(std::env::args_os().skip(1)))
}
