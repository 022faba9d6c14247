//! Writes a page as a pull request comment: folded, and cut to size by leaving out what matters
//! least.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::markdown::Markdown;
use super::page::{Block, CommentPriority};
use crate::words;

/// GitHub takes 65,536 characters. The rest is room for the note on what was left out, and for the
/// marker by which a job finds its comment again.
const MAX_COMMENT_BYTES: usize = 64_000;
/// These limits keep one huge value from crowding out everything else.
const MARKDOWN: Markdown = Markdown { max_text_chars: 1_000, max_block_bytes: 8_000 };
const BLANK_LINE: &str = "\n\n";
const FOLD_END: &str = "</details>";

pub fn write(page: &[Block]) -> String {
    let mut comment = Comment::default();
    for block in page {
        comment.add_outermost(block);
    }
    comment.keep_what_fits();
    let mut paragraphs = comment.kept_paragraphs();
    let left_out = comment.note_on_left_out();
    paragraphs.extend(left_out.as_deref());
    paragraphs.join(BLANK_LINE) + "\n"
}

#[derive(Default)]
struct Comment {
    /// Each part comes after its parent.
    parts: Vec<CommentPart>,
    paragraphs: Vec<Paragraph>,
}

/// Paragraphs that are kept or left out together.
struct CommentPart {
    /// A part's priority is never above its parent's.
    priority: CommentPriority,
    /// The index of the part that holds this one. If that is left out, so is this.
    parent: Option<usize>,
    /// The note on what was left out counts the part as this many things.
    counts_as: usize,
    bytes: usize,
    is_kept: bool,
}

struct Paragraph {
    part: usize,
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
        let (priority, counts_as) = match block {
            Block::Prioritized(priority, body) => {
                let part = self.start_part(*priority, None, 1);
                return self.add_all(body, part);
            }
            // Flags belong to the part whose sentence they end.
            Block::Flags(_) if let Some(last) = self.paragraphs.last() => {
                return self.add(block, last.part);
            }
            Block::Section { clusters, .. } => (CommentPriority::Cluster, (*clusters).max(1)),
            Block::Headline(..) | Block::Aside(..) => (CommentPriority::Answer, 1),
            _ => (CommentPriority::Summary, 1),
        };
        let part = self.start_part(priority, None, counts_as);
        self.add(block, part);
    }

    fn start_part(
        &mut self,
        mut priority: CommentPriority,
        parent: Option<usize>,
        counts_as: usize,
    ) -> usize {
        if let Some(parent) = parent {
            priority = priority.min(self.parts[parent].priority);
        }
        self.parts.push(CommentPart { priority, parent, counts_as, bytes: 0, is_kept: false });
        self.parts.len() - 1
    }

    fn add_all(&mut self, blocks: &[Block], part: usize) {
        for block in blocks {
            self.add(block, part);
        }
    }

    fn add(&mut self, block: &Block, part: usize) {
        match block {
            Block::Indented(body) => self.add_all(body, part),
            Block::Prioritized(priority, body) if *priority == self.parts[part].priority => {
                self.add_all(body, part);
            }
            Block::Prioritized(priority, body) => {
                let inner = self.start_part(*priority, Some(part), 1);
                self.add_all(body, inner);
            }
            Block::Aside(title, body) => self.add_fold(title, body, part),
            Block::Section { title, body, .. } => self.add_fold(title, body, part),
            // The first line stays bare, for scripts that read it.
            Block::Line(_, text) if self.paragraphs.is_empty() => {
                self.push(MARKDOWN.prose(text), ParagraphRole::Content, part);
            }
            _ => {
                let Some(mut text) = MARKDOWN.paragraph(block) else { return };
                if let Block::Flags(_) = block
                    && let Some(sentence) = self.paragraphs.pop()
                {
                    self.parts[sentence.part].bytes -= sentence.text.len();
                    text = format!("{} {text}", sentence.text);
                }
                self.push(text, ParagraphRole::Content, part);
            }
        }
    }

    fn add_fold(&mut self, title: &str, body: &[Block], part: usize) {
        let start = format!("<details><summary>{}</summary>", MARKDOWN.prose(title));
        self.push(start, ParagraphRole::FoldStart, part);
        self.add_all(body, part);
        self.push(FOLD_END.to_owned(), ParagraphRole::FoldEnd, part);
    }

    fn push(&mut self, text: String, role: ParagraphRole, part: usize) {
        self.parts[part].bytes += text.len() + BLANK_LINE.len();
        self.paragraphs.push(Paragraph { part, text, role });
    }

    /// Keeps the parts in order of priority. Once one does not fit, none of a lower priority is
    /// kept.
    fn keep_what_fits(&mut self) {
        let mut order = Vec::from_iter(0..self.parts.len());
        order.sort_by_key(|index| Reverse(self.parts[*index].priority));
        let (mut room, mut lowest_kept) = (MAX_COMMENT_BYTES, CommentPriority::Note);
        for index in order {
            let CommentPart { priority, parent, bytes, .. } = self.parts[index];
            if priority < lowest_kept {
                return;
            }
            if parent.is_some_and(|parent| !self.parts[parent].is_kept) {
                continue;
            }
            if bytes > room {
                lowest_kept = priority;
                continue;
            }
            room -= bytes;
            self.parts[index].is_kept = true;
        }
    }

    /// Returns the paragraphs that fit, without the folds that have nothing left in them.
    fn kept_paragraphs(&self) -> Vec<&str> {
        let mut kept: Vec<&Paragraph> = Vec::new();
        for paragraph in &self.paragraphs {
            if !self.parts[paragraph.part].is_kept {
                continue;
            }
            if paragraph.role == ParagraphRole::FoldEnd
                && let Some(previous) = kept.last()
                && previous.role == ParagraphRole::FoldStart
            {
                kept.pop();
            } else {
                kept.push(paragraph);
            }
        }
        kept.into_iter().map(|paragraph| paragraph.text.as_str()).collect()
    }

    fn note_on_left_out(&self) -> Option<String> {
        let mut counts: BTreeMap<CommentPriority, usize> = BTreeMap::new();
        for part in &self.parts {
            let is_parent_kept = part.parent.is_none_or(|parent| self.parts[parent].is_kept);
            if !part.is_kept && is_parent_kept && part.bytes > 0 {
                *counts.entry(part.priority).or_default() += part.counts_as;
            }
        }
        if counts.is_empty() {
            return None;
        }
        let mut descriptions = Vec::new();
        for (priority, count) in counts.into_iter().rev() {
            descriptions.push(describe_left_out(priority, count));
        }
        let parts = words::list_up_to(descriptions, usize::MAX);
        Some(format!("**Left out to fit a comment:** {parts}. `-o json` has everything."))
    }
}

fn describe_left_out(priority: CommentPriority, count: usize) -> String {
    let objects = words::count(count, "object");
    match priority {
        CommentPriority::Note => words::count(count, "note"),
        CommentPriority::HarmlessEdit => {
            format!("the edits to {objects} that would replace nothing")
        }
        CommentPriority::Detail => format!("the changed fields of {objects}"),
        CommentPriority::Cluster => format!("the details of {}", words::count(count, "Cluster")),
        CommentPriority::Summary => format!("{} of the summary", words::count(count, "part")),
        CommentPriority::Error => words::count(count, "error"),
        CommentPriority::Answer => words::count(count, "line"),
    }
}
