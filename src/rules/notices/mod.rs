//! What is worth knowing of any controller's objects, and holds nothing up.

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
