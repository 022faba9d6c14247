//! What a ClusterClass defines besides its templates: variables and patches.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::parse_cache::ParseCache;
use super::template::GoTemplate;
use crate::model::ClusterClass;
use crate::schema::openapi::cel::CelRules;
use crate::schema::references;
use crate::store::{Gap, Lookup, Object, Store};
use crate::tree::json;

pub struct Class {
    pub resource: ClusterClass,
    /// The variables are sorted by name, and include those that extensions define.
    pub(super) variables: Vec<Variable>,
    pub patches: Vec<Patch>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct VariablesAndPatches {
    variables: Vec<Variable>,
    patches: Vec<Patch>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Variable {
    pub name: String,
    pub required: bool,
    schema: Value,
    /// The external patch whose extension defines the variable. Only the class's status has this
    /// field, so it is None for a variable of the class's spec.
    from: Option<String>,
    #[serde(skip)]
    rules: OnceCell<Option<CelRules>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Patch {
    pub name: String,
    enabled_if: Option<GoTemplate>,
    pub definitions: Vec<PatchDefinition>,
    pub external: Option<ExternalPatch>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExternalPatch {
    #[serde(alias = "generateExtension")]
    pub generate_patches_extension: String,
    discover_variables_extension: String,
    settings: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PatchDefinition {
    pub selector: PatchSelector,
    pub json_patches: Vec<JsonPatch>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PatchSelector {
    pub api_version: String,
    pub kind: String,
    pub match_resources: MatchResources,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MatchResources {
    pub infrastructure_cluster: bool,
    pub control_plane: bool,
    pub machine_deployment_class: WorkerClassNames,
    pub machine_pool_class: WorkerClassNames,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WorkerClassNames {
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
    pub template: Option<GoTemplate>,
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
        thread_local!(static CACHE: RefCell<ParseCache<Class>> = RefCell::default());
        CACHE.with_borrow_mut(|cache| cache.get_or_parse(object, Self::parse))
    }

    /// Upstream: `reconcileVariables` in the class's controller.
    fn parse(object: &Arc<Object>) -> Result<Self, Gap> {
        let resource = ClusterClass::read(object)?;
        let mut whole = object.value()?;
        json::remove_nulls(&mut whole);
        let spec = json::get(&whole, "spec").cloned().unwrap_or_else(json::object);
        let VariablesAndPatches { mut variables, patches } = serde_path_to_error::deserialize(spec)
            .map_err(|error| {
                object.malformed(format!("spec.{} has the wrong type", error.path()))
            })?;
        // The variables that an extension defines are found only in the status.
        for discovered in json::items(&whole, "status.variables") {
            if let Some(variable) = Variable::of_extension(discovered, &patches)
                && variables.iter().all(|known| known.name != variable.name)
            {
                variables.push(variable);
            }
        }
        variables.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(Self { resource, variables, patches })
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    /// Whether an extension may define variables that the status does not list yet.
    pub(super) fn may_have_undiscovered_variables(&self) -> bool {
        for patch in &self.patches {
            if let Some(external) = &patch.external
                && !external.discover_variables_extension.is_empty()
                && !self.variables.iter().any(|variable| variable.is_defined_by(patch))
            {
                return true;
            }
        }
        false
    }

    /// The patches whose extension is given every template and may change any, with their names.
    pub(super) fn external_patches(&self) -> Vec<(&str, &ExternalPatch)> {
        let mut found = Vec::new();
        for patch in &self.patches {
            if let Some(external) = &patch.external
                && !external.generate_patches_extension.is_empty()
            {
                found.push((patch.name.as_str(), external));
            }
        }
        found
    }
}

impl Variable {
    /// The first definition in an entry of `status.variables` that comes from one of `patches`.
    fn of_extension(discovered: &Value, patches: &[Patch]) -> Option<Self> {
        for definition in json::items(discovered, "definitions") {
            if let Ok(variable) = Self::deserialize(definition)
                && patches.iter().any(|patch| variable.is_defined_by(patch))
            {
                let name = discovered["name"].as_str().unwrap_or_default().to_owned();
                return Some(Self { name, ..variable });
            }
        }
        None
    }

    pub fn schema(&self) -> &Value {
        &self.schema["openAPIV3Schema"]
    }

    pub fn default_value(&self) -> Option<&Value> {
        self.schema().get("default")
    }

    /// The CEL rules of the variable's schema, if it has any.
    pub fn rules(&self) -> Option<&CelRules> {
        self.rules.get_or_init(|| CelRules::compile(self.schema())).as_ref()
    }

    /// Whether the class itself defines the variable. Inline patches see only such variables.
    pub fn is_inline(&self) -> bool {
        self.from.is_none()
    }

    fn is_defined_by(&self, patch: &Patch) -> bool {
        self.from.as_ref() == Some(&patch.name)
    }
}

impl Patch {
    pub fn enabled_if(&self) -> Option<&GoTemplate> {
        self.enabled_if.as_ref().filter(|condition| !condition.text().is_empty())
    }
}

impl JsonPatch {
    pub fn template(&self) -> Option<&GoTemplate> {
        self.value_from.as_ref()?.template.as_ref().filter(|template| !template.text().is_empty())
    }

    pub fn variable(&self) -> Option<&str> {
        self.value_from.as_ref()?.variable.as_deref().filter(|path| !path.is_empty())
    }
}
