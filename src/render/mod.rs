//! Prints a report as text, Markdown, JSON, YAML or metrics.
//!
//! A view decides what a command says, and gives a page of blocks. A format decides how the page is
//! written. JSON, YAML and metrics need no view.

mod comment;
mod data;
mod escape;
mod markdown;
mod metrics;
mod page;
mod table;
mod terminal;
mod views;

pub use data::escape_json;
pub use escape::for_terminal;
pub use views::View;

use crate::report::{Code, Report};
use views::{Detail, ViewOptions};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Text,
    Wide,
    Markdown,
    Json,
    Yaml,
    Prometheus,
}

/// The output that the user chose, and the width that there is for it.
#[derive(Clone, Debug)]
pub struct OutputOptions {
    pub view: View,
    pub format: Format,
    /// The user named one Cluster, so `versions` lists its groups too.
    pub is_cluster_named: bool,
    /// The terminal's width. Without one, no line is broken.
    pub width: Option<usize>,
    /// The value of the label that sets this report's metrics apart from those of another.
    pub report_name: String,
}

/// Text output always has colour codes, which the stream keeps or strips.
pub fn render(report: &Report, layout: &OutputOptions) -> anyhow::Result<String> {
    let options = ViewOptions::new(report, layout.view, layout.is_cluster_named);
    Ok(match layout.format {
        Format::Text => terminal::write(&views::page(report, options), layout.width),
        Format::Wide => {
            let options = ViewOptions { detail: Detail::Full, ..options };
            terminal::write(&views::page(report, options), layout.width)
        }
        Format::Markdown if let Some(version) = report.version_of_fleet_upgrade() => {
            markdown::document(&views::change_request(report, version, options))
        }
        Format::Markdown if layout.view == View::Plan => {
            comment::write(&views::comment(report, options))
        }
        Format::Markdown => markdown::document(&views::page(report, options)),
        Format::Json => data::json(report)?,
        Format::Yaml => data::yaml(report)?,
        Format::Prometheus => metrics::write(report, &layout.report_name),
    })
}

/// Writes the pull request comment for a plan that could not be made.
pub fn error_comment(error: &str) -> String {
    comment::write(&views::error_comment(error))
}

/// Explains the cause and the remedy of the findings with this code.
pub fn code_help(code: Code, width: Option<usize>) -> String {
    terminal::write(&views::code_help(code), width)
}
