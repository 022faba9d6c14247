//! What a ClusterClass defines besides its templates: variables and patches.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::recent::Recent;
use super::template::Template;
use crate::model::ClusterClass;
use crate::schema::openapi::cel::Rules;
use crate::schema::references;
use crate::store::{Gap, Lookup, Object, Store};
use crate::tree::json;

pub struct Class {
    pub resource: ClusterClass,
    pub(super) variables: Vec<Variable>,
    pub patches: Vec<Patch>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Written {
    variables: Vec<Variable>,
    patches: Vec<Patch>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Variable {
    pub name: String,
    pub required: bool,
    schema: Value,
    /// `inline`, or the external patch whose extension defines it.
    from: Option<String>,
    #[serde(skip)]
    rules: OnceCell<Option<Rules>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Patch {
    pub name: String,
    enabled_if: Option<Template>,
    pub definitions: Vec<Definition>,
    pub external: Option<External>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct External {
    #[serde(alias = "generateExtension")]
    pub generate_patches_extension: String,
    discover_variables_extension: String,
    settings: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Definition {
    pub selector: Selector,
    pub json_patches: Vec<JsonPatch>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Selector {
    pub api_version: String,
    pub kind: String,
    pub match_resources: Resources,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Resources {
    pub infrastructure_cluster: bool,
    pub control_plane: bool,
    pub machine_deployment_class: Names,
    pub machine_pool_class: Names,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Names {
    pub names: Vec<String>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JsonPatch {
    pub op: String,
    pub path: String,
    pub value: Option<Value>,
    pub value_from: Option<ValueFrom>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ValueFrom {
    pub variable: Option<String>,
    pub template: Option<Template>,
}

impl Class {
    /// The class that the Cluster names. `cluster` is the whole object, in either API version.
    pub fn named_by(store: &Store, namespace: &str, cluster: &Value) -> Lookup<Rc<Self>> {
        let Some((namespace, reference)) = references::class_of(namespace, &cluster["spec"]) else {
            return Lookup::Missing;
        };
        store.lookup(namespace, &reference).and_then(Self::of)
    }

    pub fn of(object: &Arc<Object>) -> Result<Rc<Self>, Gap> {
        thread_local!(static PARSED: RefCell<Recent<Class>> = RefCell::default());
        PARSED.with_borrow_mut(|recent| recent.get(object, || Self::parse(object)))
    }

    /// Upstream: `reconcileVariables` in the class's controller. Only an extension's variables are
    /// in the status alone.
    fn parse(object: &Arc<Object>) -> Result<Self, Gap> {
        let (resource, mut whole) = (ClusterClass::read(object)?, object.value()?);
        json::remove_nulls(&mut whole);
        let spec = json::get(&whole, "spec").cloned().unwrap_or_else(json::object);
        let Written { mut variables, patches } =
            serde_path_to_error::deserialize(spec).map_err(|error| {
                object.malformed(format!("spec.{} has the wrong type", error.path()))
            })?;
        for discovered in json::items(&whole, "status.variables") {
            let name = discovered["name"].as_str().unwrap_or_default();
            let definitions =
                json::items(discovered, "definitions").iter().flat_map(Variable::deserialize);
            let mut of_extensions = definitions
                .filter(|it| patches.iter().any(|patch| it.from.as_ref() == Some(&patch.name)));
            if variables.iter().all(|inline| inline.name != name) {
                variables.extend(
                    of_extensions.next().map(|it| Variable { name: name.to_owned(), ..it }),
                );
            }
        }
        variables.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self { resource, variables, patches })
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    /// Whether an extension may define variables that the status does not list yet.
    pub(super) fn may_have_undiscovered_variables(&self) -> bool {
        self.patches.iter().any(|patch| {
            patch.external.as_ref().is_some_and(|it| !it.discover_variables_extension.is_empty())
                && self.variables.iter().all(|variable| variable.from.as_ref() != Some(&patch.name))
        })
    }

    /// The patches for which an extension is given every template, and may change any.
    pub(super) fn external_patches(&self) -> impl Iterator<Item = (&str, &External)> {
        let external = self
            .patches
            .iter()
            .filter_map(|patch| Some((patch.name.as_str(), patch.external.as_ref()?)));
        external.filter(|(_, it)| !it.generate_patches_extension.is_empty())
    }
}

impl Variable {
    pub fn schema(&self) -> &Value {
        &self.schema["openAPIV3Schema"]
    }

    /// The CEL rules of its schema, if it has any.
    pub fn rules(&self) -> Option<&Rules> {
        self.rules.get_or_init(|| Rules::compile(self.schema())).as_ref()
    }

    pub fn is_inline(&self) -> bool {
        self.from.is_none()
    }
}

impl Patch {
    pub fn enabled_if(&self) -> Option<&Template> {
        self.enabled_if.as_ref().filter(|condition| !condition.text().is_empty())
    }
}

impl JsonPatch {
    pub fn template(&self) -> Option<&Template> {
        self.value_from.as_ref()?.template.as_ref().filter(|template| !template.text().is_empty())
    }

    pub fn variable(&self) -> Option<&str> {
        self.value_from.as_ref()?.variable.as_deref().filter(|path| !path.is_empty())
    }
}
