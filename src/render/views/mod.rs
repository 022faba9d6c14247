//! Decides what each command says about a report. The first lines of every page give the answer.

mod attention;
mod changes;
mod counting;
mod findings;
mod fleet;
mod gate;
mod group;
mod header;
mod history;
mod machine;
mod options;
mod overview;
mod plan;
mod readiness;
mod remediation;
mod rollout;
mod upgrade;
mod versions;

pub use findings::code_help;
pub use gate::error_comment;
pub use options::{Detail, View, ViewOptions};

use super::page::Block;
use crate::report::Report;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut page = page_without_gate(report, options);
    if let Some(gate) = &report.gate {
        gate::append_to_page(&mut page, gate, options);
    }
    page
}

/// Makes a plan's page for a pull request, which starts with the gate.
pub fn comment(report: &Report, options: ViewOptions) -> Vec<Block> {
    let options = ViewOptions { is_comment: true, ..options };
    let mut page = plan::page(report, options);
    if let Some(gate) = &report.gate {
        gate::prepend_to_comment(&mut page, report, gate, options);
    }
    page
}

/// Makes the page of a fleet's upgrade to `version`, for someone who has to approve it.
pub fn change_request(report: &Report, version: &str, options: ViewOptions) -> Vec<Block> {
    let mut page = upgrade::change_request(report, version, options);
    if let Some(gate) = &report.gate {
        gate::append_to_page(&mut page, gate, options);
    }
    page
}

fn page_without_gate(report: &Report, options: ViewOptions) -> Vec<Block> {
    match options.view {
        View::Plan => match report.version_of_fleet_upgrade() {
            Some(version) => upgrade::page(report, version, options),
            None => plan::page(report, options),
        },
        View::History => history::page(report, options),
        _ if report.clusters.is_empty() => {
            header::with_answer(Block::plain("No Clusters found"), report, options)
        }
        View::Overview | View::Rollout if let Some(focus) = &report.focus => {
            if focus.machine.is_some() {
                machine::page(report, &report.clusters[0], focus, options)
            } else {
                rollout::page(report, ViewOptions { view: View::Rollout, ..options })
            }
        }
        View::Overview => overview::page(report, options),
        View::Rollout => rollout::page(report, options),
        View::Versions => versions::page(report, options),
        View::Remediation => remediation::page(report, options),
    }
}
