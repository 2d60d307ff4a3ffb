// How the segmentation kernels share out their items. Macro: RUN, the items in a row that one work-item takes.
#pragma once

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define UNROLL _Pragma("unroll")

// The items of one launch. It mirrors Batch in src/filters/sweeps.hpp.
typedef struct {
  uint first, end;
} Batch;

inline uint first_item(Batch batch) { return batch.first + (uint)get_global_id(0) * RUN; }

#define FOR_EACH_ITEM(id) for (uint id = first_item(batch), turn = 0; turn < RUN && id < batch.end; ++id, ++turn)
