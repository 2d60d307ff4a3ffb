// The step of N4 that looks at the histogram, and guesses what each value would be without the bias. The method is that
// of Sled, Zijdenbos and Evans (IEEE TMI 17, 1998), with ITK's padding. One group does it all.
//
// Macros: ITEMS; PADDED, the length of the Fourier transforms.
#include "filters/bias/groups.cl"

// A Fourier transform in place. It leaves the frequencies in bit-reversed order, which is how the inverse takes them.
// `turns` are the first PADDED / 2 roots of unity.
INLINE void transform(local float* real, local float* imaginary, global const float2* turns, bool is_inverse) {
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int stage = 1; stage < PADDED; stage *= 2) {
    const int apart = is_inverse ? stage : PADDED / 2 / stage;
    IN_GROUP(pair, PADDED / 2) {
      const int within = pair & (apart - 1), i = 2 * pair - within, j = i + apart;
      const float2 w = turns[within * (PADDED / 2 / apart)], a = (float2)(real[i], imaginary[i]);
      float2 b = (float2)(real[j], imaginary[j]);
      if (is_inverse) b = w.x * b + w.y * (float2)(-b.y, b.x);
      float2 difference = a - b;
      if (!is_inverse) difference = w.x * difference + w.y * (float2)(difference.y, -difference.x);
      real[i] = a.x + b.x, imaginary[i] = a.y + b.y;
      real[j] = difference.x, imaginary[j] = difference.y;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// A Gaussian around 0 that wraps round, with that full width at half maximum.
INLINE float blur_at(int i, float width) {
  const float widths = min(i, PADDED - i) / width;
  return 0.93943728f / width * exp2(-4 * widths * widths);
}

// The bins have their centres from the least value to the greatest, and share each value by its distance. `counts` has
// `parts` narrower bins between two centres, so that counting takes one atomic addition for each pixel.
INLINE float shared_count(global const uint* counts, int bin, int bins, int parts) {
  float sum = 0;
  if (bin < 0 || bin >= bins) return sum;
  for (int i = max(bin - 1, 0) * parts; i < min(bin + 1, bins - 1) * parts; ++i)
    sum += counts[i] * (1 - fabs(i + 0.5f - bin * parts) / parts);
  return sum;
}

// Ends an iteration: updates the state, copies it to `report`, and clears the counts. `residuals` gets for each bin how
// far it lies above the mean of the true values that could have given it, and the slope to the next bin.
kernel IN_GROUPS void sharpen_histogram(global BiasState* restrict report, global BiasState* restrict state,
                                        global float2* restrict residuals, global uint* restrict counts,
                                        global const float4* restrict summaries, int summary_count,
                                        global const float2* restrict turns, int bins, int parts, float fwhm,
                                        float noise, float threshold, int level, int iterations) {
  local float real[PADDED], imaginary[PADDED], blur[PADDED];
  local float4 shared[ITEMS];
  const bool has_ended = state->ended_level == level;
  const float4 all = summary_of_all(summaries, summary_count, shared);
  const float range = all.y - all.x, bin_width = range / (bins - 1), width = fwhm / bin_width;
  const int margin = (PADDED - bins) / 2;

  IN_GROUP(i, PADDED) real[i] = blur_at(i, width), imaginary[i] = 0;
  transform(real, imaginary, turns, false);
  float4 counted = 0;
  IN_GROUP(i, PADDED) {
    blur[i] = real[i];
    counted.z += real[i] = shared_count(counts, i - margin, bins, parts);
    imaginary[i] = 0;
  }
  const float pixels = group_summary(counted, shared).z;
  transform(real, imaginary, turns, false);
  IN_GROUP(i, PADDED) {
    const float wiener = blur[i] / (blur[i] * blur[i] + noise) / PADDED;
    real[i] *= wiener, imaginary[i] *= wiener;
  }
  transform(real, imaginary, turns, true);
  IN_GROUP(i, PADDED) real[i] = real[i] > 0 ? real[i] : 0, blur[i] = blur_at(i, width);
  barrier(CLK_LOCAL_MEM_FENCE);

  // These sums are direct, since those far from any count would drown in a transform's rounding.
  IN_GROUP(bin, bins) {
    float total = 0, moment = 0;
    for (int i = 0; i < PADDED; ++i) {
      const float weight = real[i] * blur[(margin + bin - i) & (PADDED - 1)];
      total += weight;
      moment += weight * (margin + bin - i);
    }
    imaginary[bin] = total > 1e-6f ? moment / total * bin_width : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (has_ended) {
    if (get_local_id(0) == 0) *report = *state;
    return;
  }
  IN_GROUP(bin, bins) residuals[bin] = (float2)(imaginary[bin], imaginary[min(bin + 1, bins - 1)] - imaginary[bin]);
  IN_GROUP(i, (bins - 1) * parts) counts[i] = 0;
  if (get_local_id(0) > 0) return;
  const float mean = all.z / pixels, change = sqrt(max(all.w - all.z * mean, 0.0f) / (pixels - 1)) / (1 + mean);
  state->least = all.x, state->range = range, state->pixels = pixels, state->change = change;
  state->iterations = iterations;
  state->ended_level = range < FLAT_RANGE || (iterations > 0 && change <= threshold) ? level : -1;
  *report = *state;
}
