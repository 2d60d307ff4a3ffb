// The steps of Demons registration. A field is kept as one plane per component, which the Gaussian filters fastest.
// Planes beyond the image's axes are not touched.
//
// Macros: those of pixel.cl and row_groups.cl; IN_T, MOVING_T and INITIAL_T, the pixels of the inputs; AXES;
// MOVING_GRADIENT and MEASURE (0 or 1).
#include "common/pixel.cl"
#include "common/window.cl"
#include "filters/row_groups.cl"

typedef JOIN(REAL, 3) Vector;

#define PLANES(name) global REAL *name##_x, global REAL *name##_y, global REAL *name##_z
#define LOAD(name, i) (Vector)(name##_x[i], AXES > 1 ? name##_y[i] : 0, AXES > 2 ? name##_z[i] : 0)
#define STORE(name, i, vector)            \
  do {                                    \
    name##_x[i] = (vector).x;             \
    if (AXES > 1) name##_y[i] = (vector).y; \
    if (AXES > 2) name##_z[i] = (vector).z; \
  } while (0)
#define ROW_START(grid) offset(grid, (long4)(0, ROW_Y, ROW_Z, 0))

// From the fixed image's pixels to the moving image's, with 32 bits after the point: a float would lose the fraction
// far from the origin. It mirrors IndexMap in demons_geometry.hpp.
typedef struct {
  long rows[3][4];
} IndexMap;

// The reals that `numbers` holds, as demons_geometry.hpp lists them. Matrices are column by column.
typedef struct {
  REAL to_moving[9], to_gradient[9], moving_spacing[3], inverse_normalizer, intensity_threshold;
} Numbers;

inline Vector column(const REAL* matrix, int c) { return (Vector)(matrix[3 * c], matrix[3 * c + 1], matrix[3 * c + 2]); }
inline Vector product(const REAL* matrix, Vector v) {
  return column(matrix, 0) * v.x + column(matrix, 1) * v.y + column(matrix, 2) * v.z;
}

// A point of the moving image is a pixel plus `rest`. NaN is outside.
inline bool inside(int pixel, REAL rest, int size) { return rest >= -pixel - (REAL)0.5f && rest < size - pixel - (REAL)0.5f; }
inline bool is_inside(int3 pixel, Vector rest, int3 size) {
  return inside(pixel.x, rest.x, size.x) && (AXES < 2 || inside(pixel.y, rest.y, size.y)) &&
         (AXES < 3 || inside(pixel.z, rest.z, size.z));
}

inline REAL between(REAL a, REAL b, REAL share) { return a + (b - a) * share; }

// Linear, with the edge repeated.
inline REAL interpolate(global const MOVING_T* moving, int3 pixel, Vector rest, int3 size) {
  const Vector whole = (Vector)(floor(rest.x), floor(rest.y), floor(rest.z)), share = rest - whole;
  const int3 below = pixel + (int3)((int)whole.x, (int)whole.y, (int)whole.z);
  const int3 low = max(below, 0), high = min(below + 1, size - 1);
#define AT(column, row, slice) to_real(moving[((long)(slice) * size.y + (row)) * size.x + (column)])
#define ALONG_X(row, slice) between(AT(low.x, row, slice), AT(high.x, row, slice), share.x)
#define ALONG_Y(slice) (AXES > 1 ? between(ALONG_X(low.y, slice), ALONG_X(high.y, slice), share.y) : ALONG_X(0, slice))
  return AXES > 2 ? between(ALONG_Y(low.z), ALONG_Y(high.z), share.z) : ALONG_Y(0);
}

// As in ITK: over half a spacing each way along a physical axis, and 0 if that leaves the image.
inline REAL moving_slope(global const MOVING_T* moving, int3 pixel, Vector rest, int3 size, const Numbers* n, int axis) {
  const Vector reach = column(n->to_moving, axis) * (n->moving_spacing[axis] / 2);
  if (axis >= AXES || !is_inside(pixel, rest - reach, size) || !is_inside(pixel, rest + reach, size)) return 0;
  return (interpolate(moving, pixel, rest + reach, size) - interpolate(moving, pixel, rest - reach, size)) /
         n->moving_spacing[axis];
}

// As in ITK, it is 0 on the image's faces.
inline REAL central_difference(global const IN_T* pixel, long index, long size, long stride) {
  const long step = index > 0 && index < size - 1 ? stride : 0;
  return to_real(pixel[step]) - to_real(pixel[-step]);
}

// Writes the field plus its update to `result`, which may be the field; or without `add`, the update alone. With
// MEASURE each row leaves the sum of its squared updates and its count of points inside the moving image.
ROW_KERNEL update(long first_slice, global const IN_T* restrict fixed, Window grid,
                  global const MOVING_T* restrict moving, int4 moving_size, PLANES(field), PLANES(result), int add,
                  IndexMap map, global const Numbers* restrict numbers, global float2* restrict row_sums) {
  const Numbers n = *numbers;
  const long y = ROW_Y, z = ROW_Z, start = ROW_START(grid);
#define ROW_PLACE(axis) (map.rows[axis][1] * y + map.rows[axis][2] * z + map.rows[axis][3])
  const long place_x = ROW_PLACE(0), place_y = ROW_PLACE(1), place_z = ROW_PLACE(2);
  const int3 size = moving_size.xyz;
  const int width = grid.width;
  float2 sums = 0;
  FOR_X(x, 0, width) {
    const long i = start + x;
    const Vector u = LOAD(field, i);
    const REAL value = to_real(fixed[i]);
#if !MOVING_GRADIENT
    const Vector gradient =
        product(n.to_gradient, (Vector)(central_difference(fixed + i, x, width, 1),
                                        AXES > 1 ? central_difference(fixed + i, y, grid.height, width) : 0,
                                        AXES > 2 ? central_difference(fixed + i, z, grid.depth, width * grid.height) : 0));
#endif
    const long px = place_x + map.rows[0][0] * x, py = place_y + map.rows[1][0] * x, pz = place_z + map.rows[2][0] * x;
    const int3 pixel = (int3)((int)(px >> 32), (int)(py >> 32), (int)(pz >> 32));
    const Vector rest = (Vector)((uint)px, (uint)py, (uint)pz) * (REAL)0x1p-32f + product(n.to_moving, u);

    Vector change = 0;
    if (is_inside(pixel, rest, size)) {
#if MOVING_GRADIENT
#define SLOPE(axis) moving_slope(moving, pixel, rest, size, &n, axis)
      const Vector gradient = (Vector)(SLOPE(0), SLOPE(1), SLOPE(2));
#endif
      const REAL difference = value - interpolate(moving, pixel, rest, size);
      const Vector squares = gradient * gradient;
      const REAL below = difference * difference * n.inverse_normalizer + squares.x + squares.y + squares.z;
      if (!(fabs(difference) < n.intensity_threshold || below < (REAL)1e-9f)) change = difference / below * gradient;
      if (MEASURE) sums += (float2)((float)(change.x * change.x + change.y * change.y + change.z * change.z), 1);
    }
    if (add) change += u;
    STORE(result, i, change);
  }

#if MEASURE
  local float2 shares[ITEMS];
  shares[get_local_id(0)] = sums;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    for (int item = 1; item < ITEMS; ++item) sums += shares[item];
    row_sums[z * grid.height + y] = sums;
  }
#endif
}

ROW_KERNEL add_fields(long first_slice, Window grid, PLANES(field), PLANES(change)) {
  const long start = ROW_START(grid);
  const int width = grid.width;
  FOR_X(x, 0, width) {
    const Vector sum = LOAD(field, start + x) + LOAD(change, start + x);
    STORE(field, start + x, sum);
  }
}

// Without `given`, `initial` is not read, and the field is cleared.
ROW_KERNEL split_field(long first_slice, Window grid, global const INITIAL_T* restrict initial, int given, PLANES(field)) {
  const long start = ROW_START(grid);
  const int width = grid.width;
  FOR_X(x, 0, width) {
    global const INITIAL_T* from = initial + (start + x) * AXES;
#define COMPONENT(c) (given && c < AXES ? to_real(from[c]) : 0)
    const Vector u = (Vector)(COMPONENT(0), COMPONENT(1), COMPONENT(2));
    STORE(field, start + x, u);
  }
}

// Neighbouring work-items write neighbouring values.
ROW_KERNEL join_field(long first_slice, Window grid, PLANES(field), global OUT_T* restrict out) {
  const long start = ROW_START(grid);
  const int count = grid.width * AXES;
  FOR_X(value, 0, count) {
    const int c = value % AXES;
    out[start * AXES + value] = to_pixel((c == 0 ? field_x : c == 1 ? field_y : field_z)[start + value / AXES]);
  }
}
