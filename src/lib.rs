mod explain;
mod model;
mod plan;
mod report;
mod schema;
mod source;
mod store;
