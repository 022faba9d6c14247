//! Runs the other programs that give manifests: git and kubectl.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

/// What the command prints. If it fails, the error is its own message.
pub fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output =
        command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {program}"))?;
    if output.status.success() {
        return String::from_utf8(output.stdout)
            .with_context(|| format!("cannot read what {program} printed"));
    }
    let message = String::from_utf8_lossy(&output.stderr);
    let words = Vec::from_iter(message.split_whitespace());
    match words.as_slice() {
        [] => bail!("{program} ended with {}", output.status),
        ["error:" | "fatal:", rest @ ..] | rest => bail!("{}", rest.join(" ")),
    }
}
