//! The release archive, installed by the real krew and run by the real kubectl.

use crate::support::run::{BINARY, Run, assert_says, eventually};
use crate::support::server::Server;
use crate::support::world::steady;
use crate::support::{project, write};
use serde_json::Value;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// The archive that was made, and the spec of the manifest.
fn package(dist: &Path, target: &str) -> (String, Value) {
    let run = Run::program(project(".ci/package"), "http://127.0.0.1:1/a&b/")
        .env("BINARY", BINARY)
        .env("DIST", dist)
        .env("HOMEPAGE", "http://127.0.0.1:1/a&b")
        .env("TARGET", target);
    let archive = run.finish().success().trim_end().to_owned();
    let manifest: Value =
        serde_yaml::from_slice(&std::fs::read(dist.join("krew-manifest.yaml")).unwrap()).unwrap();
    (archive, manifest["spec"].clone())
}

fn with_path(run: Run, folder: &Path) -> Run {
    run.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()))
}

#[test]
fn krew_installs_the_archive_and_kubectl_runs_and_completes_the_plugin() {
    let (world, home) = (steady().flag_changed(), tempfile::tempdir().unwrap());
    let (server, dist, root) =
        (Server::with(&world), home.path().join("dist"), home.path().join("krew"));
    let (other, spec) = package(&dist, "aarch64-pc-windows-msvc");
    assert_eq!(spec["homepage"], "http://127.0.0.1:1/a&b");
    let platforms = &spec["platforms"];
    let address = other.replace(dist.to_str().unwrap(), "http://127.0.0.1:1/a&b");
    assert_eq!(
        [&platforms[0]["uri"], &platforms[0]["bin"]],
        [&address, "kubectl-capi-explain.exe"]
    );
    let (archive, spec) = package(&dist, "");
    assert_eq!(spec["platforms"].as_array().unwrap().len(), 2);
    let kubectl = |words: &str| {
        let mut run = with_path(server.kubectl(words), &root.join("bin"))
            .env("KREW_ROOT", &root)
            .env("KREW_NO_UPGRADE_CHECK", "1");
        run.command.current_dir(&home);
        run
    };
    kubectl("krew install --manifest dist/krew-manifest.yaml --archive")
        .arg(archive)
        .finish()
        .success();
    for file in ["LICENSE", "completions/kubectl-capi-explain.bash"] {
        assert!(
            root.join(format!("store/capi-explain/v{}/{file}", env!("CARGO_PKG_VERSION"))).exists()
        );
    }
    for words in ["rollout prod -n steady", "versions -A"] {
        assert_eq!(
            kubectl(&format!("capi-explain {words} --at {}", world.at)).finish().success(),
            world.text(words)
        );
    }
    assert_eq!(kubectl("capi-explain -A --fail-on outdated").finish().code, 1);

    // As the manifest's caveat has it.
    let completer = write(
        &root,
        "bin/kubectl_complete-capi_explain",
        kubectl("capi-explain completion kubectl").finish().success(),
    );
    std::fs::set_permissions(completer, PermissionsExt::from_mode(0o755)).unwrap();
    for (before, typing, offered) in [
        ("", "rol", "rollout\t"),
        ("rollout -n steady", "", "prod\n"),
        ("-n", "s", "steady\n"),
        ("--context", "re", "reader\n"),
    ] {
        // On a busy machine the completer may give up first, as it should.
        let complete =
            || kubectl(&format!("__complete capi-explain {before}")).arg(typing).finish().success();
        let candidates = eventually("a candidate", || {
            Some(complete()).filter(|printed| printed.lines().count() > 1)
        });
        assert!(candidates.starts_with(offered) && candidates.lines().count() == 2, "{candidates}");
    }
}

#[test]
fn kubectl_finds_the_binaries_that_cargo_installs() {
    let kubectl = |words: &str| {
        with_path(Run::program("kubectl", words), Path::new(BINARY).parent().unwrap())
    };
    assert_says(
        &kubectl("capi-explain versions --from -").input(steady().yaml()).finish().success(),
        &["v1.32.3 ×3"],
    );
    assert_says(
        &kubectl("__complete capi-explain plan --to").finish().success(),
        &["--to-version"],
    );
}

/// `.ci/run` gives the same script the real archive, which passes.
#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn an_archive_that_needs_glibc_is_not_portable() {
    let dist = tempfile::tempdir().unwrap();
    let (archive, _) = package(dist.path(), "");
    let finished = Run::program(project("tests/portable"), "").arg(archive).finish();
    assert_eq!(finished.code, 1);
    assert_says(&finished.stderr, &["libc.so.6"]);
}

#[test]
fn a_release_needs_the_tag_of_this_version() {
    let check = |tag: &str| Run::program(project(".ci/check-tag"), tag).finish();
    let tag = concat!("v", env!("CARGO_PKG_VERSION"));
    check(tag).success();
    for wrong in ["v0.0.1", env!("CARGO_PKG_VERSION"), &format!("{tag}-rc1")] {
        let finished = check(wrong);
        assert_eq!(finished.code, 1);
        assert_says(&finished.stderr, &[wrong, tag]);
    }
}
