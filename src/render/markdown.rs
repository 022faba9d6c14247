//! Writes the blocks of a page as Markdown.

use super::escape::{code_span, fenced, for_markdown};
use super::page::{Block, ChangedField, Table, Tone};
use crate::words;

/// Writes a whole page, with a heading for each section.
pub fn document(page: &[Block]) -> String {
    let mut paragraphs = Vec::new();
    add_blocks(&mut paragraphs, page);
    paragraphs.join("\n\n") + "\n"
}

fn add_blocks(paragraphs: &mut Vec<String>, blocks: &[Block]) {
    let markdown = Markdown::UNLIMITED;
    for block in blocks {
        match block {
            Block::Indented(body) | Block::Prioritized(_, body) => add_blocks(paragraphs, body),
            Block::Aside(title, body) => {
                paragraphs.push(format!("### {}", markdown.prose(title)));
                add_blocks(paragraphs, body);
            }
            Block::Section { title, body, .. } => {
                paragraphs.push(format!("### {}", markdown.prose(title)));
                add_blocks(paragraphs, body);
            }
            // The first line stays bare, for scripts that read it.
            Block::Line(_, text) if paragraphs.is_empty() => paragraphs.push(markdown.prose(text)),
            _ => paragraphs.extend(markdown.paragraph(block)),
        }
    }
}

/// Writes single blocks, and cuts those that exceed its limits.
#[derive(Clone, Copy)]
pub struct Markdown {
    /// A longer text is cut after this many characters.
    pub max_text_chars: usize,
    /// A longer table or diff is cut after the line that exceeds this many bytes.
    pub max_block_bytes: usize,
}

impl Markdown {
    const UNLIMITED: Self = Self { max_text_chars: usize::MAX, max_block_bytes: usize::MAX };

    /// Returns None for a blank line, and for a block that holds other blocks.
    pub fn paragraph(self, block: &Block) -> Option<String> {
        Some(match block {
            Block::BlankLine
            | Block::Indented(_)
            | Block::Prioritized(..)
            | Block::Aside(..)
            | Block::Section { .. } => return None,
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
        match text.char_indices().nth(self.max_text_chars) {
            Some((end, _)) => format!("{} … (the rest is left out)", &text[..end]),
            None => text.to_owned(),
        }
    }

    fn table(self, table: &Table) -> String {
        let mut lines = vec![self.row(&table.header), "| --- ".repeat(table.header.len()) + "|"];
        for cells in &table.rows {
            lines.push(self.row(cells));
        }
        self.lines_that_fit(lines).join("\n")
    }

    fn row(self, cells: &[impl AsRef<str>]) -> String {
        let cells = Vec::from_iter(cells.iter().map(|cell| self.prose(cell.as_ref())));
        format!("| {} |", cells.join(" | "))
    }

    fn fields(self, fields: &[ChangedField]) -> String {
        let mut lines = Vec::new();
        for field in fields {
            lines.push(self.shortened(&format!("  {}   {}", field.path, field.change)));
            lines.extend(field.lines.iter().map(|line| self.shortened(line)));
        }
        fenced("diff", &self.lines_that_fit(lines))
    }

    fn lines_that_fit(self, mut lines: Vec<String>) -> Vec<String> {
        let (mut kept, mut size) = (0, 0);
        while kept < lines.len() && size <= self.max_block_bytes {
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
