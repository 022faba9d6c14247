//! What the webhooks of other control plane providers refuse in every known release, of the edits
//! that would otherwise reach Machines.

use super::request::Request;
use super::versions;
use crate::apiserver::refusal::Refusal;
use crate::schema::kinds;

const REGISTRATION_METHOD: &str = "spec.registrationMethod";

/// Upstream: `ValidateUpdate` in `rke2controlplane_webhook.go` and in
/// `k0s_controlplane_webhook.go`.
pub fn validate(request: &Request) -> Result<(), Refusal> {
    if *request.kind == kinds::RKE2_CONTROL_PLANE
        && request
            .old_text(REGISTRATION_METHOD)
            .is_some_and(|old| Some(old) != request.text(REGISTRATION_METHOD))
    {
        return Err(Refusal::Immutable(REGISTRATION_METHOD.to_owned()));
    }
    if *request.kind == kinds::K0S_CONTROL_PLANE {
        return versions::validate_step(request);
    }
    Ok(())
}
