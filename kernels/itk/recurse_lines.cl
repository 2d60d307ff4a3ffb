// itk::RecursiveGaussianImageFilter: a recursion of the fourth order forward along each line, plus one backward.
// A work-item takes bundles of eight neighbouring lines. Macros: those of exact.cl.
#include "itk/exact.cl"

// One pixel of each of `count` lines, which are `gap` apart. The last line stands in for those that a bundle lacks.
inline double8 across_lines(global const IN_T* first, long gap, int count) {
  if (gap == 1 && count == 8) return convert_double8(vload8(0, first));
#define LINE(i) first[min(i, count - 1) * gap]
  return (double8)(LINE(0), LINE(1), LINE(2), LINE(3), LINE(4), LINE(5), LINE(6), LINE(7));
}

inline void put_across(global OUT_T* first, long gap, int count, double8 results) {
  if (gap == 1 && count == 8) {
    vstore8(TO_OUTPUT(8, results), 0, first);
    return;
  }
  OUT_T values[8];
  vstore8(TO_OUTPUT(8, results), 0, values);
  for (int i = 0; i < count; ++i) first[i * gap] = values[i];
}

#define WEIGHED(a, b, c, d, weights) ((a) * (weights).x + (b) * (weights).y + (c) * (weights).z + (d) * (weights).w)

// The weights of the four results before the i-th. The edge pixel stands for those beyond the line, with its own.
inline double4 feedback(long i, double4 inner, double4 edge) { return i >= 4 ? inner : select(edge, inner, (long4)(0, 1, 2, 3) < i); }

// `weights`: of the pixels and of the edge going forward, the same going backward, and of the results.
// `halves` has room for a bundle for each of `items`. They take the bundles from `first` to before `end`.
kernel void recurse_lines(global const IN_T* in, global OUT_T* out, Window w, int axis, global const double* restrict weights,
                          global double* restrict halves, long items, long first, long end) {
  const long item = get_global_id(0);
  if (item >= items) return;
  const long slice = w.width * w.height;
  const long length = axis == 0 ? w.width : axis == 1 ? w.height : w.depth;
  const long step = axis == 0 ? 1 : axis == 1 ? w.width : slice;
  const long lines = axis == 0 ? w.height : w.width;
  const long gap = axis == 0 ? w.width : 1;
  const long per_sheet = (lines + 7) / 8;
  const double4 ahead = vload4(0, weights), ahead_edge = vload4(1, weights);
  const double4 behind = vload4(2, weights), behind_edge = vload4(3, weights), inner = vload4(4, weights);
  global double* forward = halves + item * length * 8;

  const long each = (end - first + items - 1) / items;
  for (long bundle = first + item * each; bundle < min(end, first + (item + 1) * each); ++bundle) {
    const long line = bundle % per_sheet * 8;
    const int count = (int)min(8L, lines - line);
    const long start = bundle / per_sheet * (axis == 2 ? w.width : slice) + line * gap;

    double8 x1 = across_lines(in + start, gap, count);
    double8 x2 = x1, x3 = x1, y1 = x1, y2 = x1, y3 = x1, y4 = x1;
    for (long i = 0; i < length; ++i) {
      const double8 x = across_lines(in + start + i * step, gap, count);
      const double4 back = feedback(i, inner, ahead_edge);
      const double8 y = WEIGHED(x, x1, x2, x3, ahead) - WEIGHED(y1, y2, y3, y4, back);
      vstore8(y, i, forward);
      x3 = x2, x2 = x1, x1 = x;
      y4 = y3, y3 = y2, y2 = y1, y1 = y;
    }

    double8 x4 = x2 = x3 = y1 = y2 = y3 = y4 = x1;
    for (long i = length - 1; i >= 0; --i) {
      const double4 back = feedback(length - 1 - i, inner, behind_edge);
      const double8 y = WEIGHED(x1, x2, x3, x4, behind) - WEIGHED(y1, y2, y3, y4, back);
      x4 = x3, x3 = x2, x2 = x1, x1 = across_lines(in + start + i * step, gap, count);
      y4 = y3, y3 = y2, y2 = y1, y1 = y;
      put_across(out + start + i * step, gap, count, vload8(i, forward) + y);
    }
  }
}
