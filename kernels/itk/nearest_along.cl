// One pass of itk::SignedMaurerDistanceMapImageFilter, with its roundings: the lower envelope of each line's parabolas.
// Macros: those of exact.cl. OUT_T is real.
#include "itk/exact.cl"

#define NONE (OUT_T)(sizeof(OUT_T) == 4 ? FLT_MAX : DBL_MAX)

typedef VECTOR(OUT_T, 2) Pair;  // For a parabola, its place and its height.

inline bool is_hidden(Pair before, Pair middle, Pair after) {
  const OUT_T left = middle.x - before.x, right = after.x - middle.x, both = after.x - before.x;
  return both * middle.y - right * before.y - left * after.y - left * right * both > 0;
}

inline OUT_T height_at(Pair parabola, OUT_T place) { return parabola.y + (parabola.x - place) * (parabola.x - place); }

// The entries of `line` and of `stack` are `stride` apart.
inline void envelop(global OUT_T* restrict line, global Pair* restrict stack, long stride, int length,
                    global const Pair* restrict places) {
  int top = -1;
  Pair before = 0, last = 0;
  for (int i = 0; i < length; ++i) {
    const Pair next = (Pair)(places[i].x, line[i * stride]);
    if (next.y == NONE) continue;
    while (top > 0 && is_hidden(before, last, next)) {
      last = before;
      before = stack[max(--top - 1, 0) * stride];
    }
    before = last;
    stack[++top * stride] = last = next;
  }
  if (top < 0) return;
  int own = 0;
  Pair lowest = stack[0], following = stack[min(1, top) * stride];
  for (int i = 0; i < length; ++i) {
    const OUT_T place = places[i].y;
    while (own < top && !(height_at(lowest, place) <= height_at(following, place))) {
      lowest = following;
      following = stack[min(++own + 1, top) * stride];
    }
    line[i * stride] = height_at(lowest, place);
  }
}

// `kinds` is 0 outside, 1 inside and 2 on the contour. The pass along x reads those, and the others the squares in `out`.
// `ending` is 0 unless the pass is the last, and then 1 for squares or 2 for distances, negated if inside is negative.
// `places` has for each pixel of a line its place as a parabola, and as a sample.
// Each of `items` copies bundles of `lines` neighbouring lines into `scratch`, which has 2 + `lines` of `pitch` values
// for it. They take the bundles from `first` to before `end`.
kernel void nearest_along(global const uchar* restrict kinds, global OUT_T* restrict out, Window w, int axis, int ending,
                          global const Pair* restrict places, global OUT_T* restrict scratch, int lines, long pitch,
                          long items, long first, long end) {
  const long item = get_global_id(0);
  if (item >= items) return;
  const long slice = w.width * w.height;
  const int length = axis == 0 ? w.width : axis == 1 ? w.height : w.depth;
  const long step = axis == 0 ? 1 : axis == 1 ? w.width : slice;
  const long across = axis == 0 ? w.height : w.width;
  const long per_sheet = (across + lines - 1) / lines;
  const long stride = CLVOX_CPU ? 1 : items;
  global Pair* stack = (global Pair*)scratch + (CLVOX_CPU ? item * pitch : item);
  global OUT_T* copy = scratch + 2 * pitch * items + (CLVOX_CPU ? item * pitch * lines : item);

  const long each = (end - first + items - 1) / items;
  for (long bundle = first + item * each; bundle < min(end, first + (item + 1) * each); ++bundle) {
    const long line = bundle % per_sheet * lines;
    const long start = bundle / per_sheet * (axis == 2 ? w.width : slice) + line * (axis == 0 ? w.width : 1);
    const int count = min((long)lines, across - line);
    if (axis == 0) {  // Its bundles have one line, and it is never the last.
      for (int i = 0; i < length; ++i) copy[i * stride] = kinds[start + i] == 2 ? (OUT_T)0 : NONE;
      envelop(copy, stack, stride, length, places);
      for (int i = 0; i < length; ++i) out[start + i] = copy[i * stride];
      continue;
    }
    for (int i = 0; i < length; ++i) {
      for (int j = 0; j < count; ++j) copy[(j * pitch + i) * stride] = out[start + i * step + j];
    }
    for (int j = 0; j < count; ++j) envelop(copy + j * pitch * stride, stack, stride, length, places);
    for (int i = 0; i < length; ++i) {
      global OUT_T* row = out + start + i * step;
      for (int j = 0; j < count; ++j) row[j] = copy[(j * pitch + i) * stride];
      for (int j = 0; j < count && ending != 0; ++j) {
        const bool negates = (kinds[start + i * step + j] != 0) == (ending < 0);
        const OUT_T square = row[j], root = (OUT_T)sqrt((double)square);
        // A distance of 0 has no sign, and nor has the square that stands for no contour.
        row[j] = abs(ending) == 2 ? (negates ? 0 - root : root) : negates && square != NONE ? -square : square;
      }
    }
  }
}
