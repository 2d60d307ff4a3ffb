// Reading the rows that FDK filters, and continuing them beyond the detector's ends.
//
// Macros: IN_T; FINITE and AVERAGED (0 or 1).
#include "common/macros.cl"
#include "common/window.cl"

// It mirrors RowMeans in src/tomo/fbp/voxel_footprint.hpp.
typedef struct {
  float first, step, height;
} RowMeans;

// With FINITE, a ray that is not finite gets the mean of the nearest finite ones in its row, or 0 if there is none.
inline float pixel_of(global const IN_T* row, int column, int width) {
  const float value = (float)row[column];
  if (!FINITE || fabs(value) <= FLT_MAX) return value;
  int left = column, right = column;
  NO_UNROLL while (left >= 0 && !isfinite((float)row[left])) --left;
  NO_UNROLL while (right < width && !isfinite((float)row[right])) ++right;
  const float before = left >= 0 ? (float)row[left] : right < width ? (float)row[right] : 0;
  return right < width ? 0.5f * (before + (float)row[right]) : before;
}

// Where a row begins and ends on the detector, whose own row r reaches from r to r + 1.
inline float2 extent_of_row(RowMeans means, int row, float height) {
  const float top = means.first + row * means.step + 0.5f - means.height / 2, bottom = top + means.height;
  return (float2)(top > 0 ? top : 0, bottom < height ? bottom : height);
}

// How much of the detector's row r lies in that extent.
inline float share_of_row(float2 extent, float r) {
  const float share = (r + 1 < extent.y ? r + 1 : extent.y) - (r > extent.x ? r : extent.x);
  return share > 0 ? share : 0;
}

// With AVERAGED, a row is the mean of those of the detector that lie under a voxel.
inline float ray_at(global const IN_T* in, Window from, RowMeans means, int column, int row, int view) {
  if (!AVERAGED) return pixel_of(in + offset(from, (long4)(0, row, view, 0)), column, from.width);
  const float2 extent = extent_of_row(means, row, from.whole_y);
  global const IN_T* pixels = in + offset(from, (long4)(0, (int)extent.x, view, 0));
  float sum = 0;
  for (float r = (int)extent.x; r < extent.y; ++r, pixels += from.width) sum += share_of_row(extent, r) * pixel_of(pixels, column, from.width);
  return sum * (1 / (extent.y - extent.x));
}

inline float4 four_pixels(global const IN_T* row, int4 columns) {
  return (float4)((float)row[columns.x], (float)row[columns.y], (float)row[columns.z], (float)row[columns.w]);
}

// Four columns of a row, and then of the same or the next, which shares most of its pixels if they are AVERAGED. A
// pixel that is not finite may spoil its column of both.
inline float8 unmended_rays_at(global const IN_T* in, Window from, RowMeans means, int4 columns, int row, int next, int view) {
  if (!AVERAGED) {
    return (float8)(four_pixels(in + offset(from, (long4)(0, row, view, 0)), columns),
                    four_pixels(in + offset(from, (long4)(0, next, view, 0)), columns));
  }
  const float2 upper = extent_of_row(means, row, from.whole_y), lower = extent_of_row(means, next, from.whole_y);
  const int first = upper.x, count = (int)lower.y + ((int)lower.y < lower.y) - first;
  global const IN_T* pixels = in + offset(from, (long4)(0, first, view, 0));
  float4 upper_sum = 0, lower_sum = 0;
  for (int i = 0; i < count; ++i, pixels += from.width) {
    const float4 four = four_pixels(pixels, columns);
    upper_sum += share_of_row(upper, first + i) * four, lower_sum += share_of_row(lower, first + i) * four;
  }
  return (float8)(upper_sum * (1 / (upper.y - upper.x)), lower_sum * (1 / (lower.y - lower.x)));
}

#define END_SAMPLES 16

// How a row goes on beyond the end at column `last`: its value there, and how much of that value's square it loses
// per pixel. The square of a round object's line integrals falls nearly straight towards its outline, so the loss is
// the slope of a line through the squares of the row's outer eighth. A row that rises to its end is of something thin,
// which ends as soon.
//
// Air is left alone, even with noise or a small offset: a row that ends below 3% of its `peak` is not continued.
inline float2 fit_end(global const IN_T* in, Window from, RowMeans means, int row, int view, int last, float peak) {
  const int inwards = last == 0 ? 1 : -1, width = from.width;
  if (width < 4) return 0;
  float sense = 1, least = INFINITY;
  NO_UNROLL for (int k = 0; k < 3; ++k) {
    const float ray = ray_at(in, from, means, last + inwards * k, row, view);
    if (k == 0 && ray < 0) sense = -1;
    least = fmin(least, sense * ray);
  }
  if (!(least > 0.03f * peak)) return 0;

  const int band = max(width / 8, 3), samples = min(band, END_SAMPLES), stride = band / samples;
  float moment = 0;
  NO_UNROLL for (int k = 0; k < samples; ++k) {
    const float ratio = ray_at(in, from, means, last + inwards * k * stride, row, view) / least;
    moment += (k - (samples - 1) / 2.0f) * ratio * ratio;
  }
  const float loss = fabs(moment) * 12 / (samples * (samples * samples - 1.0f) * stride);
  return (float2)(sense * least * fmin(least / (0.03f * peak) - 1, 1.0f), fmin(loss, 1.0f));
}

// The first end's fit, then the last's.
inline float4 fit_ends(global const IN_T* in, Window from, RowMeans means, int row, int view) {
  float peak = FLT_MIN;
  NO_UNROLL for (int k = 0; k < END_SAMPLES; ++k)
    peak = fmax(peak, fabs(ray_at(in, from, means, (2 * k + 1) * (int)from.width / (2 * END_SAMPLES), row, view)));
  float4 fits = 0;
  NO_UNROLL for (int end = 0; end < 2; ++end) fits = (float4)(fits.zw, fit_end(in, from, means, row, view, end * (from.width - 1), peak));
  return fits;
}

// The row `beyond` pixels past an end, for an object that curves like one centred on the axis, `radius` from that end.
inline float continued(float2 end, float beyond, float radius) {
  const float square = 1 - end.y * beyond * (1 + beyond / radius);
  return square > 0 ? end.x * sqrt(square) : 0;
}
