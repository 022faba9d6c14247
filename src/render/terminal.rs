//! Lays a page out as text for a terminal. Colour only repeats what the words say.

use owo_colors::{OwoColorize, Style};
use textwrap::core::display_width;

use super::escape::{for_terminal, without_runner_commands};
use super::page::{Block, ChangedField, Table, Tone};
use super::table::{self, GUTTER};

const INDENT: usize = 2;
/// In a narrower terminal, lines overflow instead of holding one word each.
const MIN_TEXT_WIDTH: usize = 24;
/// A longer path does not push the changes of its neighbours to the right.
const MAX_PATH_COLUMN: usize = 72;

pub fn write(page: &[Block], width: Option<usize>) -> String {
    let mut screen = Screen { text: String::new(), width, needs_blank_line: false };
    screen.write_blocks(page, 0);
    // Wrapping may have moved a CI runner's command to the start of a line.
    without_runner_commands(screen.text)
}

struct Screen {
    text: String,
    width: Option<usize>,
    /// A blank line is written only once another line follows it.
    needs_blank_line: bool,
}

impl Screen {
    fn write_blocks(&mut self, blocks: &[Block], indent: usize) {
        let label_width = label_width(blocks);
        for block in blocks {
            match block {
                Block::BlankLine => self.needs_blank_line = !self.text.is_empty(),
                Block::Line(tone, text) => self.write_paragraph(*tone, text, indent),
                Block::Item(tone, label, text) => {
                    let label = paint(label, *tone) + &padding(label, label_width);
                    self.write_item(&label, label_width, text, indent);
                }
                Block::Command(command) => {
                    let line = format!("Next: {}", for_terminal(command));
                    self.write_line(&line, indent + label_width);
                }
                Block::Table(table) => self.write_table(table, indent),
                Block::Fields(fields) => self.write_fields(fields, indent),
                Block::Indented(body) => self.write_blocks(body, indent + INDENT),
                Block::Headline(tone, result, reason) => {
                    self.write_paragraph(*tone, &format!("{result} {reason}"), indent);
                }
                Block::Flags(flags) => self.write_line(&for_terminal(flags), indent + label_width),
                Block::Aside(_, body) | Block::Prioritized(_, body) => {
                    self.write_blocks(body, indent);
                }
                Block::Section { tone, title, body, .. } => {
                    self.needs_blank_line = !self.text.is_empty();
                    self.write_paragraph(*tone, title, indent);
                    self.write_blocks(body, indent);
                    self.needs_blank_line = true;
                }
            }
        }
    }

    fn write_paragraph(&mut self, tone: Tone, text: &str, indent: usize) {
        for line in self.escape_and_wrap(text, indent) {
            self.write_line(&paint(&line, tone), indent);
        }
    }

    fn write_item(&mut self, padded_label: &str, label_width: usize, text: &str, indent: usize) {
        let lines = self.escape_and_wrap(text, indent + label_width);
        let Some((first, rest)) = lines.split_first() else { return };
        self.write_line(&format!("{padded_label}{first}"), indent);
        for line in rest {
            self.write_line(line, indent + label_width);
        }
    }

    fn write_fields(&mut self, fields: &[ChangedField], indent: usize) {
        let paths: Vec<String> = fields.iter().map(|field| for_terminal(&field.path)).collect();
        let mut path_width = 0;
        for path in &paths {
            let width = display_width(path) + GUTTER;
            if width <= MAX_PATH_COLUMN {
                path_width = path_width.max(width);
            }
        }

        for (field, path) in fields.iter().zip(&paths) {
            let change = for_terminal(&field.change);
            let one_line = format!("{path}{}{change}", padding(path, path_width));
            if self.width_left(indent).is_none_or(|width| display_width(&one_line) <= width) {
                self.write_line(&one_line, indent);
            } else {
                self.write_line(path, indent);
                self.write_paragraph(Tone::Plain, &field.change, indent + INDENT);
            }
            for line in &field.lines {
                self.write_line(&paint(&for_terminal(line), diff_tone(line)), indent + INDENT);
            }
        }
    }

    fn write_table(&mut self, table: &Table, indent: usize) {
        let Some(lines) = table::lines(table, self.width_left(indent)) else {
            self.write_rows_as_items(table, indent);
            return;
        };
        for (index, line) in lines.iter().enumerate() {
            let tone = if index == 0 { Tone::Strong } else { Tone::Plain };
            self.write_line(&paint(line, tone), indent);
        }
    }

    /// Gives each cell a line of its own, for a table that is too wide for the terminal.
    fn write_rows_as_items(&mut self, table: &Table, indent: usize) {
        for row in &table.rows {
            let mut items = Vec::new();
            for (title, cell) in table.header.iter().zip(row) {
                items.push(Block::item(Tone::Strong, *title, cell));
            }
            items.push(Block::BlankLine);
            self.write_blocks(&items, indent);
        }
    }

    fn write_line(&mut self, escaped: &str, indent: usize) {
        if self.needs_blank_line {
            self.text.push('\n');
            self.needs_blank_line = false;
        }
        self.text += &" ".repeat(indent);
        self.text += escaped.trim_end();
        self.text.push('\n');
    }

    fn escape_and_wrap(&self, text: &str, indent: usize) -> Vec<String> {
        let escaped = for_terminal(text);
        match self.width_left(indent) {
            Some(width) => table::wrap(&escaped, width),
            None => vec![escaped],
        }
    }

    fn width_left(&self, indent: usize) -> Option<usize> {
        Some(self.width?.saturating_sub(indent).max(MIN_TEXT_WIDTH))
    }
}

/// Measures the column that the labels of these blocks share.
fn label_width(blocks: &[Block]) -> usize {
    let mut width = 0;
    for block in blocks {
        if let Block::Item(_, label, _) = block {
            width = width.max(display_width(label) + GUTTER);
        }
    }
    width
}

fn padding(text: &str, column_width: usize) -> String {
    " ".repeat(column_width.saturating_sub(display_width(text)).max(GUTTER))
}

fn diff_tone(line: &str) -> Tone {
    match line.chars().next() {
        Some('-') => Tone::Bad,
        Some('+') => Tone::Good,
        _ => Tone::Plain,
    }
}

fn paint(text: &str, tone: Tone) -> String {
    let style = match tone {
        Tone::Plain => return text.to_owned(),
        Tone::Strong => Style::new().bold(),
        Tone::Good => Style::new().green(),
        Tone::Warning => Style::new().yellow(),
        Tone::Bad => Style::new().red(),
    };
    text.style(style).to_string()
}
