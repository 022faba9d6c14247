//! The validating webhooks, as far as their rules can be checked from the objects alone. Each has
//! a file.

mod annotations;
mod class;
mod class_patches;
mod cluster;
mod cluster_and_class;
mod control_plane;
mod images;
mod kubeadm_config;
mod metadata;
mod providers;
mod request;
mod templates;
mod versions;
mod workers;

use super::admission::Admitted;
use super::refusal::{Refusal, RefusalDoubt, Validated};
use super::write::{ObjectWrite, WriteOperation};
use crate::model::{Cluster, Fleet};
use crate::rules::Options;
use crate::schema::kinds;
use crate::schema::release::{Release, core_dns};
use crate::store::Store;
use request::AdmissionRequest;

pub struct Webhooks<'a> {
    /// The Clusters with their groups as they run.
    pub fleet: &'a Fleet<'a>,
    /// The objects with the writes that were admitted earlier.
    pub store: &'a Store,
    pub options: &'a Options,
    pub is_step_by_step: bool,
    /// The answers to those earlier writes.
    pub earlier: &'a [Admitted<'a>],
}

impl Webhooks<'_> {
    /// A write is refused only if every release that may be running refuses it.
    pub fn validate(&self, write: &ObjectWrite) -> Validated {
        if let Some(error) = &write.apply_error {
            return Err(Refusal::Apply(error.clone()));
        }
        let kind = &write.object.kind;
        let mut doubt = None;
        if *kind == kinds::CLUSTER_CLASS {
            doubt = class::validate(write, self.store)?;
        }
        if write.operation == WriteOperation::Delete {
            return Ok(doubt);
        }
        if kind.is_template() {
            doubt = templates::validate(write)?;
        }
        if *kind == kinds::CLUSTER {
            doubt = cluster_and_class::validate(write, self.store, self.earlier)?;
        }
        Ok(self.validate_in_each_release(write)?.or(doubt))
    }

    fn validate_in_each_release(&self, write: &ObjectWrite) -> Validated {
        let cluster = self.cluster_after(write);
        let mut is_accepted_by_any = false;
        let mut last_doubt = None;
        let mut last_refusal = None;
        let releases = self.options.installation.serving(&write.object.kind).releases;
        let mut rule_sets = releases.rule_sets();
        if write.object.kind == kinds::KCP {
            rule_sets.extend(core_dns::changes_in(releases));
        }
        for release in rule_sets {
            match self.validate_in_release(write, cluster.as_ref(), release) {
                Ok(doubt) => {
                    is_accepted_by_any = true;
                    last_doubt = doubt.or(last_doubt);
                }
                Err(refusal) => last_refusal = Some(refusal),
            }
        }
        match last_refusal {
            Some(refusal) if is_accepted_by_any => Ok(Some(RefusalDoubt::InSomeReleases(refusal))),
            Some(refusal) => Err(refusal),
            None => Ok(last_doubt),
        }
    }

    /// For a write of a Cluster: its new spec, with its groups as they run.
    fn cluster_after(&self, write: &ObjectWrite) -> Option<Cluster<'_>> {
        if write.object.kind != kinds::CLUSTER {
            return None;
        }
        Some(self.fleet.proposed_cluster(self.store, &write.result()?))
    }

    fn validate_in_release(
        &self,
        write: &ObjectWrite,
        cluster: Option<&Cluster>,
        release: Release,
    ) -> Validated {
        class_patches::validate_lengths(write, release)?;
        let request = AdmissionRequest {
            is_step_by_step: self.is_step_by_step,
            ..AdmissionRequest::new(write, release)
        };
        validate_object(&request)?;
        if write.object.kind == kinds::KCP {
            return images::validate(&request);
        }
        match cluster {
            Some(cluster) => cluster::validate_topology(&request, cluster, self.options),
            None => Ok(None),
        }
    }
}

/// The rules that read no other object.
fn validate_object(request: &AdmissionRequest) -> Result<(), Refusal> {
    let kind = request.kind;
    metadata::validate(request)?;
    kubeadm_config::validate(request)?;
    if *kind == kinds::CLUSTER {
        return cluster::validate(request);
    }
    if *kind == kinds::KCP {
        return control_plane::validate(request);
    }
    if [kinds::MACHINE_DEPLOYMENT, kinds::MACHINE_SET, kinds::MACHINE_POOL].contains(kind) {
        return workers::validate(request);
    }
    providers::validate(request)
}
