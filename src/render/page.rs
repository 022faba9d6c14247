//! What a view has to say, before it is laid out. All text in a page is raw: only the formats
//! escape it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Good,
    Warning,
    Bad,
}

/// What a comment that is too long loses, from the first to go to the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Importance {
    Note,
    /// An edit that replaces and removes no Machine.
    HarmlessEdit,
    Detail,
    /// The fold that holds the details of a Cluster, and the warnings in it.
    Cluster,
    Summary,
    Error,
    /// The gate's result, the answer, and what it rests on.
    Answer,
}

#[derive(Clone, Debug)]
pub enum Block {
    /// Sets apart what comes before it from what comes after.
    Gap,
    Line(Tone, String),
    /// Text under a short label; with none, it adds to the item before. The labels of neighbours
    /// share a column.
    Item(Tone, String, String),
    /// A command to paste, which is never broken.
    Command(String),
    Table(Table),
    Fields(Vec<Field>),
    /// Blocks that belong to the one before.
    Inset(Vec<Block>),
    /// A result in a few strong words, and its reason on the same line.
    Headline(Tone, String, String),
    /// Flags to paste, which end the sentence of the block before.
    Flags(String),
    /// Blocks that a comment keeps or leaves out together.
    Ranked(Importance, Vec<Block>),
    /// Small print, which a comment folds under this title.
    Aside(&'static str, Vec<Block>),
    /// All that is told of one Cluster, or of several with the same cause.
    Story {
        tone: Tone,
        title: String,
        clusters: usize,
        body: Vec<Block>,
    },
}

#[derive(Clone, Debug)]
pub struct Table {
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
    /// The columns that a narrow terminal can do without, the least useful first.
    pub spare: &'static [&'static str],
}

/// A changed field.
#[derive(Clone, Debug)]
pub struct Field {
    pub path: String,
    pub change: String,
    /// A diff: each line starts with `-`, `+` or a space.
    pub lines: Vec<String>,
}

impl Block {
    pub fn plain(text: impl Into<String>) -> Self {
        Self::Line(Tone::Plain, text.into())
    }

    /// A table without the columns that are empty in every row.
    pub fn table<const N: usize>(header: [&'static str; N], rows: Vec<[String; N]>) -> Self {
        Self::table_sparing(&[], header, rows)
    }

    pub fn table_sparing<const N: usize>(
        spare: &'static [&'static str],
        header: [&'static str; N],
        rows: Vec<[String; N]>,
    ) -> Self {
        if rows.is_empty() {
            return Self::Gap;
        }
        let is_used: Vec<bool> =
            (0..N).map(|column| rows.iter().any(|row| !row[column].is_empty())).collect();
        fn used<T>(cells: impl IntoIterator<Item = T>, is_used: &[bool]) -> Vec<T> {
            cells
                .into_iter()
                .zip(is_used)
                .filter_map(|(cell, is_used)| is_used.then_some(cell))
                .collect()
        }
        let filled = |cell: String| if cell.is_empty() { "-".to_owned() } else { cell };
        Self::Table(Table {
            spare,
            header: used(header, &is_used),
            rows: rows.into_iter().map(|row| used(row.map(filled), &is_used)).collect(),
        })
    }
}
