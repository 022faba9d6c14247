//! The program that kubectl runs to complete the words after `kubectl capi-explain`.

fn main() -> std::process::ExitCode {
    let mut words = vec!["__complete".into()];
    words.extend(std::env::args_os().skip(1));
    kubectl_capi_explain::run(words)
}
