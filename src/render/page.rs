//! The blocks of a page: what a view has to say, before a format lays it out.
//!
//! All text in a page is raw. Only the formats escape it.

#[derive(Clone, Debug)]
pub enum Block {
    /// Several blank lines in a row print as one, and none is printed at either end of a page.
    BlankLine,
    Line(Tone, String),
    /// A short label and its text. The labels of neighbouring items share a column, and an item
    /// with an empty label continues the item before it.
    Item(Tone, String, String),
    /// A command to paste, which no format breaks across lines.
    Command(String),
    Table(Table),
    /// The fields that differ, each with its change.
    Fields(Vec<ChangedField>),
    /// Blocks that belong to the block before them.
    Indented(Vec<Block>),
    /// A result in a few emphasized words, and its reason on the same line.
    Headline(Tone, String, String),
    /// Flags to paste, which end the sentence of the block before them.
    Flags(String),
    /// Blocks that a pull request comment keeps or leaves out together.
    Prioritized(CommentPriority, Vec<Block>),
    /// Background information with a title. Only Markdown prints the title.
    Aside(&'static str, Vec<Block>),
    /// Everything about one Cluster, or about several Clusters with the same cause.
    Section {
        tone: Tone,
        title: String,
        /// The number of Clusters that the section covers.
        clusters: usize,
        body: Vec<Block>,
    },
}

/// The emphasis of a text, which a terminal shows as colour or bold type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Good,
    Warning,
    Bad,
}

/// A pull request comment that is too long loses its blocks in this order, notes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CommentPriority {
    Note,
    /// An edit that replaces and removes no Machine.
    HarmlessEdit,
    Detail,
    /// The collapsed `<details>` element of a Cluster, and the warnings in it.
    Cluster,
    Summary,
    Error,
    /// The gate's result, the plan's first line, and its assumptions.
    Answer,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
    /// A narrow terminal drops these columns, in this order, until the table fits.
    pub optional_columns: &'static [&'static str],
}

#[derive(Clone, Debug)]
pub struct ChangedField {
    pub path: String,
    pub change: String,
    /// Each line of this diff starts with `-`, `+` or a space.
    pub lines: Vec<String>,
}

impl Block {
    pub fn plain(text: impl Into<String>) -> Self {
        Self::Line(Tone::Plain, text.into())
    }

    pub fn item(tone: Tone, label: impl Into<String>, text: impl Into<String>) -> Self {
        Self::Item(tone, label.into(), text.into())
    }

    /// Makes a table without the columns that are empty in every row.
    pub fn table<const N: usize>(header: [&'static str; N], rows: Vec<[String; N]>) -> Self {
        Self::table_with_optional_columns(header, &[], rows)
    }

    pub fn table_with_optional_columns<const N: usize>(
        header: [&'static str; N],
        optional_columns: &'static [&'static str],
        mut rows: Vec<[String; N]>,
    ) -> Self {
        if rows.is_empty() {
            return Self::BlankLine;
        }
        let mut table =
            Table { header: Vec::new(), rows: vec![Vec::new(); rows.len()], optional_columns };
        for (column, title) in header.into_iter().enumerate() {
            if rows.iter().all(|row| row[column].is_empty()) {
                continue;
            }
            table.header.push(title);
            for (cells, row) in table.rows.iter_mut().zip(&mut rows) {
                let cell = std::mem::take(&mut row[column]);
                cells.push(if cell.is_empty() { "-".to_owned() } else { cell });
            }
        }
        Self::Table(table)
    }
}
