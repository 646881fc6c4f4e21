#pragma once

#include "host/backend/cholesky_operations.hpp"

namespace alidade::host::kernels {

/// A thread owns a place, and adds each block that lies there.
struct AddBlocksAt {
  AddBlocks job;

  ALIDADE_FN void operator()(std::int64_t first) const {
    if (!job.placed[first].leads) return;
    for (std::int64_t k = first; k >= 0; k = job.placed[k].next) {
      const Place place = job.placed[k].place;
      const double* entry = job.blocks + k * job.size * job.size;
      for (std::int64_t r = 0; r < job.size; ++r) {
        for (std::int64_t c = 0; c < job.size; ++c) {
          job.values[place.offset + r * place.row_step + c * place.column_step] += *entry++;
        }
      }
    }
  }
};

template <class Kernels>
void run(const Kernels& kernels, const AddBlocks& job) {
  kernels.for_each(job.count, AddBlocksAt{job});
}

}  // namespace alidade::host::kernels
