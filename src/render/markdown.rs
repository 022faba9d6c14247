//! Writes the blocks of a page as Markdown.

use super::escape::{code_span, fenced, for_markdown};
use super::page::{Block, Field, Table, Tone};
use crate::words;

/// A whole page, with a heading for each story.
pub fn document(page: &[Block]) -> String {
    let mut paragraphs = Vec::new();
    add_blocks(&mut paragraphs, page);
    paragraphs.join("\n\n") + "\n"
}

fn add_blocks(paragraphs: &mut Vec<String>, blocks: &[Block]) {
    let markdown = Markdown::UNLIMITED;
    for block in blocks {
        match block {
            Block::Inset(body) | Block::Ranked(_, body) => add_blocks(paragraphs, body),
            Block::Aside(title, body) => {
                paragraphs.push(format!("### {}", markdown.prose(title)));
                add_blocks(paragraphs, body);
            }
            Block::Story { title, body, .. } => {
                paragraphs.push(format!("### {}", markdown.prose(title)));
                add_blocks(paragraphs, body);
            }
            // The first line stays bare, for scripts that read it.
            Block::Line(_, text) if paragraphs.is_empty() => paragraphs.push(markdown.prose(text)),
            _ => paragraphs.extend(markdown.paragraph(block)),
        }
    }
}

/// Writes single blocks, and cuts those that are longer than this.
#[derive(Clone, Copy)]
pub struct Markdown {
    /// In characters.
    pub longest_text: usize,
    /// Of a table or a diff, in bytes.
    pub longest_block: usize,
}

impl Markdown {
    const UNLIMITED: Self = Self { longest_text: usize::MAX, longest_block: usize::MAX };

    /// None for a gap, and for a block that holds others.
    pub fn paragraph(self, block: &Block) -> Option<String> {
        Some(match block {
            Block::Gap
            | Block::Inset(_)
            | Block::Ranked(..)
            | Block::Aside(..)
            | Block::Story { .. } => return None,
            Block::Headline(tone, result, reason) => {
                let mark = if *tone == Tone::Good { '✅' } else { '❌' };
                format!("{mark} **{}** {}", self.prose(result), self.prose(reason))
            }
            Block::Line(Tone::Plain, text) => self.prose(text),
            Block::Line(_, text) => format!("**{}**", self.prose(text)),
            Block::Item(_, label, text) if label.is_empty() => self.prose(text),
            Block::Item(_, label, text) => {
                format!("- **{}**: {}", self.prose(label), self.prose(text))
            }
            Block::Flags(flags) => code_span(&self.shortened(flags)),
            Block::Command(command) => {
                format!("Next:\n\n{}", fenced("sh", std::slice::from_ref(command)))
            }
            Block::Table(table) => self.table(table),
            Block::Fields(fields) => self.fields(fields),
        })
    }

    pub fn prose(self, text: &str) -> String {
        for_markdown(&self.shortened(text))
    }

    fn shortened(self, text: &str) -> String {
        match text.char_indices().nth(self.longest_text) {
            Some((end, _)) => format!("{} … (the rest is left out)", &text[..end]),
            None => text.to_owned(),
        }
    }

    fn table(self, table: &Table) -> String {
        let mut lines = vec![self.row(&table.header), "| --- ".repeat(table.header.len()) + "|"];
        for cells in &table.rows {
            lines.push(self.row(cells));
        }
        self.first_lines(lines).join("\n")
    }

    fn row(self, cells: &[impl AsRef<str>]) -> String {
        let cells = Vec::from_iter(cells.iter().map(|cell| self.prose(cell.as_ref())));
        format!("| {} |", cells.join(" | "))
    }

    fn fields(self, fields: &[Field]) -> String {
        let mut lines = Vec::new();
        for field in fields {
            lines.push(self.shortened(&format!("  {}   {}", field.path, field.change)));
            lines.extend(field.lines.iter().map(|line| self.shortened(line)));
        }
        fenced("diff", &self.first_lines(lines))
    }

    fn first_lines(self, mut lines: Vec<String>) -> Vec<String> {
        let (mut kept, mut size) = (0, 0);
        while kept < lines.len() && size <= self.longest_block {
            size += lines[kept].len();
            kept += 1;
        }
        let left_out = lines.len() - kept;
        if left_out > 0 {
            lines.truncate(kept);
            lines.push(format!("… {} left out", words::count(left_out, "more line")));
        }
        lines
    }
}
