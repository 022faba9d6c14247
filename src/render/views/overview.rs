//! The page without a command: what needs attention, the versions, and the Machines to be replaced.

use super::{Detail, ViewOptions, attention, rollout, versions};
use crate::render::page::Block;
use crate::report::Report;

/// If more Clusters than this have something to tell, a brief page has only their rows.
const MOST_IN_DETAIL: usize = 3;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut blocks = rollout::first_screen(report, options);
    blocks.extend(versions::summary(report, options));
    let eventful = report.clusters.iter().filter(|it| !rollout::is_quiet(it, options)).count();
    if eventful <= MOST_IN_DETAIL || options.detail == Detail::Full {
        blocks.extend(rollout::stories(report, options));
    } else {
        blocks.extend(attention::where_the_rest_is(report, options));
    }
    blocks
}
