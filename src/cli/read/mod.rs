//! Gets the objects that a command is about, from files or from a server.

mod fleet;
mod follow_ups;
mod input;
mod lookup;
mod name_index;
mod server;
mod workload;

pub use fleet::LoadedFleet;
pub use input::{DEFAULT_NAMESPACE, Input, ObjectSource, load_dump};
pub use lookup::{NoSuchCluster, check_cluster_exists, with_target};
pub use name_index::NameIndex;
pub use server::{AnalysedStore, FirstRead, ServerQuery};
pub use workload::add_workload_cluster;
