// Kernels work in whole-image indices, so that a piece of an image gives the same numbers as all of it.
#pragma once

// What a buffer holds of an image. It mirrors Window in src/plan/region.hpp.
typedef struct {
  long x, y, z;                    // The first pixel held.
  long width, height, depth;       // How many are held.
  long whole_x, whole_y, whole_z;  // The size of the whole image.
} Window;

// In a launch over the pixels of `w`: the work-item's pixel.
inline long4 work_item_index(Window w) {
  return (long4)(w.x + (long)get_global_id(0), w.y + (long)get_global_id(1), w.z + (long)get_global_id(2), 0);
}

inline bool contains(Window w, long4 p) {
  return p.x >= w.x && p.x < w.x + w.width && p.y >= w.y && p.y < w.y + w.height && p.z >= w.z && p.z < w.z + w.depth;
}

// How many pixels come before `p` in the buffer.
inline long offset(Window w, long4 p) { return ((p.z - w.z) * w.height + (p.y - w.y)) * w.width + (p.x - w.x); }
