//! The manual says what the tool does.

use std::path::{Path, PathBuf};

use regex::Regex;
use walkdir::WalkDir;

use crate::support::run::{Run, assert_says, each, text};
use crate::support::{assert_generated, project};

/// In a console block, this stands for the paragraphs of output that the page leaves out.
const OMISSION: &str = "[…]";

#[test]
fn each_console_block_shows_what_its_commands_print() {
    let mut pages_with_blocks = 0;
    for path in pages() {
        let page = std::fs::read_to_string(&path).unwrap();
        let mut parts = page.split("```console\n");
        let mut replayed = parts.next().unwrap().to_owned();
        if replayed == page {
            continue;
        }
        let mut reader = Reader { folder: project(""), unshown_exit_code: 0 };
        for part in parts {
            let (block, prose) = part.split_once("```").unwrap();
            replayed += &format!("```console\n{}```{prose}", reader.replay(block));
        }
        assert_generated(path.to_str().unwrap(), &replayed);
        pages_with_blocks += 1;
    }
    assert_eq!(pages_with_blocks, 5, "the README and the four guides");
}

/// Someone who types the commands of one page into a shell, from the root of a clone.
struct Reader {
    folder: PathBuf,
    /// A page has to show any exit code but 0, with `echo $?`.
    unshown_exit_code: i32,
}

impl Reader {
    /// Gives the block with the output that its commands print today.
    fn replay(&mut self, block: &str) -> String {
        assert!(block.starts_with("$ "), "a console block starts with a command:\n{block}");
        let step = Regex::new(r"(?m)^\$ ((?:.*\\\n)*.*)\n").unwrap();
        let mut replayed = String::new();
        for (command, shown) in step.captures_iter(block).zip(step.split(block).skip(1)) {
            let printed = self.run(&command[1].replace("\\\n", " "));
            replayed += &command[0];
            replayed += &shorten_like(shown, &printed);
        }
        assert_eq!(self.unshown_exit_code, 0, "the last command failed:\n{replayed}");
        replayed
    }

    fn run(&mut self, command: &str) -> String {
        if command == "echo $?" {
            let code = std::mem::take(&mut self.unshown_exit_code);
            assert_eq!(code, 1, "a page shows an exit code only for a gate that fails");
            return format!("{code}\n");
        }
        assert_eq!(self.unshown_exit_code, 0, "the command before `{command}` failed");
        if let Some(folder) = command.strip_prefix("cd ") {
            self.folder.push(folder);
            return String::new();
        }
        let words = command.strip_prefix("kubectl capi-explain ").expect("a command of the tool");
        let mut run = Run::new(words).env("COLUMNS", "100");
        run.command.current_dir(&self.folder);
        let outcome = run.finish();
        assert_eq!(outcome.stderr, "", "{command}");
        self.unshown_exit_code = outcome.code;
        outcome.stdout
    }
}

/// Keeps as many of the first and last paragraphs as `shown` has before and after its omission.
fn shorten_like(shown: &str, printed: &str) -> String {
    let shown: Vec<&str> = shown.trim_end().split("\n\n").collect();
    let Some(before) = shown.iter().position(|paragraph| *paragraph == OMISSION) else {
        return printed.to_owned();
    };
    let after = shown.len() - before - 1;
    let mut paragraphs: Vec<&str> = printed.trim_end().split("\n\n").collect();
    assert!(paragraphs.len() > before + after, "nothing is left out of:\n{printed}");
    paragraphs.splice(before..paragraphs.len() - after, [OMISSION]);
    paragraphs.join("\n\n") + "\n"
}

#[test]
fn each_relative_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let mut checked = 0;
    for page in pages() {
        for found in link.captures_iter(&prose(&page)) {
            let target = match &found[1] {
                "" => page.clone(),
                file => page.parent().unwrap().join(file),
            };
            let place = format!("{} in {}", &found[0], page.display());
            assert!(target.exists(), "no file for {place}");
            if let Some(anchor) = found.get(2) {
                let anchor = anchor.as_str().to_owned();
                assert!(anchors(&target).contains(&anchor), "no heading for {place}");
            }
            checked += 1;
        }
    }
    assert!(checked > 0);
}

fn pages() -> Vec<PathBuf> {
    let mut pages = vec![project("README.md"), project("CHANGELOG.md")];
    for entry in WalkDir::new(project("docs")) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
    pages
}

/// The text of a page without its code blocks.
fn prose(page: &Path) -> String {
    std::fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The anchors that GitHub gives to the headings of a page.
fn anchors(page: &Path) -> Vec<String> {
    let heading = Regex::new(r"(?m)^#+ (.*)").unwrap();
    let punctuation = Regex::new(r"[^\w -]").unwrap();
    heading
        .captures_iter(&prose(page))
        .map(|found| punctuation.replace_all(&found[1], "").to_lowercase().replace(' ', "-"))
        .collect()
}

#[test]
fn every_reason_cause_and_health_state_is_explained() {
    let schema = std::fs::read_to_string(project("docs/report.schema.json")).unwrap();
    let schema: serde_json::Value = serde_json::from_str(&schema).unwrap();
    let page = prose(&project("docs/codes.md"));
    for list in ["ReasonCode", "Cause", "HealthState"] {
        let codes: Vec<&str> = each(&schema["$defs"][list], "enum").map(text).collect();
        assert!(!codes.is_empty());
        for code in codes {
            assert_says(&page, &[&format!("| `{code}` |")]);
        }
    }
}

#[test]
fn help_explains_a_code_and_still_a_command() {
    let help = |topic: &str| Run::new(&format!("help {topic}")).finish();
    assert_says(&help("kubelet-behind").success(), &["three minors", "Upgrade the workers first."]);
    assert_eq!(help("(drain)").success(), help("drain").success());
    assert_eq!(help("plan").success(), Run::new("plan --help").finish().success());
    assert_says(&help("").success(), &["Usage: kubectl capi-explain"]);
    help("drian").assert_error(&["did you mean drain?"]);
}
