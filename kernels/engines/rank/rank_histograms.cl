// The value of a given rank in a box of 8-bit pixels, for CPUs, after Perreault and Hébert (doi:10.1109/TIP.2007.902329).
// Each column of the box keeps a histogram of its keys' upper halves, and for each of those one of the lower halves. A
// histogram is one vector, and cumulative, so a comparison finds a rank. The box's own is the sum of its columns'.
//
// Macros: those of keys.cl; COLUMN_T, which holds the number of a column's pixels. A box has fewer than 2^15.
#include "common/part_view.h"
#include "common/vectors.cl"
#include "engines/rank/keys.cl"

typedef JOIN(COLUMN_T, 16) Column;

// The histogram of one value.
#define ONE(n) select((Column)0, (Column)1, (Column)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) >= (Column)(n))

// The histograms of the upper halves are followed by the other sixteen kinds, `pitch` apart. `ones` has each key's two.
INLINE void exchange(uint new_key, uint old_key, bool any_leave, const Column* ones, long pitch, local Column* restrict column) {
  local char* lower = (local char*)(column + pitch);
  *(local Column*)(lower + (new_key & 0xF0) * (pitch * sizeof(COLUMN_T))) += ones[new_key];
  if (any_leave) *(local Column*)(lower + (old_key & 0xF0) * (pitch * sizeof(COLUMN_T))) -= ones[old_key];
  *column += any_leave ? ones[256 + new_key] - ones[256 + old_key] : ones[256 + new_key];
}

APART void exchange_row(global const IN_T* entering, global const IN_T* leaving, bool any_leave, PartView from, int left,
                        int count, const Column* ones, long pitch, local Column* restrict columns) {
  const long begin = clamp(from.low_x - left, 0, count), end = any_leave ? clamp(from.high_x + 1 - left, 0, count) : begin;
  ROLLED for (long x = begin, at = (left + x) * from.along_x; x < end; ++x, at += from.along_x) {
    exchange(key_of(entering[at]), key_of(leaving[at]), true, ones, pitch, columns + x);
  }
  ROLLED for (long x = begin > 0 ? 0 : end; x < count; x = x + 1 == begin ? end : x + 1) {
    const long at = COLUMN_IN(from, left + (int)x);
    exchange(key_of(entering[at]), key_of(leaving[at]), any_leave, ones, pitch, columns + x);
  }
}

INLINE short16 sum_of(local const Column* columns, int count) {
  short16 sum = 0;
  ROLLED for (long x = 0; x < count; ++x) sum += convert_short16(columns[x]);
  return sum;
}

INLINE int bin_of(short16 histogram, short rank) {
  const short16 later = select((short16)0, (short16)-1, histogram > (short16)rank);
#if HAS_LONG_VECTORS
  return 16 - popcount(__builtin_ia32_pmovmskb256(__builtin_astype(later, char32))) / 2;
#else
  const ulong2 bytes = as_ulong2(convert_char16(later));
  return 16 - (int)(popcount(bytes.x) + popcount(bytes.y)) / 8;
#endif
}

// A histogram of lower halves is brought up to date only when the answer lies in it. The upper halves of AT_ONCE answers
// come first, since two short chains of steps overlap better than one long one.
#define AT_ONCE 64
APART void find_row(local const Column* restrict columns, long pitch, int side, short rank, int count,
                    global IN_T* restrict out, long stride) {
  short16 upper = sum_of(columns, side - 1), lower[16], histogram = 0;
  long known_at[16];
  ROLLED for (int i = 0; i < 16; ++i) known_at[i] = -side;
  short16 before[2];  // From its last zero on, how many keys lie before each bin.
  before[0] = 0;
  ROLLED for (long first = 0; first < count; first += AT_ONCE) {
    const long end = min(first + AT_ONCE, (long)count);
    short bins[AT_ONCE], ranks[AT_ONCE];
    ROLLED for (long x = first; x < end; ++x) {
      before[1] = upper += convert_short16(columns[x + side - 1]);
      const long bin = bin_of(upper, rank);
      upper -= convert_short16(columns[x]);
      bins[x - first] = bin, ranks[x - first] = rank - ((const short*)before)[15 + bin];
    }
    ROLLED for (long x = first; x < end; ++x) {
      const long bin = bins[x - first];
      local const Column* own = columns + (bin + 1) * pitch;
      const bool afresh = 2 * (x - known_at[bin]) > side;
      histogram = afresh ? sum_of(own + x, side) : lower[bin];
      ROLLED for (long i = afresh ? x : known_at[bin]; i < x; ++i) histogram += convert_short16(own[i + side]) - convert_short16(own[i]);
      for (;; ++x) {
        out[x * stride] = pixel_of((KEY_T)(16 * bin + bin_of(histogram, ranks[x - first])));
        if (x + 1 == end || bins[x + 1 - first] != bin) break;
        histogram += convert_short16(own[x + side]) - convert_short16(own[x]);
      }
      lower[bin] = histogram, known_at[bin] = x;
    }
  }
}

// Work-items: blocks of block.x by block.y pixels in each slice. `columns` has 17 rows of block.z histograms.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void rank_by_histograms(
    global const IN_T* restrict in, PartView from, global IN_T* restrict out, PartView to, int4 radius, int rank, int4 block,
    local Column* restrict columns) {
  const int left = get_global_id(0) * block.x, top = get_global_id(1) * block.y, z = get_global_id(2);
  const int width = min(block.x, to.high_x + 1 - left), bottom = min(top + block.y, to.high_y + 1);
  Column ones[512];
  ROLLED for (int key = 0; key < 256; ++key) ones[key] = ONE(key % 16), ones[256 + key] = ONE(key / 16);
  ROLLED for (int i = 0; i < 17 * block.z; ++i) columns[i] = 0;
  ROLLED for (int y = top - 2 * radius.y; y < bottom; ++y) {
    ROLLED for (int dz = -radius.z; dz <= radius.z; ++dz) {
      exchange_row(in + ROW_IN(from, y + radius.y, z + dz), in + ROW_IN(from, y - radius.y - 1, z + dz), y > top, from,
                   left - radius.x, width + 2 * radius.x, ones, block.z, columns);
    }
    if (y >= top) find_row(columns, block.z, 2 * radius.x + 1, rank, width, out + ROW_IN(to, y, z) + left * to.along_x, to.along_x);
  }
}
