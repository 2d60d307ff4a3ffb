// itk::PasteImageFilter. Macros: PIXEL_T.
#include "common/each_item.cl"
#include "common/window.cl"

// `base` holds the same region as `out`. `source` holds just what is pasted, and `box` is where that goes.
kernel void paste(global const PIXEL_T* base, global const PIXEL_T* source, Window box, global PIXEL_T* out, Window to) {
  const long pixels = to.width * to.height * to.depth;
  FOR_EACH_ELEMENT(i, pixels) {
    const long row = i / to.width;
    const long4 p = (long4)(to.x + i - row * to.width, to.y + row % to.height, to.z + row / to.height, 0);
    out[i] = contains(box, p) ? source[offset(box, p)] : base[i];
  }
}
