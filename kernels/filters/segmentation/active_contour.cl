// The sparse-field method for geodesic active contours.
//
// Only the contour's pixels have a level, from -1/2 to 1/2 of the finest spacing. All others are infinite, with the sign
// of their side, and their levels follow from those nearby whenever they are needed. An iteration is three launches,
// over a list of the contour's pixels and of those that have just left it. `moves` holds what each is to become, and
// is infinite off the contour. No result depends on the list's order.
//
// Macros: RUN; AXES, 2 or 3; START_T and SPEED_T; LEVEL_SET, 0 if the start and the result are masks.
#include "engines/labels/batch.cl"
#include "filters/segmentation/structs.h"

#define EACH_AXIS(a) UNROLL for (int a = 0; a < AXES; ++a)
#define UNIT(a) ((int4)((a) == 0, (a) == 1, (a) == 2, 0))
#define ALONG(v, a) ((a) == 0 ? (v).x : (a) == 1 ? (v).y : (v).z)

INLINE int4 place_of(uint p, int4 size) {
  const uint row = p / size.x, z = AXES > 2 ? row / size.y : 0;
  return (int4)((int)(p - row * size.x), (int)(row - z * size.y), (int)z, 0);
}

INLINE int within(int i, int length) { return i < 0 ? 0 : i >= length ? length - 1 : i; }

// Edge pixels repeat.
INLINE uint index_of(int4 at, int4 size) {
  return ((AXES > 2 ? (uint)within(at.z, size.z) * size.y : 0) + within(at.y, size.y)) * size.x + within(at.x, size.x);
}

INLINE bool on_contour(float level) { return fabs(level) < INFINITY; }
INLINE float lesser(float a, float b) { return a < b ? a : b; }
INLINE float greater(float a, float b) { return a > b ? a : b; }

// The least of the neighbours' levels, each times `side`.
INLINE float nearest(global const float* levels, int4 at, int4 size, float side) {
  float least = INFINITY;
  EACH_AXIS(a) least = lesser(least, lesser(side * levels[index_of(at - UNIT(a), size)], side * levels[index_of(at + UNIT(a), size)]));
  return least;
}

// A level is 1 further from 0 than that of the nearest neighbour. It stays infinite if no neighbour has one.
INLINE float level_beside(global const float* levels, int4 at, int4 size) {
  const float own = levels[index_of(at, size)], side = own > 0 ? 1 : -1;
  return on_contour(own) ? own : side * (nearest(levels, at, size, side) + 1);
}

// The same up to two pixels from the contour.
INLINE float level_near(global const float* levels, int4 at, int4 size) {
  at = (int4)(within(at.x, size.x), within(at.y, size.y), within(at.z, size.z), 0);
  const float level = level_beside(levels, at, size), side = level > 0 ? 1 : -1;
  if (on_contour(level)) return level;
  float least = INFINITY;
  EACH_AXIS(a) least = lesser(least, lesser(nearest(levels, at - UNIT(a), size, side), nearest(levels, at + UNIT(a), size, side)));
  return side * (least + 2);
}

INLINE float given_level(global const START_T* start, int4 at, int4 size) {
  const START_T value = start[index_of(at, size)];
#if LEVEL_SET
  return greater(lesser((float)value, 1e18f), -1e18f);
#else
  return value != 0 && value == value ? -0.5f : 0.5f;
#endif
}

// Of two neighbours with different signs, that nearer to 0 is on the contour, or in a tie the first.
kernel void begin_contour(Batch batch, global float* restrict levels, global float* restrict moves, global const START_T* start, int4 size,
                          float4 scale) {
  FOR_EACH_ITEM(p) {
    const int4 at = place_of(p, size);
    const float own = given_level(start, at, size);
    const int sign = (own > 0) - (own < 0);
    float squares = 0;
    bool crossed = false;
    EACH_AXIS(a) {
      const float before = given_level(start, at - UNIT(a), size), after = given_level(start, at + UNIT(a), size);
      crossed |= ((before > 0) - (before < 0) != sign && fabs(own) < fabs(before)) ||
                 ((after > 0) - (after < 0) != sign && fabs(own) <= fabs(after));
      const float slope = greater(fabs(after - own), fabs(own - before)) * ALONG(scale, a);
      squares += slope * slope;
    }
    levels[p] = moves[p] = crossed ? clamp(own / (sqrt(squares) * 1.000001f + FLT_MIN), -0.5f, 0.5f) : own > 0 ? INFINITY : -INFINITY;
  }
}

// Record 0 is that of the iteration before. Of the list, a launch takes the items from `first` to `end`.
#define ITERATION \
  global float* levels, global float* moves, global const uint* list, global ContourRecord* records, int4 size, uint capacity, \
      float tolerance, int iteration, uint first, uint end
#define BEFORE (records + iteration)
#define NOW (records + iteration + 1)

INLINE uint items_left(global const ContourRecord* before, int4 size, uint capacity, float tolerance) {
  const float squares = ((float)before->squares_high * 0x1p32f + (float)before->squares_low) / SQUARES_UNIT;
  if (squares < tolerance * tolerance * (float)before->counted) return 0;
  return before->listed > capacity ? (uint)size.x * size.y * size.z : before->listed;
}

// Where the list had no room, it is taken to hold every pixel. A CPU's work-items take stretches of it.
#define ITEMS min(end, items_left(BEFORE, size, capacity, tolerance))
#define LISTED(i) (BEFORE->listed > capacity ? (i) : list[i])
#if RUN > 1
#define EACH_ITEM(i) \
  for (uint all = max(ITEMS, first) - first, i = first + (uint)((ulong)all * get_global_id(0) / get_global_size(0)), \
            last = first + (uint)((ulong)all * (get_global_id(0) + 1) / get_global_size(0)); \
       i < last; ++i)
#else
#define EACH_ITEM(i) for (ulong last = ITEMS, i = first + get_global_id(0); i < last; i += get_global_size(0))
#endif

// `weights` are those of the propagation, the curvature and the advection.
kernel void find_moves(ITERATION, global const SPEED_T* speeds, global const float* slopes, float4 scale, float4 weights) {
  float most_bend = 0, most_pull = 0, most_push = 0;
  EACH_ITEM(i) {
    const uint p = LISTED(i);
    const float own = levels[p];
    if (!on_contour(own)) {
      moves[p] = own;
      continue;
    }
    const int4 at = place_of(p, size);
    const float given = (float)speeds[p], speed = fabs(given) < INFINITY ? given : 0, push = weights.x * speed;
    float4 central = 0, second = 0;
    float upwind = 0, pulled = 0;
    _Pragma("nounroll") for (int a = 0; a < AXES; ++a) {
      const float backward = ALONG(at, a) > 0 ? (own - level_beside(levels, at - UNIT(a), size)) * ALONG(scale, a) : 0;
      const float forward = ALONG(at, a) + 1 < ALONG(size, a) ? (level_beside(levels, at + UNIT(a), size) - own) * ALONG(scale, a) : 0;
      central += convert_float4(UNIT(a)) * ((backward + forward) / 2);
      second += convert_float4(UNIT(a)) * ((forward - backward) * ALONG(scale, a));
      const float behind = greater(push > 0 ? backward : -backward, 0), ahead = greater(push > 0 ? -forward : forward, 0);
      upwind += behind * behind + ahead * ahead;
      const float pull = -weights.z * slopes[(ulong)p * AXES + a];
      pulled += pull * (pull > 0 ? backward : forward);
      most_pull = greater(fabs(pull), most_pull);
    }
    const float4 squares = central * central;
    float bend = second.x * (squares.y + squares.z) + second.y * (squares.z + squares.x) + second.z * (squares.x + squares.y);
    _Pragma("nounroll") for (int i = 0; i < (AXES > 2 ? 12 : 4); ++i) {
      const int a = i / 4, b = a == 2 ? 0 : a + 1, way_a = (i & 1) * 2 - 1, way_b = (i & 2) - 1;
      const float weight = ALONG(central, a) * ALONG(scale, a) * ALONG(central, b) * ALONG(scale, b) * (float)(way_a * way_b) / 2;
      if (weight != 0) bend -= weight * level_near(levels, at + way_a * UNIT(a) + way_b * UNIT(b), size);
    }
    bend *= weights.y * speed / (squares.x + squares.y + squares.z + 1e-6f);
    most_bend = greater(fabs(bend), most_bend);
    most_push = greater(fabs(push), most_push);
    moves[p] = bend - push * sqrt(upwind) - pulled;
  }
  if (most_bend > 0) atomic_max(&NOW->most_bend, as_uint(most_bend));
  if (most_pull > 0) atomic_max(&NOW->most_pull, as_uint(most_pull));
  if (most_push > 0) atomic_max(&NOW->most_push, as_uint(most_push));
}

// The time step is ITK's: `reach` over the greatest speed.
kernel void take_step(ITERATION, float reach) {
  const float most = greater(as_float(NOW->most_bend), as_float(NOW->most_pull) + as_float(NOW->most_push));
  EACH_ITEM(i) {
    const uint p = LISTED(i);
    if (!on_contour(levels[p])) continue;
    const float step = moves[p] / most * reach;
    moves[p] = levels[p] + (fabs(step) < 1e9f ? step : 0);
  }
}

// Gives a pixel the level nearest to 0 of those that it is offered, and says whether this offer is the first.
INLINE bool offer(global float* level, float offered, float before) {
  for (uint seen = as_uint(before); rotate(as_uint(offered), 1u) < rotate(seen, 1u);) {
    const uint found = atomic_cmpxchg((volatile global uint*)level, seen, as_uint(offered));
    if (found == seen) return seen == as_uint(before);
    seen = found;
  }
  return false;
}

// A CPU's work-item adds to the next list in batches.
#define BATCH (RUN > 1 ? 256 : 1)
INLINE void append(global uint* next, uint capacity, global uint* length, private const uint* pixels, uint count) {
  const uint first = atomic_add(length, count);
  for (uint i = 0; i < BATCH && i < count && first + i < capacity; ++i) next[first + i] = pixels[i];
}
#define KEEP(pixel) \
  kept[BATCH > 1 ? waiting : 0] = (pixel); \
  if (++waiting == BATCH) append(next, capacity, &NOW->listed, kept, BATCH), waiting = 0

// A pixel whose level passes 1/2 leaves the contour, and its neighbours on the other side enter it. Two neighbours
// must not leave it for different sides, so then the one that would go outside waits. `seen` has a bit for each pixel.
kernel void move_contour(ITERATION, global uint* next, global uint* seen) {
  uint kept[BATCH], waiting = 0, fresh = 0, counted = 0;
  ulong squares = 0;
  EACH_ITEM(i) {
    const uint p = LISTED(i);
    const float level = moves[p], side = level > 0 ? 1 : -1;
    if (!on_contour(level)) continue;
    KEEP(p);
    const bool leaves = level >= 0.5f || level < -0.5f;
    const int4 at = leaves ? place_of(p, size) : (int4)0;
    bool waits = false;
    for (int face = 0; face < 2 * AXES && level >= 0.5f; ++face) {
      const float other = moves[index_of(at + (face % 2 * 2 - 1) * UNIT(face / 2), size)];
      waits |= other < -0.5f && on_contour(other);
    }
    if (waits) continue;
    const float change = lesser(fabs(level - levels[p]), 1);
    squares += (uint)(change * change * SQUARES_UNIT);
    ++counted;
    levels[p] = leaves ? side * INFINITY : level;
    for (int face = 0; face < 2 * AXES && leaves; ++face) {
      const uint q = index_of(at + (face % 2 * 2 - 1) * UNIT(face / 2), size);
      if (moves[q] != -side * INFINITY || !offer(levels + q, level - side, moves[q])) continue;
      KEEP(q);
      fresh += ~atomic_or(seen + q / 32, 1u << q % 32) >> q % 32 & 1;
    }
  }
  if (BATCH > 1 && waiting > 0) append(next, capacity, &NOW->listed, kept, waiting);
  if (counted == 0) return;
  atomic_add(&NOW->counted, counted);
  if (fresh > 0) atomic_add(&NOW->fresh, fresh);
  const uint low = (uint)squares, high = (uint)(squares >> 32) + (atomic_add(&NOW->squares_low, low) > ~low);
  if (high > 0) atomic_add(&NOW->squares_high, high);
}

// Gives levels to one more layer of pixels on each side.
kernel void add_layers(Batch batch, global float* restrict out, global const float* restrict levels, int4 size) {
  FOR_EACH_ITEM(p) out[p] = level_beside(levels, place_of(p, size), size);
}
