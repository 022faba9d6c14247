//! The rules that control plane controllers share. The other providers copied them from the
//! KubeadmControlPlane controller, so the upstream functions named here are that controller's.

pub mod comparison;
pub mod gates;
pub mod loops;
pub mod preflight;
pub mod quorum;
pub mod remediation;
pub mod scale_down;
