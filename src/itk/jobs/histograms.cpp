#include "clvox/itk/detail/histograms.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engines/common/reals.hpp"
#include "itk/jobs/formulas.hpp"

namespace clvox_itk::detail {

using clvox::AnyImage;
using clvox::Call;
using clvox::Expr;
using clvox::PixelType;

namespace {

constexpr int most_match_points = 128;
constexpr double most_levels = 1 << 16;

/// ITK takes the width of a bin in float.
float bin_width(double lower, double upper, int bins) {
  return (static_cast<float>(upper) - static_cast<float>(lower)) / static_cast<float>(bins);
}

Numbers count_bins(const AnyImage& image, int bins, double lower, double upper, const Call& call) {
  require(lower < upper, "its range is empty");
  require_float_range(lower, upper);
  const clvox::Histogram counted = histogram(image, {bins, lower, upper}, beside(call));
  require(counted.edges[bins - 1] == lower + static_cast<float>(bins - 1) * bin_width(lower, upper, bins),
          "its range is too narrow for ITK's bins to be equal");
  Numbers found{lower, upper};
  found.insert(found.end(), counted.counts.begin(), counted.counts.end());
  return found;
}

/// `all` is of the same image, and is needed only if the range is the image's.
Numbers count_bins(const AnyImage& image, const Binning& bins, const clvox::Statistics& all, const Call& call) {
  if (!bins.marginal_scale) return count_bins(image, bins.count, bins.lower, bins.upper, call);
  const double margin = (all.maximum - all.minimum) / bins.count / *bins.marginal_scale;
  return count_bins(image, bins.count, all.minimum, all.maximum + margin, call);
}

Numbers count_bins(const AnyImage& image, const Binning& bins, const Call& call) {
  return count_bins(image, bins, bins.marginal_scale ? finite_statistics(image, call) : clvox::Statistics(), call);
}

Numbers count_under_mask(const AnyImage& image, const AnyImage& mask, double value, const Binning& bins,
                         const Call& call) {
  require_finite(image, call);
  const bool fits_float = image.type() == PixelType::float32 || size_of(image.type()) <= 2;
  const PixelType real = fits_float ? PixelType::float32 : PixelType::float64;
  require(fits_float || image.context().device().has_doubles, "its pixels need doubles");
  const AnyImage counted =
      evaluate(where(mask == constant(value, mask.type()), cast(image, real), cast(NAN, real)), beside(call));
  return count_bins(counted, bins, statistics(counted, beside(call)), call);
}

void tally_levels(const AnyImage& image, bool from_mean, const Call& call, Tally& tally) {
  const double levels = tally.greatest - tally.least + 1;
  require(levels <= most_levels && std::abs(tally.least) < 0x1p31, "its integers span more than 65,536 levels");
  const std::vector<std::int64_t> counts =
      histogram(image, {static_cast<int>(levels), tally.least - 0.5, tally.greatest + 0.5}, beside(call)).counts;
  Numbers values(counts.size());
  std::iota(values.begin(), values.end(), tally.least);
  const double sum = std::inner_product(values.begin(), values.end(), counts.begin(), 0.0);
  if (from_mean) tally.from = std::trunc(sum / static_cast<double>(image.grid().count()));
  const auto first = static_cast<std::ptrdiff_t>(tally.from - tally.least);
  tally.values.assign(values.begin() + first, values.end());
  tally.counts.assign(counts.begin() + first, counts.end());
}

// ITK rounds these bins' edges to the pixels' type, so each pixel's bin is found by the same arithmetic.
void tally_reals(const AnyImage& image, int bins, const Call& call, Tally& tally) {
  require_float_range(tally.least, tally.greatest);
  const float width = bin_width(tally.from, tally.greatest, bins);
  require(width > 0x1p-20 * std::max(-tally.from, tally.greatest), "its range is too narrow for its bins");
  const Expr from = constant(tally.from, image.type());
  const Expr step = constant(width, PixelType::float32);
  const auto edge = [&](const Expr& bin) { return from + cast(bin * step, image.type()); };
  const Expr guess = clvox::cast<float>(floor((image - from) / step));
  const Expr bin = where(image < edge(guess), guess - 1, where(image < edge(guess + 1), guess, guess + 1));
  const AnyImage numbered =
      evaluate(clvox::cast<std::int32_t>(where(image < from, -1, minimum(bin, bins - 1))), beside(call));
  const std::vector<std::int64_t> counts = histogram(numbered, {bins, -0.5, bins - 0.5}, beside(call)).counts;
  tally.counts.assign(counts.begin(), counts.end());
  for (int each = 0; each < bins; ++each) tally.values.push_back(tally.from + (each + 0.5) * width);
}

Tally tally_of(Tally::Of which, const AnyImage& image, int bins, bool from_mean, const Call& call) {
  const clvox::Statistics all = finite_statistics(image, call);
  Tally tally{.image = which, .least = all.minimum, .from = all.minimum, .greatest = all.maximum};
  if (!is_floating(image.type())) {
    tally_levels(image, from_mean, call, tally);
    return tally;
  }
  if (from_mean) tally.from = image.type() == PixelType::float32 ? static_cast<float>(all.mean) : all.mean;
  tally_reals(image, bins, call, tally);
  return tally;
}

/// The straight pieces from each of the source's values to the next, which the reference's take the places of. Both
/// begin with the least value, which only the first piece starts from.
Expr through_points(const Expr& x, const Numbers& source, const Numbers& reference) {
  Expr mapped = cast(reference.back(), x.type());
  for (std::size_t end = source.size() - 1; end > 0; --end) {
    const double width = source[end] - source[end - 1];
    const double slope = std::abs(width) > 0.1 * 0x1p-52 ? (reference[end] - reference[end - 1]) / width : 0;
    mapped = where(x < source[end], reference[end - 1] + (x - source[end - 1]) * slope, mapped);
  }
  return mapped;
}

}  // namespace

void describe_histogram(Job& job, const Binning& bins) {
  job.state().function = [bins, &found = job.state().found](const Images& inputs, const Images&, const Call& call) {
    found = count_bins(inputs.at(0), bins, call);
  };
}

void describe_histogram_threshold(Job& job, const Binning& bins, const Marking& marking, Calculator calculator) {
  Job::State& state = job.state();
  state.function = [=, &state, calculator = std::move(calculator)](const Images& inputs, const Images&,
                                                                   const Call& call) {
    const Numbers counted = marking.mask_value
                                ? count_under_mask(inputs[0], inputs.at(1), *marking.mask_value, bins, call)
                                : count_bins(inputs[0], bins, call);
    state.found = state.is_rehearsal ? Numbers{counted[1]} : calculator(counted);
    const PixelType type = call.out->type();
    const Expr marked = where(at_or_below(inputs[0], state.found.at(0)), constant(marking.inside_value, type),
                              constant(marking.outside_value, type));
    evaluate(marking.masks_output ? where(inputs[1], marked, constant(0, type)) : marked, call);
  };
}

void describe_multiple_thresholds(Job& job, int bins, double first_label, Calculator calculator) {
  Job::State& state = job.state();
  state.function = [=, &state, calculator = std::move(calculator)](const Images& inputs, const Images&,
                                                                   const Call& call) {
    const AnyImage& image = inputs[0];
    const clvox::Statistics all = finite_statistics(image, call);
    double width = all.maximum - all.minimum;  // Here ITK subtracts in the pixels' type.
    require(is_floating(image.type()) ? width < 1e37 : width < 0x1p31, "its range overflows");
    if (image.type() == PixelType::float32) width = static_cast<float>(width);
    const Numbers counted = count_bins(image, bins, all.minimum, all.maximum + width / bins / 100, call);
    state.found = state.is_rehearsal ? Numbers{all.minimum} : calculator(counted);
    const PixelType type = call.out->type();
    Expr label = constant(first_label + static_cast<double>(state.found.size()), type);
    for (std::size_t i = state.found.size(); i-- > 0;)
      label = where(at_or_below(image, state.found[i]), constant(first_label + static_cast<double>(i), type), label);
    evaluate(label, call);
  };
}

void describe_matching(Job& job, int bins, int points, bool from_mean, Quantiles quantiles) {
  require(bins > 0 && points <= most_match_points, "it has no levels, or more than 128 match points");
  Job::State& state = job.state();
  const PixelType type = state.outputs.at(0).info.type;
  const PixelType real =
      state.follows_itk(state.makes_integers()) ? PixelType::float64 : clvox::detail::reals_for(type);
  state.function = [=, &state, quantiles = std::move(quantiles)](const Images& inputs, const Images&,
                                                                 const Call& call) {
    const auto match_points = [&](Tally::Of which, const AnyImage& image) {
      const Tally tally = tally_of(which, image, bins, from_mean, call);
      Numbers values = state.is_rehearsal ? Numbers(points, tally.from) : quantiles(tally);
      values.insert(values.begin(), {tally.least, tally.from});
      values.push_back(tally.greatest);
      return values;
    };
    const Numbers reference = match_points(Tally::Of::reference, inputs.at(1));
    const Numbers source = match_points(Tally::Of::source, inputs[0]);
    evaluate(cast(through_points(cast(inputs[0], real), source, reference), type), call);
    match_points(Tally::Of::output, *call.out);  // For GetOutputHistogram().
  };
}

}  // namespace clvox_itk::detail
