// Macros: those of neighbourhood.cl; PX, PY and PZ, the radii of a patch. The box is the search's and a patch's together.
#include "engines/neighbourhood/neighbourhood.cl"
#include "common/falloff.cl"

// A cell's patches overlap along the last axis, so the squared differences are summed across that first.
#define ALONG (AXES == 3 ? PZ : AXES == 2 ? PY : 0)
#define ACROSS_Y (AXES == 3 ? PY : 0)

// A neighbour's weight is 2^min(scale.y - scale.x * sum of squares, 0). One whose patch has NaN has none.
kernel GROUP void non_local_means(NEIGHBOURHOOD, JOIN(REAL, 2) scale) {
  EACH_CELL(cell) {
    const int4 r = cell.radius - (int4)(PX, PY, PZ, 0);
    Reals total[CELL], sum[CELL];
    UNROLL for (int k = 0; k < CELL; ++k) total[k] = 0, sum[k] = 0;
    for (int dz = -r.z; dz <= r.z; ++dz) {
      for (int dy = -r.y; dy <= r.y; ++dy) {
        _Pragma("nounroll") for (int dx = -r.x; dx <= r.x; ++dx) {
          Reals layers[CELL + 2 * ALONG];
          UNROLL for (int k = 0; k < CELL + 2 * ALONG; ++k) layers[k] = 0;
          _Pragma("nounroll") for (int y = -ACROSS_Y; y <= ACROSS_Y; ++y) {
            _Pragma("nounroll") for (int x = -PX; x <= PX; ++x) {
              UNROLL for (int k = 0; k < CELL + 2 * ALONG; ++k) {
                const int4 d = (int4)(x, y, 0, 0) + (k - ALONG) * CELL_STEP;
                const Reals difference = at(cell, d.x, d.y, d.z) - at(cell, d.x + dx, d.y + dy, d.z + dz);
                layers[k] += difference * difference;
              }
            }
          }
          UNROLL for (int k = 0; k < CELL; ++k) {
            Reals squares = layers[k];
            UNROLL for (int i = 1; i <= 2 * ALONG; ++i) squares += layers[k + i];
            const Reals power = scale.y - scale.x * squares, weight = falloff(power < 0 ? power : (Reals)0);
            const Reals step = at(IN_CELL(cell, k), dx, dy, dz) - at(IN_CELL(cell, k), 0, 0, 0);
            total[k] = power > -60 ? total[k] + weight : total[k];
            sum[k] = power > -60 ? sum[k] + weight * step : sum[k];
          }
        }
      }
    }
    UNROLL for (int k = 0; k < CELL; ++k) {
      const Reals own = at(IN_CELL(cell, k), 0, 0, 0);
      put(IN_CELL(cell, k), 0, to_outputs(total[k] > 0 ? own + sum[k] / total[k] : own));
    }
  }
}
