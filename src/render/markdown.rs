//! Writes a page as Markdown: whole, or folded and cut to the size of a pull request comment.

use super::escape::{fenced, for_markdown};
use super::page::{Block, Field, Tone};
use crate::words;

/// GitHub takes 65,536 characters. The rest is room for the closing tags and the note on what was
/// left out.
const COMMENT_BYTES: usize = 64_000;
/// So that one huge value does not crowd out everything else in a comment.
const LONGEST_TEXT: usize = 1_000;
const LONGEST_BLOCK: usize = 8_000;

pub fn document(page: &[Block]) -> String {
    let mut document = Document::default();
    document.blocks(page);
    document.finish()
}

pub fn comment(page: &[Block]) -> String {
    let mut document = Document { is_comment: true, ..Document::default() };
    document.blocks(page);
    let left_out =
        [(document.clusters_left_out, "Cluster"), (document.parts_left_out, "other part")];
    let left_out: Vec<String> = left_out
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| words::count(*count, what))
        .collect();
    if !left_out.is_empty() {
        document.text += &format!(
            "Left out to fit a comment: {}. `-o json` has everything.\n",
            words::list(left_out)
        );
    }
    document.finish()
}

#[derive(Default)]
struct Document {
    text: String,
    is_comment: bool,
    clusters_left_out: usize,
    parts_left_out: usize,
}

impl Document {
    fn finish(self) -> String {
        self.text.trim_end().to_owned() + "\n"
    }

    fn blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            let part = match block {
                Block::Gap => continue,
                Block::Inset(body) | Block::Digest(body) => {
                    self.blocks(body);
                    continue;
                }
                Block::Aside(title, body) => {
                    self.story(title, 0, body);
                    continue;
                }
                Block::Story { title, clusters, body, .. } => {
                    self.story(title, *clusters, body);
                    continue;
                }
                // The first line stays bare, for scripts that read it.
                Block::Line(tone, text) if *tone == Tone::Plain || self.text.is_empty() => {
                    self.prose(text)
                }
                Block::Line(_, text) => format!("**{}**", self.prose(text)),
                Block::Item(_, label, text) if label.is_empty() => self.prose(text),
                Block::Item(_, label, text) => {
                    format!("- **{}**: {}", self.prose(label), self.prose(text))
                }
                Block::Command(command) => {
                    format!("Next:\n\n{}", fenced("sh", std::slice::from_ref(command)))
                }
                Block::Table(table) => self.table(&table.header, &table.rows),
                Block::Fields(fields) => self.fields(fields),
            };
            self.parts_left_out += usize::from(!self.add(&part));
        }
    }

    /// Whether there was room for it.
    fn add(&mut self, part: &str) -> bool {
        let fits = !self.is_comment || self.text.len() + part.len() < COMMENT_BYTES;
        if fits {
            self.text += part;
            self.text += "\n\n";
        }
        fits
    }

    fn story(&mut self, title: &str, clusters: usize, body: &[Block]) {
        let title = self.prose(title);
        if !self.is_comment {
            self.add(&format!("### {title}"));
            return self.blocks(body);
        }
        let has_room = self.text.len() + LONGEST_BLOCK < COMMENT_BYTES;
        if has_room && self.add(&format!("<details><summary>{title}</summary>")) {
            self.blocks(body);
            self.text += "</details>\n\n";
        } else {
            self.clusters_left_out += clusters;
        }
    }

    fn shortened(&self, text: &str) -> String {
        match text.char_indices().nth(LONGEST_TEXT).filter(|_| self.is_comment) {
            Some((end, _)) => format!("{} … (the rest is left out)", &text[..end]),
            None => text.to_owned(),
        }
    }

    fn prose(&self, text: &str) -> String {
        for_markdown(&self.shortened(text))
    }

    fn table(&self, header: &[&str], rows: &[Vec<String>]) -> String {
        let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let head = [
            row(header.iter().map(|cell| self.prose(cell)).collect()),
            row(vec!["---".to_owned(); header.len()]),
        ];
        let body =
            rows.iter().map(|cells| row(cells.iter().map(|cell| self.prose(cell)).collect()));
        self.first_lines(head.into_iter().chain(body)).join("\n")
    }

    fn fields(&self, fields: &[Field]) -> String {
        let lines = fields.iter().flat_map(|field| {
            [format!("  {}   {}", field.path, field.change)]
                .into_iter()
                .chain(field.lines.iter().cloned())
        });
        fenced("diff", &self.first_lines(lines.map(|line| self.shortened(&line))))
    }

    fn first_lines(&self, mut lines: impl Iterator<Item = String>) -> Vec<String> {
        let (mut kept, mut size) = (Vec::new(), 0);
        while let Some(line) = lines.next() {
            if self.is_comment && size > LONGEST_BLOCK {
                kept.push(format!("… {} left out", words::count(1 + lines.count(), "more line")));
                break;
            }
            size += line.len();
            kept.push(line);
        }
        kept
    }
}
