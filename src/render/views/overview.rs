//! The page without a command: what needs attention, the versions, and the Machines to be replaced.

use super::options::ViewOptions;
use super::{attention, rollout, versions};
use crate::render::page::Block;
use crate::report::Report;

/// If more Clusters than this would need a section, a brief page has only their rows in the table.
const MAX_SECTIONS: usize = 3;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut blocks = rollout::first_screen(report, options);
    blocks.extend(versions::tables_and_findings(report, options));
    let with_section =
        report.clusters.iter().filter(|cluster| !rollout::is_quiet(cluster, options));
    if with_section.count() <= options.limit(MAX_SECTIONS) {
        blocks.extend(rollout::sections(report, options));
    } else {
        blocks.extend(attention::in_place_of_sections(report, options));
    }
    blocks
}
