// ITK's filters of displacement fields. Macros: FIELD_T, OUT_T and GROUP.
#include "engines/exact/parts.cl"
#include "engines/exact/vectors.cl"

INLINE double length_in_pixels(double4 vector, double4 per_unit) {
  const double4 squares = (vector * per_unit) * (vector * per_unit);
  return sqrt(squares.x + squares.y + squares.z);
}

// The displacement by `first`, and then by `second`, which is the table's image. If it `measures`, a part leaves the
// sum of the results' lengths, and then the greatest.
kernel IN_GROUPS void compose_fields(global const FIELD_T* restrict first, int count, int per_part, ROWS rows, int4 grid,
                                     int axes, global const FIELD_T* restrict second, int4 size, int measures,
                                     double4 per_unit, global OUT_T* restrict out, global double4* restrict sums) {
  local double4 shared[GROUP];
  double sum = 0, greatest = 0;
  IN_PART(i, count) {
    const double4 start = point_at(rows + ROW_TO_POINT, convert_double4(pixel_at(grid, i)) + rows[ROW_GRID]);
    double4 point = start + vector_of(first, axes, i);
    const double4 index = in_field_type(index_in(rows + ROW_IMAGE, in_field_type(point)));
    if (is_inside(rows + ROW_IMAGE, index))
      point += vector_between(second, size, axes, place_in(rows + ROW_IMAGE, size, index), false);
    global OUT_T* at = out + (long)i * axes;
    point -= start;
    at[0] = (OUT_T)point.x, at[1] = (OUT_T)point.y;
    if (axes > 2) at[2] = (OUT_T)point.z;
    if (measures) {
      const double length = length_in_pixels(in_field_type(point), per_unit);
      sum += length;
      greatest = length > greatest ? length : greatest;
    }
  }
  put_sum(sums + 2 * PART, (double4)sum, shared);
  put_joined(sums + 2 * PART + 1, (double4)greatest, shared, true);
}

// Takes a share of each error from the inverse, after it is cut to the `longest`. Pixels on the planes through the
// corners `low` and `high` become 0.
kernel IN_GROUPS void refine_inverse(global const FIELD_T* restrict errors, int count, int per_part, int4 grid, int axes,
                                     double4 per_unit, double share, double longest, int4 low, int4 high,
                                     global FIELD_T* restrict inverse) {
  IN_PART(i, count) {
    const int4 p = pixel_at(grid, i);
    const bool is_held = p.x == low.x || p.x == high.x || p.y == low.y || p.y == high.y || p.z == low.z || p.z == high.z;
    double4 error = vector_of(errors, axes, i);
    const double length = length_in_pixels(error, per_unit);
    if (length > longest) error *= longest / length;
    put_vector(inverse, axes, i, is_held ? (double4)0 : vector_of(inverse, axes, i) - error * share);
  }
}

// Differences are central, and the edge pixels repeat.
kernel IN_GROUPS void field_determinants(global const FIELD_T* restrict field, int count, int per_part, int4 grid,
                                         int axes, double4 weights, global OUT_T* restrict out) {
  IN_PART(i, count) {
    const int4 p = pixel_at(grid, i);
#define SLOPE(axis, stride)                                                                 \
  (0.5 * weights.axis * (vector_of(field, axes, p.axis + 1 < grid.axis ? i + (stride) : i) - \
                         vector_of(field, axes, p.axis > 0 ? i - (stride) : i)))
    const double4 a = SLOPE(x, 1) + (double4)(1, 0, 0, 0), b = SLOPE(y, grid.x) + (double4)(0, 1, 0, 0);
    const double4 c = SLOPE(z, grid.x * grid.y) + (double4)(0, 0, 1, 0);
    const double4 terms = a * (b.yzxw * c.zxyw - b.zxyw * c.yzxw);
    out[i] = (OUT_T)(terms.x + terms.y + terms.z);
  }
}
