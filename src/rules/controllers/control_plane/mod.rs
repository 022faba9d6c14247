//! What control plane controllers do alike. The others took it from kubeadm's, whose functions are
//! the ones named.

pub mod comparison;
pub mod gates;
pub mod loops;
pub mod preflight;
pub mod quorum;
pub mod remediation;
pub mod scale_down;
