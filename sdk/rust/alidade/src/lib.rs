//! Factor graphs, descriptor matching and point clouds, on CUDA or the CPU.
//!
//! Everything that runs on a device borrows a [`Context`]. Bulk data goes in as an [`Array`] and
//! comes out through an [`ArrayMut`], and references to slices turn into both. `docs/rust.md` is
//! the manual, and the C headers hold each call's whole contract.

// Throughout the crate, a call of the library is sound because handles are alive until dropped,
// arrays borrow their memory, and lengths that C takes on trust are checked beside the call.

#[macro_use]
mod call;
#[macro_use]
mod from_c;

mod array;
mod batch;
mod blocks;
mod cloud_file;
mod cloud_view;
mod collection;
mod context;
mod element;
mod error;
mod factors;
mod filter;
mod graph;
mod handle;
mod layout;
mod log;
mod match_files;
mod matching;
mod model;
mod neighbours;
mod npy;
mod options;
mod plugins;
mod problem;
mod reduce;
mod registration;
mod solve;
mod variables;

pub use alidade_sys as sys;

pub use array::{Array, ArrayMut};
pub use batch::BatchOutcome;
pub use blocks::{BlockRequest, CovarianceInfo};
pub use cloud_file::{CloudFile, CloudFileInfo, LasRecord};
pub use cloud_view::CloudView;
pub use collection::{Collection, CollectionInfo};
pub use context::{count_cuda_devices, version, Context, ContextInfo, Device};
pub use element::{BFloat16, Element, ElementType, Float16, Row};
pub use error::{Error, ErrorKind, Result};
pub use factors::{DerivativeReport, FactorSet, FactorSetInfo, Factors};
pub use filter::{Cloud, CloudInfo};
pub use graph::Graph;
pub use log::LogLevel;
pub use match_files::{MatchWriter, PairList};
pub use matching::{Match, MatchJob, Matches};
pub use model::ModelInfo;
pub use neighbours::{Neighbours, PointIndex};
pub use npy::Npy;
pub use options::{OptionInfo, OptionType, OptionValue, Options};
pub use plugins::{
    ComponentInfo, ComponentKind, FactorShape, Field, LossShape, PluginInfo, Slot, VariableShape,
};
pub use problem::{Problem, ProblemFactors, ProblemInfo, ProblemVariables};
pub use reduce::{ReduceJob, Reduced};
pub use registration::{Alignment, Ending, Registration};
pub use solve::{Progress, Solving, Summary, Termination};
pub use variables::{VariableSet, VariableSetInfo, VECTOR};

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/rust.md")]
struct Manual;
