//! A report as text, Markdown, JSON, YAML or metrics. Views decide what is said, and formats how it
//! is written.

mod comment;
mod data;
mod escape;
mod markdown;
mod metrics;
mod page;
mod table;
mod terminal;
mod views;

pub use data::inert_json;
pub use escape::for_terminal;
pub use views::View;

use crate::report::{Code, Report};
use views::Detail;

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

/// What the reader asked for, and has room for.
#[derive(Clone, Debug)]
pub struct Layout {
    pub view: View,
    pub format: Format,
    /// The reader named one Cluster, and so wants its groups.
    pub is_cluster_named: bool,
    /// The terminal's width. Without one, no line is broken.
    pub width: Option<usize>,
    /// What tells the metrics of this report from those of another.
    pub report_name: String,
}

/// Text comes with colour codes, for the stream to keep or strip.
pub fn render(report: &Report, layout: &Layout) -> anyhow::Result<String> {
    let page = |detail| views::page(report, layout.view, detail, layout.is_cluster_named);
    Ok(match layout.format {
        Format::Text => terminal::write(&page(Detail::Brief), layout.width),
        Format::Wide => terminal::write(&page(Detail::Full), layout.width),
        Format::Markdown if let Some(version) = report.version_of_fleet_upgrade() => {
            markdown::document(&views::change_request(report, version))
        }
        Format::Markdown if layout.view == View::Plan => {
            comment::write(&views::comment(report, layout.is_cluster_named))
        }
        Format::Markdown => markdown::document(&page(Detail::Brief)),
        Format::Json => data::json(report)?,
        Format::Yaml => data::yaml(report)?,
        Format::Prometheus => metrics::write(report, &layout.report_name),
    })
}

/// The comment that takes the place of a plan which could not be made.
pub fn error_comment(error: &str) -> String {
    comment::write(&views::failure(error))
}

/// The cause and the remedy of the findings with this code.
pub fn code_help(code: Code, width: Option<usize>) -> String {
    terminal::write(&views::code_help(code), width)
}
