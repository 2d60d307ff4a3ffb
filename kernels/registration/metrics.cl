// The measures of similarity. Each is a mean of the samples' scores, and a greater score is better.
// Macro: GROUP, the work-items that share a sum. It is 1 on a CPU.
#pragma once
#include "registration/lanes.cl"

// As in clvox::Metric.
enum { MEAN_SQUARES = 1, CORRELATION, LOCAL_CORRELATION, MUTUAL_INFORMATION };

#define IN_GROUPS __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define IN_GROUP(i, count) for (int i = get_local_id(0); i < (count); i += GROUP)
// The share of `count` things that this work-item takes, where each group has one run of them.
#define IN_PART(i, count)                                                               \
  for (int run = ((count) - 1) / (int)get_num_groups(0) + 1, i = get_group_id(0) * run + get_local_id(0), \
           end = min((int)(count), ((int)get_group_id(0) + 1) * run);                   \
       i < end; i += GROUP)
// The group's number in a launch whose rows are different transforms.
#define PART (get_group_id(0) + get_num_groups(0) * get_group_id(1))

#define MOST_BINS 32
// A sample's weight in a histogram. Integers add up the same in any order.
#define WHOLE_SAMPLE 2048
// A variance below this, of values that span 0 to 1, is no structure.
#define FLAT 1e-5f

#if GROUP == 1
#define COUNT(place, amount) (*(place) += (amount))
#else
#define COUNT(place, amount) atomic_add(place, amount)
#endif

// The sum over the group, for its first work-item.
INLINE float8 group_sum(float8 own, local float8* shared) {
#if GROUP > 1
  const int item = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  shared[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < 8) {
    for (int i = item + 8; i < GROUP; i += 8) own += shared[i];
    shared[item] = own;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    for (int i = 1; i < 8; ++i) own += shared[i];
  }
#endif
  return own;
}

// The sums of 1, f, m, f², m², fm and (f - m)² where both values are known, and the number of known f.
INLINE float8 moments_of(float8 f, float8 m) {
  const int8 known = IS_KNOWN(f + m);
  const float8 one = 1, none = 0, a = known ? f : none, b = known ? m : none;
  const float16 p = (float16)(known ? one : none, a), q = (float16)(b, a * a), r = (float16)(b * b, a * b);
  const float16 s = (float16)((a - b) * (a - b), IS_KNOWN(f) ? one : none);
  const float16 pq = (float16)(p.even + p.odd, q.even + q.odd), rs = (float16)(r.even + r.odd, s.even + s.odd);
  const float16 all = (float16)(pq.even + pq.odd, rs.even + rs.odd);
  return all.even + all.odd;
}

// A fixed value falls into one row of the histogram, and a moving one into three columns, as a quadratic B-spline
// spreads it. This gives the first of those bins, and `t` from -0.5 to 0.5 within the middle one.
INLINE int8 bins_of(float8 f, float8 m, int bins, float8* t) {
  const float8 place = WITHIN(m, (float8)0, (float8)1) * (bins - 3);
  const int8 column = convert_int8(place + 0.5f);
  *t = place - convert_float8(column);
  return convert_int8(WITHIN(f, (float8)0, (float8)1) * (bins - 1) + 0.5f) * bins + column;
}

INLINE void count_samples(local int* histogram, int bins, float8 f, float8 m) {
  float8 t;
  const int8 first = bins_of(f, m, bins, &t), known = IS_KNOWN(f + m);
  const int8 low = convert_int8((0.5f - t) * (0.5f - t) * (WHOLE_SAMPLE / 2) + 0.5f);
  const int8 high = convert_int8((0.5f + t) * (0.5f + t) * (WHOLE_SAMPLE / 2) + 0.5f), middle = WHOLE_SAMPLE - low - high;
#define COUNT_LANE(i)                                   \
  if (known.s##i) {                                     \
    COUNT(histogram + first.s##i, low.s##i);            \
    COUNT(histogram + first.s##i + 1, middle.s##i);     \
    COUNT(histogram + first.s##i + 2, high.s##i);       \
  }
  COUNT_LANE(0) COUNT_LANE(1) COUNT_LANE(2) COUNT_LANE(3) COUNT_LANE(4) COUNT_LANE(5) COUNT_LANE(6) COUNT_LANE(7)
}

// A group for each transform joins the parts of its histogram. The table gets log(p(f, m) / (p(f) p(m))) for each bin.
// The summary is the mutual information, the number of samples, and the information that chance alone would give.
kernel IN_GROUPS void weigh_bins(global const int* restrict histograms, int parts, int bins,
                                 global float* restrict tables, global float8* restrict summaries) {
  local float joint[MOST_BINS * MOST_BINS], rows[MOST_BINS], columns[MOST_BINS];
  local float8 shared[GROUP];
  const int cells = bins * bins, transform = get_group_id(1);
  IN_GROUP(cell, cells) {
    long count = 0;
    for (int part = 0; part < parts; ++part) count += histograms[(transform * parts + part) * cells + cell];
    joint[cell] = (float)count / WHOLE_SAMPLE;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  IN_GROUP(bin, bins) {
    float row = 0, column = 0;
    for (int i = 0; i < bins; ++i) row += joint[bin * bins + i], column += joint[i * bins + bin];
    rows[bin] = row, columns[bin] = column;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  float total = 0, used_rows = 0, used_columns = 0, information = 0;
  for (int i = 0; i < bins; ++i) total += rows[i], used_rows += rows[i] >= 1, used_columns += columns[i] >= 1;
  IN_GROUP(cell, cells) {
    const float count = joint[cell], by_chance = rows[cell / bins] * columns[cell % bins] / total;
    const float score = count > 0 ? native_log(count / by_chance) : -4;
    tables[transform * cells + cell] = score;
    information += count * score;
  }
  information = group_sum((float8)information, shared).s0;
  const float share = total > 0 ? 1 / total : 0, freedom = (used_rows - 1) * (used_columns - 1);
  if (get_local_id(0) == 0) summaries[transform] = (float8)(information * share, total, freedom * share / 4, 0, 0, 0, 0, 0);
}

// Each sample's score. `pull` is its derivative by the moving value, and `stiffness` is about the negated second one.
// The moments are those of the samples around for the local correlation, and else of all. Unknown samples get 0.
INLINE float8 scores_of(int metric, float8 f, float8 m, float8 moments, global const float* table, int bins,
                        float8* pull, float8* stiffness) {
  const float8 mean = moments / (moments.s0 > 0 ? moments.s0 : 1);
  float8 score;
  if (metric == MUTUAL_INFORMATION) {
    float8 t;
    const int8 first = bins_of(f, m, bins, &t);
#define ENTRY(lane) (table + shift)[first.s##lane]
    int shift = 0;
    const float8 low = (float8)(EIGHT(ENTRY));
    ++shift;
    const float8 middle = (float8)(EIGHT(ENTRY));
    ++shift;
    const float8 above = (float8)(EIGHT(ENTRY)) - middle, below = low - middle;
    score = middle + 0.5f * ((0.5f - t) * (0.5f - t) * below + (0.5f + t) * (0.5f + t) * above);
    *pull = (m > 0) & (m < 1) ? ((0.5f + t) * above - (0.5f - t) * below) * (bins - 3) : (float8)0;
    *stiffness = *pull * *pull;
  } else if (metric == MEAN_SQUARES) {
    score = -(f - m) * (f - m);
    *pull = 2 * (f - m);
    *stiffness = 2;
  } else {
    const float of_f = mean.s3 - mean.s1 * mean.s1, of_m = mean.s4 - mean.s2 * mean.s2;
    const float spread_f = of_f > 0 ? of_f : 0, spread_m = of_m > 0 ? of_m : 0, both = mean.s5 - mean.s1 * mean.s2;
    const float share = 1 / ((spread_f + FLAT) * (spread_m + FLAT));
    score = both * both * share;
    // The line through the samples is fitted without FLAT, so that equal images pull nowhere.
    *pull = 2 * both * share * (f - mean.s1 - both / (spread_m + FLAT / 100) * (m - mean.s2));
    *stiffness = 2 * spread_f * share;
  }
  const int8 known = IS_KNOWN(f + m);
  *pull = known ? *pull : (float8)0;
  *stiffness = known ? *stiffness : (float8)0;
  return known ? score : (float8)0;
}
