//! Writes a page as a pull request comment: folded, and cut to size by leaving out what matters
//! least.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::markdown::Markdown;
use super::page::{Block, Importance};
use crate::words;

/// GitHub takes 65,536 characters. The rest is room for the note on what was left out, and for the
/// marker by which a job finds its comment again.
const COMMENT_BYTES: usize = 64_000;
/// So that one huge value does not crowd out everything else.
const MARKDOWN: Markdown = Markdown { longest_text: 1_000, longest_block: 8_000 };
const BLANK_LINE: &str = "\n\n";
const FOLD_END: &str = "</details>";

pub fn write(page: &[Block]) -> String {
    let mut comment = Comment::default();
    for block in page {
        comment.add_outermost(block);
    }
    comment.keep_what_fits();
    let mut paragraphs = comment.kept_paragraphs();
    let left_out = comment.left_out();
    paragraphs.extend(left_out.as_deref());
    paragraphs.join(BLANK_LINE) + "\n"
}

#[derive(Default)]
struct Comment {
    /// A section comes after the one that it lies in.
    sections: Vec<Section>,
    paragraphs: Vec<Paragraph>,
}

/// Paragraphs that are kept or left out together.
struct Section {
    /// Never above that of `parent`.
    importance: Importance,
    /// The section that it lies in, and is left out with.
    parent: Option<usize>,
    /// How many things it counts as, where the comment says what it left out.
    counts_as: usize,
    bytes: usize,
    is_kept: bool,
}

struct Paragraph {
    section: usize,
    text: String,
    role: ParagraphRole,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ParagraphRole {
    Content,
    FoldStart,
    FoldEnd,
}

impl Comment {
    fn add_outermost(&mut self, block: &Block) {
        let (importance, counts_as) = match block {
            Block::Ranked(importance, body) => {
                let section = self.open(*importance, None, 1);
                return self.add_all(body, section);
            }
            // Flags belong to the section whose sentence they end.
            Block::Flags(_) if let Some(last) = self.paragraphs.last() => {
                return self.add(block, last.section);
            }
            Block::Story { clusters, .. } => (Importance::Cluster, (*clusters).max(1)),
            Block::Headline(..) | Block::Aside(..) => (Importance::Answer, 1),
            _ => (Importance::Summary, 1),
        };
        let section = self.open(importance, None, counts_as);
        self.add(block, section);
    }

    fn open(&mut self, importance: Importance, parent: Option<usize>, counts_as: usize) -> usize {
        let importance =
            parent.map_or(importance, |at| importance.min(self.sections[at].importance));
        self.sections.push(Section { importance, parent, counts_as, bytes: 0, is_kept: false });
        self.sections.len() - 1
    }

    fn add_all(&mut self, blocks: &[Block], section: usize) {
        for block in blocks {
            self.add(block, section);
        }
    }

    fn add(&mut self, block: &Block, section: usize) {
        match block {
            Block::Inset(body) => self.add_all(body, section),
            Block::Ranked(importance, body) if *importance == self.sections[section].importance => {
                self.add_all(body, section);
            }
            Block::Ranked(importance, body) => {
                let inner = self.open(*importance, Some(section), 1);
                self.add_all(body, inner);
            }
            Block::Aside(title, body) => self.fold(title, body, section),
            Block::Story { title, body, .. } => self.fold(title, body, section),
            // The first line stays bare, for scripts that read it.
            Block::Line(_, text) if self.paragraphs.is_empty() => {
                self.push(MARKDOWN.prose(text), ParagraphRole::Content, section);
            }
            _ => {
                let Some(mut text) = MARKDOWN.paragraph(block) else { return };
                if let Block::Flags(_) = block
                    && let Some(sentence) = self.paragraphs.pop()
                {
                    self.sections[sentence.section].bytes -= sentence.text.len();
                    text = format!("{} {text}", sentence.text);
                }
                self.push(text, ParagraphRole::Content, section);
            }
        }
    }

    fn fold(&mut self, title: &str, body: &[Block], section: usize) {
        let start = format!("<details><summary>{}</summary>", MARKDOWN.prose(title));
        self.push(start, ParagraphRole::FoldStart, section);
        self.add_all(body, section);
        self.push(FOLD_END.to_owned(), ParagraphRole::FoldEnd, section);
    }

    fn push(&mut self, text: String, role: ParagraphRole, section: usize) {
        self.sections[section].bytes += text.len() + BLANK_LINE.len();
        self.paragraphs.push(Paragraph { section, text, role });
    }

    /// Once a section does not fit, nothing that matters less is kept.
    fn keep_what_fits(&mut self) {
        let mut order = Vec::from_iter(0..self.sections.len());
        order.sort_by_key(|at| Reverse(self.sections[*at].importance));
        let (mut room, mut least_kept) = (COMMENT_BYTES, Importance::Note);
        for at in order {
            let Section { importance, parent, bytes, .. } = self.sections[at];
            if importance < least_kept {
                return;
            }
            if parent.is_some_and(|parent| !self.sections[parent].is_kept) {
                continue;
            }
            if bytes > room {
                least_kept = importance;
                continue;
            }
            room -= bytes;
            self.sections[at].is_kept = true;
        }
    }

    /// Without the folds that have nothing in them.
    fn kept_paragraphs(&self) -> Vec<&str> {
        let mut kept: Vec<&Paragraph> = Vec::new();
        for paragraph in self.paragraphs.iter().filter(|it| self.sections[it.section].is_kept) {
            let follows_start = kept.last().is_some_and(|it| it.role == ParagraphRole::FoldStart);
            if paragraph.role == ParagraphRole::FoldEnd && follows_start {
                kept.pop();
            } else {
                kept.push(paragraph);
            }
        }
        kept.into_iter().map(|paragraph| paragraph.text.as_str()).collect()
    }

    fn left_out(&self) -> Option<String> {
        let mut counts: BTreeMap<Importance, usize> = BTreeMap::new();
        for section in &self.sections {
            let is_parent_kept = section.parent.is_none_or(|parent| self.sections[parent].is_kept);
            if !section.is_kept && is_parent_kept && section.bytes > 0 {
                *counts.entry(section.importance).or_default() += section.counts_as;
            }
        }
        if counts.is_empty() {
            return None;
        }
        let parts = counts.into_iter().rev().map(|(importance, count)| describe(importance, count));
        let parts = words::list_up_to(parts, usize::MAX);
        Some(format!("**Left out to fit a comment:** {parts}. `-o json` has everything."))
    }
}

fn describe(importance: Importance, count: usize) -> String {
    let objects = words::count(count, "object");
    match importance {
        Importance::Note => words::count(count, "note"),
        Importance::HarmlessEdit => format!("the edits to {objects} that would replace nothing"),
        Importance::Detail => format!("the changed fields of {objects}"),
        Importance::Cluster => format!("the details of {}", words::count(count, "Cluster")),
        Importance::Summary => format!("{} of the summary", words::count(count, "part")),
        Importance::Error => words::count(count, "error"),
        Importance::Answer => words::count(count, "line"),
    }
}
