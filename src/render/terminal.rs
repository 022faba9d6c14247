//! Lays a page out as text. Colour only repeats what the words say.

use owo_colors::{OwoColorize, Style};
use textwrap::core::display_width;

use super::escape::{for_terminal, without_runner_commands};
use super::page::{Block, Field, Table, Tone};
use super::table::{self, GUTTER};

const INSET: usize = 2;
/// In a narrower terminal, lines overflow instead of holding one word each.
const LEAST_ROOM: usize = 24;
/// A longer path does not push the changes of its neighbours to the right.
const WIDEST_COLUMN: usize = 72;

pub fn write(page: &[Block], width: Option<usize>) -> String {
    let mut screen = Screen { text: String::new(), width, is_gap_due: false };
    screen.blocks(page, 0);
    // Wrapping may have moved a command to the start of a line.
    without_runner_commands(screen.text)
}

struct Screen {
    text: String,
    width: Option<usize>,
    is_gap_due: bool,
}

fn painted(text: &str, tone: Tone) -> String {
    let style = match tone {
        Tone::Plain => return text.to_owned(),
        Tone::Strong => Style::new().bold(),
        Tone::Good => Style::new().green(),
        Tone::Warning => Style::new().yellow(),
        Tone::Bad => Style::new().red(),
    };
    text.style(style).to_string()
}

fn padding(text: &str, column: usize) -> String {
    " ".repeat(column.saturating_sub(display_width(text)).max(GUTTER))
}

impl Screen {
    fn blocks(&mut self, blocks: &[Block], indent: usize) {
        let label_width = |block: &Block| match block {
            Block::Item(_, label, _) => display_width(label) + GUTTER,
            _ => 0,
        };
        let column = blocks.iter().map(label_width).max().unwrap_or(0);
        for block in blocks {
            match block {
                Block::Gap => self.is_gap_due = !self.text.is_empty(),
                Block::Line(tone, text) => self.paragraph(*tone, text, indent),
                Block::Item(tone, label, text) => {
                    let start = painted(label, *tone) + &padding(label, column);
                    self.hanging(&start, column, text, indent);
                }
                Block::Command(command) => {
                    self.line(indent + column, &format!("Next: {}", for_terminal(command)))
                }
                Block::Table(table) => self.table(table, indent),
                Block::Fields(fields) => self.fields(fields, indent),
                Block::Inset(body) => self.blocks(body, indent + INSET),
                Block::Headline(tone, result, reason) => {
                    self.paragraph(*tone, &format!("{result} {reason}"), indent)
                }
                Block::Flags(flags) => self.line(indent + column, &for_terminal(flags)),
                Block::Aside(_, body) | Block::Ranked(_, body) => self.blocks(body, indent),
                Block::Story { tone, title, body, .. } => {
                    self.blocks(&[Block::Gap, Block::Line(*tone, title.clone())], indent);
                    self.blocks(body, indent);
                    self.is_gap_due = true;
                }
            }
        }
    }

    fn line(&mut self, indent: usize, safe: &str) {
        self.text += if std::mem::take(&mut self.is_gap_due) { "\n" } else { "" };
        self.text += &" ".repeat(indent);
        self.text += safe.trim_end();
        self.text.push('\n');
    }

    fn room(&self, indent: usize) -> Option<usize> {
        self.width.map(|width| width.saturating_sub(indent).max(LEAST_ROOM))
    }

    /// Names and paths stay whole, so that they can be copied.
    fn wrapped(&self, text: &str, indent: usize) -> Vec<String> {
        let safe = for_terminal(text);
        let Some(room) = self.room(indent) else { return vec![safe] };
        table::wrapped(&safe, room)
    }

    fn paragraph(&mut self, tone: Tone, text: &str, indent: usize) {
        for line in self.wrapped(text, indent) {
            self.line(indent, &painted(&line, tone));
        }
    }

    fn hanging(&mut self, start: &str, column: usize, text: &str, indent: usize) {
        for (at, line) in self.wrapped(text, indent + column).iter().enumerate() {
            if at == 0 {
                self.line(indent, &format!("{start}{line}"))
            } else {
                self.line(indent + column, line)
            }
        }
    }

    fn fields(&mut self, fields: &[Field], indent: usize) {
        let paths: Vec<String> = fields.iter().map(|field| for_terminal(&field.path)).collect();
        let widths = paths.iter().map(|path| display_width(path) + GUTTER);
        let column = widths.filter(|width| *width <= WIDEST_COLUMN).max().unwrap_or(0);
        for (field, path) in fields.iter().zip(&paths) {
            let joined = format!("{path}{}{}", padding(path, column), for_terminal(&field.change));
            if self.room(indent).is_none_or(|room| display_width(&joined) <= room) {
                self.line(indent, &joined);
            } else {
                self.line(indent, path);
                self.paragraph(Tone::Plain, &field.change, indent + INSET);
            }
            for line in &field.lines {
                let tone = match line.chars().next() {
                    Some('-') => Tone::Bad,
                    Some('+') => Tone::Good,
                    _ => Tone::Plain,
                };
                self.line(indent + INSET, &painted(&for_terminal(line), tone));
            }
        }
    }

    fn table(&mut self, table: &Table, indent: usize) {
        let Some(lines) = table::lines(table, self.room(indent)) else {
            return table.rows.iter().for_each(|row| self.stacked(&table.header, row, indent));
        };
        for (at, line) in lines.iter().enumerate() {
            self.line(indent, &painted(line, if at == 0 { Tone::Strong } else { Tone::Plain }));
        }
    }

    /// A row with each cell on a line of its own.
    fn stacked(&mut self, header: &[&str], row: &[String], indent: usize) {
        let item = |(title, cell): (&&str, &String)| {
            Block::Item(Tone::Strong, (*title).to_owned(), cell.clone())
        };
        self.blocks(&Vec::from_iter(header.iter().zip(row).map(item).chain([Block::Gap])), indent);
    }
}
