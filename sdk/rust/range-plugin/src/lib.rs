//! A factor plugin in Rust, for the CPU. "rust.range" is the distance from a point to a beacon at
//! a known place, less the distance that was measured. `abi/alidade/plugin` has the contract.

use std::ffi::c_void;
use std::mem::size_of;
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::ptr::null;
use std::sync::atomic::{AtomicBool, Ordering};

use alidade_sys::*;

/// One factor's constants, which `FIELDS` names.
#[repr(C)]
struct Range {
    beacon: [f64; 3],
    metres: f64,
}

impl Range {
    /// The residual, and its derivatives by the point. NaN marks a factor without a value.
    fn linearize(&self, point: &[f64; 3]) -> (f64, [f64; 3]) {
        let offset = [0, 1, 2].map(|axis| point[axis] - self.beacon[axis]);
        let distance = offset.iter().map(|x| x * x).sum::<f64>().sqrt();
        let slopes = if distance > 0.0 { offset.map(|x| x / distance) } else { [0.0; 3] };
        (distance - self.metres, slopes)
    }
}

struct Job<'a> {
    call: &'a alidade_factor_call,
    panicked: AtomicBool,
}

unsafe fn run_factor(call: &alidade_factor_call, i: usize) {
    let variable = *(*call.indices).add(i) as usize;
    let point = &*(*call.values).cast::<[f64; 3]>().add(variable);
    let (residual, slopes) = (*call.constants.cast::<Range>().add(i)).linearize(point);
    *call.residuals.add(i) = residual;
    match call.jacobians.as_ref() {
        None => {}
        Some(blocks) if call.jacobian_type == ALIDADE_FLOAT32 => {
            *blocks.cast::<[f32; 3]>().add(i) = slopes.map(|slope| slope as f32);
        }
        Some(blocks) => *blocks.cast::<[f64; 3]>().add(i) = slopes,
    }
}

/// Runs on the host's threads, into which no panic may unwind.
unsafe extern "C" fn run_range(job: *mut c_void, begin: i64, end: i64) {
    let job = &*job.cast::<Job>();
    let work = || (begin..end).for_each(|i| run_factor(job.call, i as usize));
    if catch_unwind(AssertUnwindSafe(work)).is_err() {
        job.panicked.store(true, Ordering::Relaxed);
    }
}

/// A C string.
macro_rules! text {
    ($text:literal) => {
        concat!($text, "\0").as_ptr().cast()
    };
}

unsafe extern "C" fn run(host: *const alidade_host, call: *const alidade_factor_call) -> i32 {
    const FACTORS_PER_TASK: i64 = 1024;
    let (parallel_for, fail) = match ((*host).parallel_for, (*host).fail) {
        (Some(parallel_for), Some(fail)) => (parallel_for, fail),
        _ => return ALIDADE_PLUGIN_ERROR,
    };
    let call = &*call;
    if !call.jacobians.is_null()
        && ![ALIDADE_FLOAT32, ALIDADE_FLOAT64].contains(&call.jacobian_type)
    {
        return fail(host, text!("Jacobians must be float32 or float64"));
    }
    let job = Job { call, panicked: AtomicBool::new(false) };
    let user = &job as *const Job as *mut c_void;
    parallel_for(host, call.count.into(), FACTORS_PER_TASK, Some(run_range), user);
    if job.panicked.into_inner() {
        return fail(host, text!("the factor panicked"));
    }
    ALIDADE_OK
}

const fn size<T>() -> u32 {
    size_of::<T>() as u32
}

const fn doubles(name: *const std::os::raw::c_char, offset: i32, count: i32) -> alidade_field {
    let struct_size = size::<alidade_field>();
    alidade_field { struct_size, type_: ALIDADE_FLOAT64, name, offset, count }
}

const FIELDS: &[alidade_field] = &[doubles(text!("beacon"), 0, 3), doubles(text!("metres"), 24, 1)];

const SHAPE: &alidade_factor_shape = &alidade_factor_shape {
    struct_size: size::<alidade_factor_shape>(),
    residual_size: 1,
    slots: &alidade_slot {
        struct_size: size::<alidade_slot>(),
        size: 3,
        variable_type: ALIDADE_VECTOR.as_ptr().cast(),
        tangent_size: 0,
    },
    slot_count: 1,
    constants: &alidade_record {
        struct_size: size::<alidade_record>(),
        size: size::<Range>() as i32,
        fields: FIELDS.as_ptr(),
        field_count: FIELDS.len() as i64,
        defaults: null(),
    },
    shared: null(),
    g2o_tag: null(),
};

const RANGE: *const alidade_factor_type = &alidade_factor_type {
    component: alidade_component {
        struct_size: size::<alidade_factor_type>(),
        kind: ALIDADE_FACTOR_TYPE,
        name: text!("rust.range"),
    },
    shape: SHAPE,
    devices: 1 << ALIDADE_CPU,
    evaluate: Some(run),
    linearize: Some(run),
};

const COMPONENTS: &[*const alidade_component] = &[RANGE.cast()];

const PLUGIN: &alidade_plugin = &alidade_plugin {
    struct_size: size::<alidade_plugin>(),
    abi_version: ALIDADE_ABI_VERSION,
    name: text!("rust"),
    version: text!("1.0.0"),
    components: COMPONENTS.as_ptr(),
    component_count: COMPONENTS.len() as i64,
};

#[no_mangle]
pub extern "C" fn alidade_plugin_entry(_host_abi_version: u32) -> *const alidade_plugin {
    PLUGIN
}
