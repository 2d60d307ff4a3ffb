// The surfaces of one label in two images, and a list of the distances between them.
//
// Macros: RUN; A_T and B_T, the images' types.
#include "common/window.cl"
#include "engines/labels/batch.cl"

// Whether the pixel, which has the label, has a face on something else. The window holds all of the label nearby.
#define ENDS(image, window, coordinate, first, length, whole, stride)                                \
  (window.whole > 1 && (p.coordinate == window.first || p.coordinate == window.first + window.length - 1 || \
                        image[-(stride)] != *image || image[stride] != *image))
#define IS_SURFACE(image, window)                                                                           \
  (ENDS(image, window, x, x, width, whole_x, 1) || ENDS(image, window, y, y, height, whole_y, window.width) || \
   ENDS(image, window, z, z, depth, whole_z, window.width * window.height))

// The outputs are cut from the images at `corner`. `both` marks the pixels at which both images have the label.
kernel void mark_surfaces(global uchar* restrict of_a, Window to, Window part, global uchar* restrict of_b,
                          global uchar* restrict both, global const A_T* a, Window in_a, global const B_T* b, Window in_b,
                          long4 corner, long label) {
  const long4 place = work_item_index(part), p = place + corner;
  if (!contains(part, place)) return;
  a += offset(in_a, p), b += offset(in_b, p);
  const bool is_a = *a == (A_T)label, is_b = *b == (B_T)label;
  of_a[offset(to, place)] = is_a && IS_SURFACE(a, in_a);
  of_b[offset(to, place)] = is_b && IS_SURFACE(b, in_b);
  both[offset(to, place)] = is_a && is_b;
}

kernel void clear_words(Batch batch, global uint* restrict words) { FOR_EACH_ITEM(i) words[i] = 0; }

// A bit for each of 32 pixels that is marked.
inline uint marks_from(global const uchar* marks, uint first, uint count) {
  uint bits = 0;
  if (count - first < 32) {
    for (uint i = first; i < count; ++i) bits |= (uint)marks[i] << (i - first);
    return bits;
  }
  // The product gathers the lowest bits of four bytes.
  UNROLL for (int i = 0; i < 8; ++i) bits |= ((global const uint*)(marks + first))[i] * 0x10204080u >> 28 << 4 * i;
  return bits;
}

// What does not fit is only counted.
inline void append(global uint* tags, global float* distances, volatile global uint* length, uint room, uint tag,
                   uint bits, global const float* map) {
  if (bits == 0) return;
  for (uint at = atomic_add(length, popcount(bits)); bits != 0 && at < room; bits &= bits - 1, ++at) {
    tags[at] = tag;
    distances[at] = max(map[31 - clz(bits & -bits)], 0.0f);
  }
}

// An item is 32 pixels. There is a list of `room` entries for each direction, the second with the next tag. Their
// lengths are in `counts` at 0 and at `second`, and the pixels that both images have at `shared`.
kernel void list_distances(Batch batch, global uint* restrict tags, global float* restrict distances,
                           volatile global uint* counts, uint room, uint tag, uint second, uint shared,
                           global const uchar* of_a, global const uchar* of_b, global const uchar* both, global const float* to_a,
                           global const float* to_b, uint count) {
  uint in_both = 0;
  FOR_EACH_ITEM(item) {
    const uint first = item * 32;
    append(tags, distances, counts, room, tag, marks_from(of_a, first, count), to_b + first);
    append(tags + room, distances + room, counts + second, room, tag + 1, marks_from(of_b, first, count), to_a + first);
    in_both += popcount(marks_from(both, first, count));
  }
  if (in_both > 0) atomic_add(counts + shared, in_both);
}
