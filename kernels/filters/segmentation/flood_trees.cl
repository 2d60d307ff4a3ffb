// Gives each node of a forest the number of its tree. Macro: RUN.
#define KEY int
#define SEEDED 0
#include "filters/segmentation/flood_common.cl"

kernel void fill(Batch batch, global uint* restrict out, uint value) { FOR_EACH_ITEM(item) out[item] = value; }

// For a CPU. Each work-item takes a long stretch of nodes, and makes them point out of it.
kernel void shorten(global uint* parents, uint count, uint each) {
  const uint first = (uint)get_global_id(0) * each, length = min(each, count - min(first, count));
  for (uint start = first; start < first + length; ++start) {
    uint node = parents[start];
    if (node - first >= length) continue;
    uint end = parents[node];
    while (end - first < length) end = parents[end];
    parents[start] = end;
    for (uint next = parents[node]; next != end; node = next, next = parents[node]) parents[node] = end;
  }
}

// Makes every path several times shorter. The second counter grows if a node is not done yet.
kernel void jump(Batch batch, global uint* restrict to, global const uint* restrict from, global uint* counters) {
  local uint shared[2];
  uint unfinished = 0;
  FOR_EACH_ITEM(item) {
    uint node = from[item];
    for (int hop = 0; hop < 7 && node < DONE; ++hop) node = from[node];
    to[item] = node;
    unfinished |= node < DONE;
  }
  reserve(counters + 1, unfinished, shared);
}
