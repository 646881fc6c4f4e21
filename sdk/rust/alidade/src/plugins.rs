//! Loading and listing plugins. A size of `None` is one that each set of factors settles.

use std::path::Path;

use crate::call::{c_path, until_not_found};
use crate::from_c::{slice, structs, FromC};
use crate::{sys, Context, Device, ElementType, Result};

c_enum! {
    ComponentKind: u32 {
        FactorType = ALIDADE_FACTOR_TYPE,
        VariableType = ALIDADE_VARIABLE_TYPE,
        Loss = ALIDADE_LOSS,
        Initialiser = ALIDADE_INITIALISER,
        Matcher = ALIDADE_MATCHER,
        Reduction = ALIDADE_REDUCTION,
        Filter = ALIDADE_FILTER,
        NeighbourIndex = ALIDADE_NEIGHBOUR_INDEX,
    }
}

c_struct! {
    /// One of a factor's variables.
    Slot: alidade_slot {
        size: Option<usize>,
        variable_type: String,
        /// 0 if the Jacobian is by the value's own coordinates.
        tangent_size: usize,
    }
}

c_struct! {
    /// One of a factor's constants.
    Field: alidade_field {
        element_type = type_: ElementType,
        name: String,
        count: Option<usize>,
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FactorShape {
    pub residual_size: Option<usize>,
    pub slots: Vec<Slot>,
    /// Whether the one slot stands for any number.
    pub repeated: bool,
    pub constants: Vec<Field>,
    pub shared: Vec<Field>,
    pub g2o_tag: Option<String>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VariableShape {
    pub size: usize,
    pub tangent_size: usize,
    /// The leading coordinates that a step simply adds to.
    pub additive_size: usize,
    /// A value to start from; empty if there is none.
    pub identity: Vec<f64>,
    pub g2o_tag: Option<String>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LossShape {
    pub parameter_count: usize,
    /// Each parameter must be above its entry; empty allows any that is finite.
    pub limits: Vec<f64>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComponentInfo {
    pub kind: ComponentKind,
    pub name: String,
    pub devices: Vec<Device>,
    pub factor_shape: Option<FactorShape>,
    pub variable_shape: Option<VariableShape>,
    pub loss_shape: Option<LossShape>,
    /// Of a matcher or a reduction.
    pub element_types: Vec<ElementType>,
    /// Of a reduction.
    pub array_count: usize,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PluginInfo {
    pub name: String,
    pub version: String,
    /// Empty for a plugin that the program registered itself.
    pub file: String,
    pub components: Vec<ComponentInfo>,
}

fn set_bits<T: From<u32>>(bits: u64) -> Vec<T> {
    (0..u64::BITS).filter(|bit| bits >> bit & 1 != 0).map(T::from).collect()
}

unsafe fn factor_shape(raw: &sys::alidade_factor_shape) -> FactorShape {
    let fields = |record: &sys::alidade_record| structs(record.fields, record.field_count);
    let repeated = raw.slot_count == sys::ALIDADE_DYNAMIC.into();
    FactorShape {
        residual_size: FromC::from_c(raw.residual_size),
        slots: structs(raw.slots, if repeated { 1 } else { raw.slot_count }),
        repeated,
        constants: fields(&*raw.constants),
        shared: fields(&*raw.shared),
        g2o_tag: FromC::from_c(raw.g2o_tag),
    }
}

impl FromC<sys::alidade_component_info> for ComponentInfo {
    unsafe fn from_c(raw: sys::alidade_component_info) -> Self {
        Self {
            kind: raw.kind.into(),
            name: String::from_c(raw.name),
            devices: set_bits(raw.devices.into()),
            factor_shape: raw.factor_shape.as_ref().map(|shape| factor_shape(shape)),
            variable_shape: raw.variable_shape.as_ref().map(|shape| VariableShape {
                size: shape.size as usize,
                tangent_size: shape.tangent_size as usize,
                additive_size: shape.additive_size as usize,
                identity: slice(shape.identity, shape.size.into()).to_vec(),
                g2o_tag: FromC::from_c(shape.g2o_tag),
            }),
            loss_shape: raw.loss_shape.as_ref().map(|shape| LossShape {
                parameter_count: shape.parameter_count as usize,
                limits: slice(shape.limits, shape.parameter_count.into()).to_vec(),
            }),
            element_types: set_bits(raw.element_types),
            array_count: raw.array_count as usize,
        }
    }
}

impl Context {
    /// Loads a path that holds a '/', or else a file on the search path. A plugin is native code,
    /// and is trusted as the library is.
    pub fn load_plugin(&self, file: impl AsRef<Path>) -> Result<()> {
        let file = c_path(file)?;
        unsafe { call!(alidade_context_load_plugin(self.as_raw(), file.as_ptr()), self) }
    }

    /// Adds a plugin that is part of the program.
    ///
    /// # Safety
    /// The tables must keep the contract of `abi/alidade/plugin`, and outlive the context.
    pub unsafe fn register_plugin(&self, plugin: *const sys::alidade_plugin) -> Result<()> {
        call!(alidade_context_register_plugin(self.as_raw(), plugin), self)
    }

    /// Loads all plugins on the search path, as the first use of an unknown type does.
    pub fn discover_plugins(&self) -> Result<()> {
        unsafe { call!(alidade_context_discover_plugins(self.as_raw()), self) }
    }

    /// The loaded plugins, in the order of loading.
    pub fn plugins(&self) -> Result<Vec<PluginInfo>> {
        let context = self.as_raw();
        until_not_found(|plugin| unsafe {
            let raw = describe!(alidade_describe_plugin(context, plugin), self)?;
            let nth = |index| copied!(alidade_describe_component(context, plugin, index), self);
            Ok(PluginInfo {
                name: String::from_c(raw.name),
                version: String::from_c(raw.version),
                file: String::from_c(raw.file),
                components: (0..raw.component_count).map(nth).collect::<Result<_>>()?,
            })
        })
    }
}
