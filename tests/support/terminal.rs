//! Runs a program on a terminal of 80 columns, through `script`.

use super::run::Run;

/// Both of its streams arrive as standard output.
pub fn in_terminal(run: Run) -> Run {
    let quoted = |word: &std::ffi::OsStr| format!("'{}'", word.to_str().unwrap());
    let words: Vec<String> =
        [run.command.get_program()].into_iter().chain(run.command.get_args()).map(quoted).collect();
    let line = format!("stty cols 80 rows 24; exec {}", words.join(" "));
    let script = match cfg!(target_os = "linux") {
        true => Run::program("script", "-qefc").arg(line).arg("/dev/null"),
        false => Run::program("script", "-q /dev/null sh -c").arg(line),
    };
    run.command.get_envs().fold(script.keep_input_open(), |script, (name, value)| {
        script.env(name.to_str().unwrap(), value.unwrap())
    })
}
