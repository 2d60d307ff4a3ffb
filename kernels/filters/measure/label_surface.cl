// Each pixel's part in the surface of its label, by Crofton's formula: an area is in proportion to how often lines
// cross it. Macros: T; AXES.
#include "common/macros.cl"
#include "common/window.cl"

#define DIRECTIONS (AXES == 3 ? 13 : AXES == 2 ? 4 : 1)

inline bool has_label(global const T* labels, Window from, long4 p, T label) {
  return contains(from, p) && labels[offset(from, p)] == label;
}

// `weights` has one for each of the directions to a neighbour. The result is twice the sum of those that lead out of the
// label, plus 1 if the pixel lies between no two others of it, and so may be a corner of its convex hull.
kernel void weigh_surface(global uint* restrict out, Window to, Window part, global const T* restrict labels, Window from,
                          global const uint* restrict weights) {
  const long4 p = work_item_index(part);
  if (!contains(part, p)) return;
  const T label = labels[offset(from, p)];
  uint sum = 0;
  bool is_corner = label != 0;
  if (label != 0) UNROLL for (int i = 0; i < DIRECTIONS; ++i) {
    const int place = 14 + i;  // In the cube around the pixel, whose middle is 13.
    const long4 d = (long4)(place % 3 - 1, place / 3 % 3 - 1, place / 9 - 1, 0);
    const int inside = has_label(labels, from, p + d, label) + has_label(labels, from, p - d, label);
    sum += (2 - inside) * weights[i];
    is_corner &= inside < 2;
  }
  out[offset(to, p)] = 2 * sum + is_corner;
}
