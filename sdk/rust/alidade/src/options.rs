use std::ptr::null_mut;

use crate::call::{c_string, until_not_found};
use crate::handle::Handle;
use crate::{sys, Context, Result};

/// An integer serves for a real option, and a text for any option if it reads as one.
#[derive(Clone, Debug, PartialEq)]
pub enum OptionValue {
    Integer(i64),
    Real(f64),
    Text(String),
}

macro_rules! values_from {
    ($($variant:ident: $($type:ty),*;)*) => {$($(
        impl From<$type> for OptionValue {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

values_from! {
    Integer: bool, i32, u32, i64;
    Real: f32, f64;
    Text: &str, String;
}

impl From<usize> for OptionValue {
    fn from(value: usize) -> Self {
        i64::try_from(value).map_or_else(|_| Self::Text(value.to_string()), Self::Integer)
    }
}

impl From<&[f64]> for OptionValue {
    fn from(values: &[f64]) -> Self {
        Self::Text(values.iter().map(|value| format!("{value:?}")).collect::<Vec<_>>().join(","))
    }
}

impl<const N: usize> From<[f64; N]> for OptionValue {
    fn from(values: [f64; N]) -> Self {
        values[..].into()
    }
}

c_enum! {
    OptionType: u32 {
        Integer = ALIDADE_OPTION_INTEGER,
        Real = ALIDADE_OPTION_REAL,
        Text = ALIDADE_OPTION_TEXT,
        Reals = ALIDADE_OPTION_REALS,
    }
}

c_struct! {
    OptionInfo: alidade_option_info {
        option_type = type_: OptionType,
        name: String,
        help: String,
        default_value: String,
        /// The allowed texts joined by '|', or empty if any is allowed.
        choices: String,
        minimum: f64,
        maximum: f64,
    }
}

/// Named options. The call that takes them checks them, and refuses what it does not know.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options(Vec<(String, OptionValue)>);

impl Options {
    /// No options: the defaults.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Replaces an earlier value of that name.
    #[must_use]
    pub fn set(mut self, name: &str, value: impl Into<OptionValue>) -> Self {
        self.0.retain(|(earlier, _)| earlier != name);
        self.0.push((name.into(), value.into()));
        self
    }

    /// Checks the options as `owner`, such as "solve", would. A filter's need a context.
    pub fn check(&self, owner: &str, context: Option<&Context>) -> Result<()> {
        let (_turn, context) = Context::take_optional_turn(context)?;
        unsafe {
            call!(alidade_options_check(self.to_c()?.raw, context, c_string(owner)?.as_ptr()))
        }
    }

    /// The options that `owner` takes. A filter's need a context.
    pub fn describe(owner: &str, context: Option<&Context>) -> Result<Vec<OptionInfo>> {
        let (_turn, context) = Context::take_optional_turn(context)?;
        let owner = c_string(owner)?;
        let nth =
            |index| unsafe { copied!(alidade_describe_option(context, owner.as_ptr(), index)) };
        let options = until_not_found(nth)?;
        if options.is_empty() {
            // An unknown owner is "not found" too, and only a check tells it from one without any.
            unsafe { call!(alidade_options_check(null_mut(), context, owner.as_ptr()))? };
        }
        Ok(options)
    }

    pub(crate) fn to_c(&self) -> Result<Handle<sys::alidade_options>> {
        unsafe {
            let set = Handle::new(fetch!(alidade_options_create())?, sys::alidade_options_release);
            for (name, value) in &self.0 {
                let name = c_string(name)?;
                let name = name.as_ptr();
                match value {
                    OptionValue::Integer(n) => {
                        call!(alidade_options_set_integer(set.raw, name, *n))
                    }
                    OptionValue::Real(x) => call!(alidade_options_set_real(set.raw, name, *x)),
                    OptionValue::Text(text) => {
                        call!(alidade_options_set_text(set.raw, name, c_string(text)?.as_ptr()))
                    }
                }?;
            }
            Ok(set)
        }
    }
}
