// The two steps of the scatter correction that visit every pixel. Scatter is smooth, so it is known in cells of pixels.
#include "common/window.cl"

// The mean counts in each cell. `beam` has the open beam's.
kernel void count_in_cells(global float* restrict out, Window to, Window part, global const float* restrict lines, Window from,
                           global const float* restrict beam, Window known, int2 cell) {
  const long4 q = work_item_index(part);
  if (!contains(part, q)) return;
  float sum = 0;
  int count = 0;
  for (long y = q.y * cell.y; y < min((q.y + 1) * cell.y, from.whole_y); ++y) {
    for (long x = q.x * cell.x; x < min((q.x + 1) * cell.x, from.whole_x); ++x, ++count)
      sum += exp(-lines[offset(from, (long4)(x, y, q.z, 0))]) * beam[offset(known, (long4)(x, y, 0, 0))];
  }
  out[offset(to, q)] = sum / count;
}

// At least the share `least` of a pixel's counts stays.
kernel void subtract_scatter(global float* restrict out, Window to, Window part, global const float* restrict lines, Window from,
                             global const float* restrict beam, Window known, global const float* restrict scatter,
                             Window cells, int2 cell, float least) {
  const long4 p = work_item_index(part);
  if (!contains(part, p)) return;
  const float2 place = ((float2)(p.x, p.y) + 0.5f) / convert_float2(cell) - 0.5f;
  const int2 last = (int2)(cells.whole_x - 1, cells.whole_y - 1);
  const int2 first = clamp(convert_int2(place), (int2)0, max(last - 1, (int2)0)), next = min(first + 1, last);
  const float2 share = place - convert_float2(first);
  global const float* upper = scatter + offset(cells, (long4)(0, first.y, p.z, 0));
  global const float* lower = scatter + offset(cells, (long4)(0, next.y, p.z, 0));
  const float above = upper[first.x] + share.x * (upper[next.x] - upper[first.x]);
  const float below = lower[first.x] + share.x * (lower[next.x] - lower[first.x]);
  const float scattered = fmax(above + share.y * (below - above), 0.0f);
  const float line = lines[offset(from, p)], counts = exp(-line) * beam[offset(known, (long4)(p.x, p.y, 0, 0))];
  out[offset(to, p)] = counts > 0 ? line - log(fmax(1 - scattered / counts, least)) : line;
}
