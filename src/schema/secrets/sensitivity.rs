//! How much is known about the fields of each kind of object.

use crate::schema::kinds::GroupKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sensitivity {
    /// The object is a kubeadm config, or holds one.
    Kubeadm,
    /// The object is of one of Cluster API's core kinds, where only variables, patches and
    /// annotations are free-form.
    Core,
    /// The object is of another provider's kind, so only names and shapes give a hint.
    OtherProvider,
}

impl Sensitivity {
    pub fn of(kind: &GroupKind) -> Self {
        if kind.is_kubeadm() {
            Self::Kubeadm
        } else if kind.is_core() {
            Self::Core
        } else {
            Self::OtherProvider
        }
    }
}
