// One pass of itk::SignedMaurerDistanceMapImageFilter, with its roundings: the lower envelope of each line's parabolas.
// Macros: those of exact.cl. OUT_T is real.
#include "itk/exact.cl"

// A work-item of a CPU takes neighbouring lines side by side, since they share the cache's lines.
#if CLVOX_CPU
#define LINES 16
#else
#define LINES 1
#endif
#define NONE (OUT_T)(sizeof(OUT_T) == 4 ? FLT_MAX : DBL_MAX)

typedef VECTOR(OUT_T, 2) Parabola;  // Its place, and its height.

inline bool is_hidden(Parabola before, Parabola middle, Parabola after) {
  const OUT_T left = middle.x - before.x, right = after.x - middle.x, both = after.x - before.x;
  return both * middle.y - right * before.y - left * after.y - left * right * both > 0;
}

inline OUT_T height_at(Parabola parabola, OUT_T place) { return parabola.y + (parabola.x - place) * (parabola.x - place); }

// `kinds` is 0 outside, 1 inside and 2 on the contour. The pass along x reads those, and the others the squares in `out`.
// `ending` is 0 unless the pass is the last, and then 1 for squares or 2 for distances, negated if inside is negative.
// `places` has for each pixel of a line its place as a parabola, and as a sample. `stacks` has room for the lines of each
// of `items`, which take the bundles of lines from `first` to before `end`.
kernel void nearest_along(global const uchar* restrict kinds, global OUT_T* restrict out, Window w, int axis, int ending,
                          global const Parabola* restrict places, global Parabola* restrict stacks, long items, long first,
                          long end) {
  const long item = get_global_id(0);
  if (item >= items) return;
  const long slice = w.width * w.height;
  const int length = axis == 0 ? w.width : axis == 1 ? w.height : w.depth;
  const long step = axis == 0 ? 1 : axis == 1 ? w.width : slice;
  const long lines = axis == 0 ? w.height : w.width, gap = axis == 0 ? w.width : 1;
  const long per_sheet = (lines + LINES - 1) / LINES;
  const long stride = LINES == 1 ? items : LINES;
  global Parabola* stack = stacks + (LINES == 1 ? item : item * length * LINES);

  const long each = (end - first + items - 1) / items;
  for (long bundle = first + item * each; bundle < min(end, first + (item + 1) * each); ++bundle) {
    const long line = bundle % per_sheet * LINES;
    const long start = bundle / per_sheet * (axis == 2 ? w.width : slice) + line * gap;
    const int count = LINES == 1 ? 1 : min((long)LINES, lines - line);
    int tops[LINES], lowest[LINES];
    for (int j = 0; j < LINES; ++j) tops[j] = -1, lowest[j] = 0;

    for (int i = 0; i < length; ++i) {
      for (int j = 0; j < count; ++j) {
        const long at = start + i * step + j * gap;
        const Parabola next = (Parabola)(places[i].x, axis > 0 ? out[at] : kinds[at] == 2 ? (OUT_T)0 : NONE);
        if (next.y == NONE) continue;
        int top = tops[j];
        while (top > 0 && is_hidden(stack[(top - 1) * stride + j], stack[top * stride + j], next)) --top;
        stack[++top * stride + j] = next;
        tops[j] = top;
      }
    }
    for (int i = 0; i < length; ++i) {
      for (int j = 0; j < count; ++j) {
        const long at = start + i * step + j * gap;
        int own = lowest[j];
        OUT_T value = tops[j] < 0 ? NONE : height_at(stack[own * stride + j], places[i].y);
        for (; own < tops[j]; ++own) {
          const OUT_T other = height_at(stack[(own + 1) * stride + j], places[i].y);
          if (value <= other) break;
          value = other;
        }
        lowest[j] = own;
        if (abs(ending) == 2) value = (OUT_T)sqrt((double)value);
        const bool is_signed = abs(ending) == 2 || (ending != 0 && tops[j] >= 0);
        out[at] = is_signed && (kinds[at] != 0) == (ending < 0) ? -value : value;
      }
    }
  }
}
