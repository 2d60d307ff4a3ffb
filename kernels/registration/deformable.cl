// The deformable stage. The fixed image is cut into blocks of 2 x 2 x 2 pixels, each of which is one vector. The field
// has a node in the middle of each block, and its displacements are in pixels of the level.
#include "registration/metrics.cl"

// The offsets of the neighbours along an axis. At a face the node itself stands in.
#define BEFORE(index, stride) (index > 0 ? at - (stride) : at)
#define AFTER(index, length, stride) (index + 1 < length ? at + (stride) : at)
#define NEIGHBOURS(size)                                                                             \
  const int west = BEFORE(x, 1), south = BEFORE(y, size.x), below = BEFORE(z, size.x * size.y);      \
  const int east = AFTER(x, size.x, 1), north = AFTER(y, size.y, size.x), above = AFTER(z, size.z, size.x * size.y)

// The field between its nodes. Beyond them it stays as it is at the faces.
INLINE float4 field_at(global const float4* field, int4 size, float4 place) {
  place = WITHIN(place, (float4)0, convert_float4(size - 1));
  const int4 first = convert_int4(place);
  const float4 t = place - convert_float4(first);
  const int dx = first.x + 1 < size.x, dy = first.y + 1 < size.y ? size.x : 0;
  const int dz = first.z + 1 < size.z ? size.x * size.y : 0;
  field += OFFSET(size, first.x, first.y, first.z);
#define ROW(start) (field[start] + t.x * (field[start + dx] - field[start]))
  const float4 a = ROW(0), b = ROW(dy), c = ROW(dz), d = ROW(dz + dy);
  const float4 near = a + t.y * (b - a), far = c + t.y * (d - c);
  return near + t.z * (far - near);
}

// Begins a level: gathers the blocks, and takes the field from the level before, times `gain`, unless that is 0.
kernel void begin_level(int4 size, global float8* restrict blocks, global float4* restrict field,
                        global float4* restrict velocity, global const float* restrict image, int4 pixels,
                        global const float4* restrict coarse, int4 coarse_size, float4 gain) {
  PLACE_IN(size);
#define PIXEL(i, j, k) (i < pixels.x && j < pixels.y && k < pixels.z ? image[OFFSET(pixels, i, j, k)] : NAN)
#define CORNER(lane) PIXEL(2 * x + (lane & 1), 2 * y + (lane >> 1 & 1), 2 * z + (lane >> 2))
  blocks[at] = (float8)(EIGHT(CORNER));
  field[at] = gain.x > 0 ? gain * field_at(coarse, coarse_size, ((float4)(x, y, z, 0) + 0.5f) / gain - 0.5f) : 0;
  velocity[at] = 0;
}

// Samples the moving image for each pixel of a block.
kernel void warp_blocks(int4 size, global float8* restrict warped, global float8* restrict moments,
                        global const float8* restrict blocks, global const float4* restrict field,
                        global const float* restrict moving, int4 moving_size, float4 to_x, float4 to_y, float4 to_z) {
  PLACE_IN(size);
  NEIGHBOURS(size);
  const float4 middle = (float4)(2 * x, 2 * y, 2 * z, 0) + 0.5f + field[at];
  // From one pixel of the block to the next.
  const float4 along_x = (float4)(1, 0, 0, 0) + (field[east] - field[west]) / 4;
  const float4 along_y = (float4)(0, 1, 0, 0) + (field[north] - field[south]) / 4;
  const float4 along_z = (float4)(0, 0, 1, 0) + (field[above] - field[below]) / 4;
#define PLACES(c) \
  (middle.c + (CORNER_X - 0.5f) * along_x.c + (CORNER_Y - 0.5f) * along_y.c + (CORNER_Z - 0.5f) * along_z.c)
  const float8 i = PLACES(x), j = PLACES(y), k = PLACES(z);
  float8 dx, dy, dz;
  const float8 m = interpolated(moving, moving_size, 0.5f, MAPPED(to_x, i, j, k), MAPPED(to_y, i, j, k),
                                MAPPED(to_z, i, j, k), &dx, &dy, &dz);
  warped[at] = m;
  moments[at] = moments_of(blocks[at], m);
}

// Each part's joint histogram, from every `stride`th block.
kernel IN_GROUPS void count_blocks(global const float8* restrict blocks, global const float8* restrict warped, int count,
                                   int stride, global int* restrict histograms) {
  local int histogram[MOST_BINS * MOST_BINS];
  IN_GROUP(cell, MOST_BINS * MOST_BINS) histogram[cell] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  IN_PART(i, count) count_samples(histogram, MOST_BINS, blocks[i * stride], warped[i * stride]);
  barrier(CLK_LOCAL_MEM_FENCE);
  IN_GROUP(cell, MOST_BINS * MOST_BINS) histograms[PART * MOST_BINS * MOST_BINS + cell] = histogram[cell];
}

// Each part's sum of vectors.
kernel IN_GROUPS void add_up(global const float8* restrict values, int count, global float8* restrict sums) {
  local float8 shared[GROUP];
  float8 sum = 0;
  IN_PART(i, count) sum += values[i];
  sum = group_sum(sum, shared);
  if (get_local_id(0) == 0) sums[PART] = sum;
}

// A central difference, or a one-sided one beside a value that is not known.
INLINE float8 slope_between(float8 before, float8 own, float8 after) {
  const float8 up = after - own, down = own - before;
  return IS_KNOWN(up + down) ? (up + down) / 2 : or_zero(up) + or_zero(down);
}

// Sums over each block the score's gradient by the displacement, and as the fourth component its stiffness. The
// `closeness` of each axis is 1 / spacing², in units of the level's spacing. If it `reports`, it sums the scores too.
kernel void block_forces(int4 size, global float4* restrict forces, global float8* restrict scores,
                         global const float8* restrict blocks, global const float8* restrict warped,
                         global const float8* restrict moments, global const float8* restrict total,
                         global const float* restrict table, int metric, float4 closeness, int reports) {
  PLACE_IN(size);
  NEIGHBOURS(size);
  float8 around = 0;
  float gain = 1;
  if (metric == LOCAL_CORRELATION) {
#define IN_ROW(shift) (moments[at + shift] + closeness.x * (moments[west + shift] + moments[east + shift]))
#define IN_SLICE(shift) (IN_ROW(shift) + closeness.y * (IN_ROW(south - at + shift) + IN_ROW(north - at + shift)))
    around = IN_SLICE(0);
    if (size.z > 1) around += closeness.z * (IN_SLICE(below - at) + IN_SLICE(above - at));
  } else if (metric != MUTUAL_INFORMATION) {
    // The misfit that is left sets the scale, as it does by itself in the other metrics.
    around = *total;
    const float8 mean = around / around.s0;
    const float both = mean.s5 - mean.s1 * mean.s2;
    const float explained = both * both / ((mean.s3 - mean.s1 * mean.s1 + FLAT) * (mean.s4 - mean.s2 * mean.s2 + FLAT));
    gain = metric == MEAN_SQUARES ? 1 / (mean.s6 + FLAT) : 1 / (1.001f - explained);
  }
  const float8 m = warped[at], none = NAN;
  float8 pull, stiffness;
  const float8 score = scores_of(metric, blocks[at], m, around, table, MOST_BINS, &pull, &stiffness);
#define BESIDE(neighbour) (neighbour != at ? warped[neighbour] : none)
  const float16 w = (float16)(BESIDE(west), m), e = (float16)(m, BESIDE(east));
  const float16 s = (float16)(BESIDE(south), m), n = (float16)(m, BESIDE(north));
  const float8 dx = slope_between(w.s183a5c7e, m, e.s183a5c7e), dy = slope_between(s.s238967cd, m, n.s238967cd);
  const float8 dz = size.z > 1 ? slope_between((float8)(BESIDE(below).hi, m.lo), m, (float8)(m.hi, BESIDE(above).lo)) : 0;
  // Windows that match well count for more among their neighbours.
  if (metric == LOCAL_CORRELATION) gain = sum_of(score) / 8;
  const float8 steepness = closeness.x * dx * dx + closeness.y * dy * dy + closeness.z * dz * dz;
  forces[at] = gain * (float4)(sum_of(pull * dx), sum_of(pull * dy), sum_of(pull * dz), sum_of(stiffness * steepness));
  if (reports) scores[at] = (float8)(sum_of(score), moments[at].s0, moments[at].s7, 0, 0, 0, 0, 0);
}

// A Gaussian along one axis. Its weights are `first` times `ratio` to the square of the distance.
kernel void spread_forces(int4 size, global float4* restrict out, global const float4* restrict in, int axis, int radius,
                          float first, float ratio) {
  PLACE_IN(size);
  const int index = axis == 0 ? x : axis == 1 ? y : z, length = axis == 0 ? size.x : axis == 1 ? size.y : size.z;
  const int stride = axis == 0 ? 1 : axis == 1 ? size.x : size.x * size.y;
  float4 sum = first * in[at];
  float weight = first, factor = ratio;
  for (int i = 1; i <= radius; ++i) {
    weight *= factor;
    factor *= ratio * ratio;
    if (index >= i) sum += weight * in[at - i * stride];
    if (index + i < length) sum += weight * in[at + i * stride];
  }
  out[at] = sum;
}

// Takes a damped Gauss-Newton step with momentum, and composes the field with it.
kernel void advance_field(int4 size, global float4* restrict out, global float4* restrict velocity,
                          global const float4* restrict field, global const float4* restrict forces, float4 closeness,
                          float damping, float momentum, float longest) {
  PLACE_IN(size);
  const float4 force = forces[at];
  float4 step = momentum * velocity[at] + force * closeness / (force.w + damping);
  const float squared = step.x * step.x + step.y * step.y + step.z * step.z;
  if (squared > longest * longest) step *= longest * native_rsqrt(squared);
  velocity[at] = step;
  out[at] = step + field_at(field, size, (float4)(x, y, z, 0) + step / 2);
}

// The least Jacobian determinant in the corners of the eight cells that meet at a node.
INLINE float least_around(global const float4* field, int4 size, int x, int y, int z) {
  const int at = OFFSET(size, x, y, z);
  NEIGHBOURS(size);
  const float4 own = field[at];
  const float4 w = (own - field[west]) / 2, s = (own - field[south]) / 2, b = (own - field[below]) / 2;
  const float4 e = (field[east] - own) / 2, n = (field[north] - own) / 2, a = (field[above] - own) / 2;
#define BY_X(c) (float8)(w.c, e.c, w.c, e.c, w.c, e.c, w.c, e.c)
#define BY_Y(c) (float8)(s.c, s.c, n.c, n.c, s.c, s.c, n.c, n.c)
#define BY_Z(c) (float8)(b.c, b.c, b.c, b.c, a.c, a.c, a.c, a.c)
  const float8 all = (1 + BY_X(x)) * ((1 + BY_Y(y)) * (1 + BY_Z(z)) - BY_Y(z) * BY_Z(y)) -
                     BY_X(y) * (BY_Y(x) * (1 + BY_Z(z)) - BY_Y(z) * BY_Z(x)) +
                     BY_X(z) * (BY_Y(x) * BY_Z(y) - (1 + BY_Y(y)) * BY_Z(x));
  const float4 four = all.lo < all.hi ? all.lo : all.hi;
  const float2 two = four.lo < four.hi ? four.lo : four.hi;
  return two.x < two.y ? two.x : two.y;
}

// The pull of a neighbour at that difference, by Charbonnier's penalty. Small differences, which are mostly noise, are
// smoothed in full, while tissues that stretch or slide along each other are held back little.
INLINE float4 pull_of(float4 difference, float yield) {
  const float4 squares = difference * difference;
  return difference * native_rsqrt(1 + yield * (squares.x + squares.y + squares.z));
}

// One step of diffusion at that `rate` along each axis. Where the volume shrinks to less than `squeezed`, it does not
// `yield` and diffuses faster, at half of that as fast as it can. If it `reports`, it marks the nodes below `folded`.
kernel void relax_field(int4 size, global float4* restrict out, global float8* restrict marks,
                        global const float4* restrict field, float4 rate, float yield, float squeezed, float folded,
                        int reports) {
  PLACE_IN(size);
  NEIGHBOURS(size);
  const float least = least_around(field, size, x, y, z);
  rate += WITHIN(2 - 2 * least / squeezed, 0.0f, 1.0f) * (1.0f / 7 - rate);
  const float4 own = field[at];
  if (least < squeezed) yield = 0;
#define PULLS(before, after) (pull_of(field[before] - own, yield) + pull_of(field[after] - own, yield))
  out[at] = own + rate.x * PULLS(west, east) + rate.y * PULLS(south, north) + rate.z * PULLS(below, above);
  if (reports) marks[at] = (float8)(least >= folded ? 0 : 1);
}

// The field at each pixel of the fixed image, as physical vectors. `scale` is the nodes per pixel.
kernel void export_field(int4 pixels, global float* restrict out, int components, global const float4* restrict field,
                         int4 size, float4 scale, float4 to_x, float4 to_y, float4 to_z) {
  PLACE_IN(pixels);
  const float4 u = field_at(field, size, ((float4)(x, y, z, 0) + 0.5f) * scale - 0.5f);
  out += (long)at * components;
  out[0] = MAPPED(to_x, u.x, u.y, u.z), out[1] = MAPPED(to_y, u.x, u.y, u.z);
  if (components > 2) out[2] = MAPPED(to_z, u.x, u.y, u.z);
}
