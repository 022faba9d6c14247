//! The choices that shape a page: which command prints it, and in how much detail.

use jiff::Timestamp;

use crate::render::page::{Block, CommentPriority};
use crate::report::{Category, Cluster, Code, Finding, Report, Severity};

/// A brief page cuts a table after this many rows.
pub const MAX_ROWS: usize = 12;
/// A brief page cuts a list of names after this many.
pub const MAX_NAMES: usize = 8;

#[derive(Clone, Copy)]
pub struct ViewOptions {
    pub view: View,
    pub detail: Detail,
    pub now: Timestamp,
    pub is_cluster_named: bool,
    pub has_one_cluster: bool,
    /// The page is a plan on a pull request, where the section of each Cluster is folded.
    pub is_comment: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Overview,
    Rollout,
    Versions,
    Remediation,
    Plan,
    History,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Clusters with the same cause share a section, and long lists are cut.
    Brief,
    /// `-o wide` leaves nothing out.
    Full,
}

impl ViewOptions {
    pub fn new(report: &Report, view: View, is_cluster_named: bool) -> Self {
        Self {
            view,
            detail: Detail::Brief,
            now: report.at,
            is_cluster_named,
            has_one_cluster: report.clusters.len() == 1,
            is_comment: false,
        }
    }

    /// Returns the findings that this view prints together with a Cluster's Machines.
    pub fn shown_findings(self, cluster: &Cluster) -> impl Iterator<Item = &Finding> {
        cluster.findings.iter().filter(move |finding| self.shows(finding))
    }

    fn shows(self, finding: &Finding) -> bool {
        match (self.view, finding.category) {
            (View::Plan, Category::Blocker) => true,
            (View::Plan, _) => {
                !finding.preexisting
                    || finding.is_about_unread_objects()
                    || finding.code == Code::RolloutLoop
            }
            // The overview prints skew below its table of versions instead.
            (View::Overview, Category::Skew) => false,
            (_, Category::Skew) => finding.severity == Severity::Error,
            _ => true,
        }
    }

    /// Returns how many entries of a list to print, given the limit of a brief page.
    pub fn limit(self, brief_limit: usize) -> usize {
        match self.detail {
            Detail::Brief => brief_limit,
            Detail::Full => usize::MAX,
        }
    }

    /// With `-o wide`, no column is dropped to fit the terminal.
    pub fn optional_columns(self, columns: &'static [&'static str]) -> &'static [&'static str] {
        match self.detail {
            Detail::Brief => columns,
            Detail::Full => &[],
        }
    }

    /// Makes a table between blank lines. A brief page only counts the rows beyond its limit.
    pub fn limited_table<const N: usize>(
        self,
        header: [&'static str; N],
        optional_columns: &'static [&'static str],
        mut rows: Vec<[String; N]>,
    ) -> Vec<Block> {
        let left_out = rows.len().saturating_sub(self.limit(MAX_ROWS));
        rows.truncate(self.limit(MAX_ROWS));
        let optional_columns = self.optional_columns(optional_columns);
        let table = Block::table_with_optional_columns(header, optional_columns, rows);
        let mut blocks = vec![Block::BlankLine, table];
        if left_out > 0 {
            blocks.push(Block::plain(format!("and {left_out} more (-o wide lists all)")));
        }
        blocks.push(Block::BlankLine);
        blocks
    }

    /// Gives the blocks a priority if the page is a comment, since only a comment is cut to size.
    pub fn prioritized(self, priority: CommentPriority, blocks: Vec<Block>) -> Vec<Block> {
        if self.is_comment && !blocks.is_empty() {
            return vec![Block::Prioritized(priority, blocks)];
        }
        blocks
    }
}
