//! Chosen blocks of a graph's Hessian, or of its inverse.

use crate::array::input;
use crate::call::struct_size;
use crate::{sys, Array, ArrayMut, Graph, Options, Result, VariableSet};

#[derive(Debug)]
pub struct BlockRequest<'a> {
    pub row_set: VariableSet,
    pub column_set: VariableSet,
    /// For each block, its variable in each of the two sets. If the sets are one, a single column
    /// asks for diagonal blocks, and `None` for all of them.
    pub variables: Option<Array<'a>>,
    /// Receives a row for each block, with its entries by rows.
    pub blocks: ArrayMut<'a>,
}

impl<'a> BlockRequest<'a> {
    /// Each variable's own block.
    pub fn diagonal(set: VariableSet, blocks: impl Into<ArrayMut<'a>>) -> Self {
        Self { row_set: set, column_set: set, variables: None, blocks: blocks.into() }
    }
}

c_struct! {
    CovarianceInfo: alidade_covariance_info {
        /// The directions that the factors do not determine. Unless it is 0, the blocks are NaN.
        rank_defect: usize,
        unknowns: usize,
    }
}

fn to_c(requests: &[BlockRequest]) -> Vec<sys::alidade_block_request> {
    let raw = |request: &BlockRequest| sys::alidade_block_request {
        struct_size: struct_size::<sys::alidade_block_request>(),
        row_set: request.row_set.0,
        column_set: request.column_set.0,
        variables: input(&request.variables),
        blocks: &request.blocks.0,
    };
    requests.iter().map(raw).collect()
}

impl Graph<'_> {
    /// Marginal covariances at the graph's state. `options` are those of the owner "model".
    pub fn covariance(
        &mut self,
        requests: &mut [BlockRequest],
        options: &Options,
    ) -> Result<CovarianceInfo> {
        let (raw, count, options) = (to_c(requests), requests.len() as i64, options.to_c()?);
        unsafe { on!(self, copied!(alidade_graph_covariance(options.raw, raw.as_ptr(), count))) }
    }

    /// Blocks of J'PJ, after [`linearize`](Self::linearize).
    pub fn hessian_blocks(&mut self, requests: &mut [BlockRequest]) -> Result<()> {
        let (raw, count) = (to_c(requests), requests.len() as i64);
        unsafe { on!(self, call!(alidade_graph_hessian_blocks(raw.as_ptr(), count))) }
    }
}
