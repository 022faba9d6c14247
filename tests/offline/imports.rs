//! The imports keep to `docs/ARCHITECTURE.md`.

use crate::support::project;
use std::collections::{BTreeMap, BTreeSet};

/// Crates that only some parts may use.
const GUARDED: [&str; 5] = ["kube", "tokio", "clap", "owo_colors", "anstream"];

/// Each module of `src`, with every path that its code spells out. Unit tests are left out.
fn modules() -> BTreeMap<Vec<String>, Vec<Vec<String>>> {
    let files = glob::glob(&format!("{}/**/*.rs", project("src").display())).unwrap().flatten();
    let module = |file: std::path::PathBuf| {
        let relative = file.strip_prefix(project("src")).unwrap().with_extension("");
        let name: Vec<String> = relative
            .iter()
            .map(|it| it.to_str().unwrap().to_owned())
            .filter(|it| it != "mod")
            .collect();
        let text = std::fs::read_to_string(&file).unwrap();
        let found = paths(text.split("#[cfg(test)]\nmod tests {").next().unwrap(), &name);
        (name, found)
    };
    files
        .map(module)
        .filter(|(name, _)| {
            !["bin", "lib"].contains(&name[0].as_str()) && name.last().unwrap() != "tests"
        })
        .collect()
}

/// A path of this crate starts with `crate`. One that starts with another name is given as of a
/// child module too.
fn paths(code: &str, module: &[String]) -> Vec<Vec<String>> {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code = lines.collect::<Vec<_>>().join(" ").replace("::{", "::{ ");
    let (mut found, mut prefixes) = (Vec::new(), Vec::<String>::new());
    for word in code.split(|c: char| !c.is_alphanumeric() && !"_:{}".contains(c)) {
        let path = format!("{}{}", prefixes.concat(), word.trim_matches(['{', '}']));
        if word.ends_with("::{") {
            prefixes.push(word.trim_end_matches('{').to_owned());
        } else if path.contains("::") && !word.trim_matches(['{', '}']).is_empty() {
            found.push(path);
        }
        prefixes.truncate(prefixes.len().saturating_sub(word.matches('}').count()));
    }
    let absolute = |path: &String| {
        let names: Vec<String> = path.split("::").map(str::to_owned).collect();
        let up = names.iter().take_while(|name| *name == "super").count();
        let within = [&["crate".to_owned()], &module[..module.len() - up], &names[up..]].concat();
        if names[0] == "crate" { vec![names] } else { vec![within, names] }
    };
    found.iter().flat_map(absolute).collect()
}

/// The last column of the table of parts.
fn allowed() -> BTreeMap<String, BTreeSet<String>> {
    let page = std::fs::read_to_string(project("docs/ARCHITECTURE.md")).unwrap();
    let names =
        |cell: &str| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect::<BTreeSet<_>>();
    let table = page
        .lines()
        .skip_while(|line| !line.contains("| May import |"))
        .skip(2)
        .take_while(|it| it.starts_with('|'));
    let row = |line: &str| {
        let cells: Vec<&str> = line.split('|').collect();
        (names(cells[1]).pop_first().unwrap(), names(cells[3]))
    };
    table.map(row).collect()
}

fn forbidden(part: &str, path: &[String], allowed: &BTreeSet<String>) -> bool {
    let (name, is_checked) = if path[0] == "crate" {
        (&path[1], path[1] != part)
    } else {
        (&path[0], GUARDED.contains(&&*path[0]))
    };
    is_checked
        && !allowed.iter().any(|it| it == name || path.join("::").starts_with(&format!("{it}::")))
}

#[test]
fn each_part_imports_only_what_the_table_allows() {
    let allowed = allowed();
    for (module, paths) in modules() {
        let part = &module[0];
        let may = allowed
            .get(part)
            .unwrap_or_else(|| panic!("{part} has no row in docs/ARCHITECTURE.md"));
        let wrong: Vec<String> = paths
            .iter()
            .filter(|path| forbidden(part, path, may))
            .map(|path| path.join("::"))
            .collect();
        assert!(wrong.is_empty(), "{} may not import {wrong:?}", module.join("/"));
    }
}

#[test]
fn a_forbidden_import_is_found_however_it_is_spelt() {
    let (module, allowed) = (["rules".to_owned(), "group".to_owned()], &allowed()["rules"]);
    let is_caught =
        |code: &str| paths(code, &module).iter().any(|path| forbidden("rules", path, allowed));
    for code in [
        "use crate::report;",
        "use crate::{model::{Group, Machine}, report::Finding};",
        "use super::super::report::Finding;",
        "fn f() { let _ = crate::render::page(); }",
        "use tokio::time;",
    ] {
        assert!(is_caught(code), "{code}");
    }
    assert!(!is_caught("use crate::model::{Group, Machine};\n// crate::report\nuse super::kcp;"));
}

#[test]
fn no_file_imports_one_that_leads_back_to_it() {
    let modules = modules();
    let file_of = |path: &Vec<String>| {
        let prefixes = (2..=path.len()).rev().map(|end| &path[1..end]);
        prefixes.into_iter().find(|it| modules.contains_key(*it)).map(<[_]>::to_vec)
    };
    let mut imports: BTreeMap<&Vec<String>, BTreeSet<Vec<String>>> = BTreeMap::new();
    for (module, paths) in &modules {
        let own = paths.iter().filter(|path| path[0] == "crate").filter_map(file_of);
        imports.insert(module, own.filter(|other| other != module).collect());
    }
    assert!(imports.values().map(BTreeSet::len).sum::<usize>() > 100);
    // Taking away each file whose imports are all gone leaves only circles, and what leads to them.
    while let Some(leaf) = imports
        .iter()
        .find(|(_, others)| others.iter().all(|it| !imports.contains_key(it)))
        .map(|it| *it.0)
    {
        imports.remove(leaf);
    }
    assert_eq!(Vec::from_iter(imports.keys().map(|module| module.join("/"))), [""; 0]);
}

/// Each provider's folder, and the words that name it. k0smotron's hosted control plane has a row
/// of its own in `schema/services`.
const PROVIDERS: [(&str, &str); 6] = [
    ("rke2", "rke2"),
    ("talos", "talos"),
    ("k3s", "k3s|kthrees"),
    ("k0s", "k0s([^m]|$)"),
    ("rancher", r"\brancher[ :']|rkecontrolplane|rke\.cattle"),
    ("hypershift", "hypershift|hostedcontrolplane"),
];

/// The tables in which each provider has a row.
const TABLES: [&str; 2] = ["schema/providers/mod.rs", "rules/controllers/mod.rs"];

#[test]
fn no_code_names_a_provider_outside_its_folder_and_its_rows() {
    let providers = PROVIDERS.map(|(folder, words)| (folder, regex::Regex::new(words).unwrap()));
    let mut named_at_home = BTreeSet::new();
    for file in glob::glob(&format!("{}/**/*.rs", project("src").display())).unwrap().flatten() {
        let path = file.strip_prefix(project("src")).unwrap().to_str().unwrap();
        let text = std::fs::read_to_string(&file).unwrap().to_lowercase();
        let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code = Vec::from_iter(lines.filter(|line| !line.trim_start().starts_with("//")));
        for (folder, words) in &providers {
            let Some(line) = code.iter().find(|line| words.is_match(line)) else { continue };
            if path.starts_with(&format!("rules/controllers/{folder}/"))
                || path == format!("schema/providers/{folder}.rs")
            {
                named_at_home.insert(folder);
            } else {
                assert!(TABLES.contains(&path), "{path} names {folder}: {line}");
            }
        }
    }
    assert_eq!(named_at_home.len(), PROVIDERS.len());
}
