// Filters of the labels around each pixel. Macros: those of neighbourhood.cl, with VALUE_T and OUT_T as IN_T; FLAG_T,
// the signed integer of its size.
#include "engines/neighbourhood/neighbourhood.cl"

// Keeps the pixels that have a neighbour of another value.
kernel GROUP void label_outlines(NEIGHBOURHOOD, int full) {
  EACH_PIXEL(near) {
    const int4 r = near.radius;
    const Values own = at(near, 0, 0, 0);
    Values kept = 0;
    UNROLL for (int i = 0; i < 27; ++i) {
      const int dx = i % 3 - 1, dy = i / 3 % 3 - 1, dz = i / 9 - 1;
      if (dx * dx > r.x || dy * dy > r.y || dz * dz > r.z || (!full && dx * dx + dy * dy + dz * dz > 1)) continue;
      kept = at(near, dx, dy, dz) != own ? own : kept;
    }
    put(near, 0, own == own ? kept : (Values)0);
  }
}

typedef LANES_OF(int) Counts;
typedef LANES_OF(FLAG_T) Flags;
#if LANES == 1
#define AS_COUNTS(flags) -(int)(flags)
#define AS_FLAGS(counts) (counts)
#define ANY(counts) ((counts) != 0)
#else
#define AS_COUNTS(flags) convert_int16(flags)
#define AS_FLAGS(counts) JOIN(convert_, LANES_OF(FLAG_T))(counts)
#define HALVES(lanes) ((lanes).lo | (lanes).hi)
#define ANY(counts) (HALVES(HALVES(HALVES(HALVES(counts)))) != 0)
#endif

// Counts the pixel's own value, and then the others in rising order until the rest cannot win. Each round also finds
// the next value.
kernel GROUP void majority(NEIGHBOURHOOD) {
  EACH_PIXEL(near) {
    const int4 r = near.radius;
    const Values own = at(near, 0, 0, 0);
    Values counted = own, winner = own;
    Counts most = 0, left = (2 * r.x + 1) * (2 * r.y + 1) * (2 * r.z + 1), going = -1;
    for (bool first = true; ANY(going); first = false) {
      Counts count = 0;
      Values next = counted;
      for (int dz = -r.z; dz <= r.z; ++dz) {
        for (int dy = -r.y; dy <= r.y; ++dy) {
          for (int dx = -r.x; dx <= r.x; ++dx) {
            const Values value = at(near, dx, dy, dz);
            count -= AS_COUNTS(value == counted);
            next = (first ? value != own : (value > counted) & (value != own)) & ((value < next) | (next == counted)) &
                           (value == value)
                       ? value
                       : next;
          }
        }
      }
      winner = AS_FLAGS(going & (count > most)) ? counted : winner;
      most = going ? max(most, count) : most;
      left -= count;
      going = (going != 0) & (left > most) & (AS_COUNTS(next != counted) != 0) & (AS_COUNTS(own == own) != 0);
      counted = next;
    }
    put(near, 0, winner);
  }
}
