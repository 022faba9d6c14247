//! Notices are the findings that hold nothing up. These apply to the objects of any controller.

pub mod assumptions;
pub mod certificates;
pub mod controller_down;
pub mod deleting;
pub mod disagreement;
pub mod drift;
pub mod files;
pub mod known_faults;
pub mod not_ready;
pub mod ownership;
pub mod release;
pub mod stale;
pub mod unreachable;
