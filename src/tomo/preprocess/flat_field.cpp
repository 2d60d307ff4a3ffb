// Averaging flats and darks, without the frames and the pixels that went wrong.

#include "tomo/preprocess/flat_field.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <memory>
#include <numeric>

#include "base/quantiles.hpp"
#include "image/checks.hpp"
#include "plan/plan.hpp"
#include "runtime/pixel_types.hpp"

namespace clvox::detail {
namespace {

constexpr std::size_t pixels_at_once = 4096;  // Their sums stay in the cache.
constexpr std::size_t fewest_frames_for_zingers = 5;

/// Frames that are to be averaged, or a level in their place.
class FieldFrames {
 public:
  FieldFrames(std::string_view what, const std::optional<AnyImage>& frames, double level, const Grid& detector)
      : what_(what), pixels_(detector.size(0) * detector.size(1)), levels_{level} {
    require(std::isfinite(level), fmt::format("preprocess: the level of the {}", what), level, "finite");
    if (!frames) return;
    const Grid& grid = frames->grid();
    require_scalar("preprocess", frames->info());
    if (grid.size(0) != detector.size(0) || grid.size(1) != detector.size(1)) {
      throw InvalidArgument(fmt::format("preprocess: the {} have {} x {} pixels, but the views have {} x {}", what,
                                        grid.size(0), grid.size(1), detector.size(0), detector.size(1)));
    }
    type_ = frames->type();
    bytes_ = std::make_shared<HostView<const std::byte>>(frames->buffer().read());
    kept_.resize(grid.size(2));
    std::iota(kept_.begin(), kept_.end(), 0);
    levels_.clear();
    for (const std::size_t frame : kept_) levels_.push_back(level_of(frame));
  }

  /// These frames alone.
  FieldFrames only(const std::vector<std::size_t>& frames) const {
    FieldFrames part = *this;
    part.kept_.clear();
    std::ranges::set_intersection(kept_, frames, std::back_inserter(part.kept_));
    return part;
  }
  const std::vector<std::size_t>& kept() const { return kept_; }

  double lowest() const { return std::ranges::min(kept_levels()); }
  double highest() const { return std::ranges::max(kept_levels()); }
  double median() const { return interpolated_median(kept_levels()); }

  void keep_between(double low, double high) {
    std::erase_if(kept_, [&](std::size_t frame) { return levels_[frame] < low || levels_[frame] > high; });
  }

  /// Keeps those within `tolerance` of the median, or further if they all scatter, as in a beam that decays.
  void keep_alike(double tolerance) {
    const double middle = median();
    std::vector<double> deviations = kept_levels();
    for (double& level : deviations) level = std::abs(level - middle);
    const double reach = std::max(tolerance, 5 * interpolated_median(deviations));
    keep_between(middle - reach, middle + reach);
  }

  void tell_what_is_left_out(const Call& call) const {
    std::vector<std::size_t> others;
    for (std::size_t frame = 0; bytes_ && frame < levels_.size(); ++frame) {
      if (!std::ranges::binary_search(kept_, frame)) others.push_back(frame);
    }
    if (others.empty()) return;
    announce(
        {Notice::Level::warning,
         fmt::format("preprocess: left out {} of the {} {} ({}, from 0), whose level is far from the others' {:.5g}",
                     others.size(), levels_.size(), what_, fmt::join(others, ", "), median())},
        call);
  }

  /// `without_zingers` leaves out a pixel's highest value if it is far above the rest.
  std::vector<float> mean(bool without_zingers) const {
    std::vector<float> mean(pixels_, static_cast<float>(levels_[0]));
    const auto count = static_cast<double>(kept_.size());
    std::vector<double> values;
    for (std::size_t first = 0; bytes_ && first < pixels_; first += pixels_at_once) {
      values.resize(std::min(pixels_at_once, pixels_ - first));
      std::vector<double> sum(values.size());
      std::vector<double> squares(values.size());
      std::vector<double> most(values.size(), -HUGE_VAL);
      for (const std::size_t frame : kept_) {
        load(frame, first, 1, values);
        for (std::size_t i = 0; i < values.size(); ++i) {
          sum[i] += values[i];
          squares[i] += values[i] * values[i];
          most[i] = std::max(most[i], values[i]);
        }
      }
      for (std::size_t i = 0; i < values.size(); ++i) {
        mean[first + i] = static_cast<float>(sum[i] / count);
        if (!without_zingers || kept_.size() < fewest_frames_for_zingers) continue;
        const double rest = (sum[i] - most[i]) / (count - 1);
        const double variance = (squares[i] - most[i] * most[i] - (count - 1) * rest * rest) / (count - 2);
        if (most[i] - rest > 6 * std::sqrt(std::max(variance, 0.0)) + 0.02 * std::abs(rest))
          mean[first + i] = static_cast<float>(rest);
      }
    }
    return mean;
  }

 private:
  void load(std::size_t frame, std::size_t first, std::size_t step, std::vector<double>& values) const {
    visit_type(type_, [&]<class T>(T) {
      const T* pixels = reinterpret_cast<const T*>(bytes_->data()) + frame * pixels_ + first;
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(pixels[i * step]);
    });
  }

  /// The mean of a sample of its finite pixels.
  double level_of(std::size_t frame) const {
    const std::size_t step = pixels_ / pixels_at_once | 1U;  // Odd, so that it does not keep to a few columns.
    std::vector<double> values(pixels_ / step);
    load(frame, 0, step, values);
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    return std::accumulate(values.begin(), values.end(), 0.0) / std::max(static_cast<double>(values.size()), 1.0);
  }

  std::vector<double> kept_levels() const {
    std::vector<double> levels;
    levels.reserve(kept_.size());
    for (const std::size_t frame : kept_) levels.push_back(levels_[frame]);
    return bytes_ ? levels : levels_;
  }

  std::string_view what_;
  std::size_t pixels_;
  std::vector<double> levels_;
  PixelType type_{};
  std::shared_ptr<HostView<const std::byte>> bytes_;
  std::vector<std::size_t> kept_;
};

/// The numbers of the flats that were taken at each time, or each angle.
using FlatGroups = std::map<double, std::vector<std::size_t>>;

double within_turn(double angle) { return angle - 360 * std::floor(angle / 360); }

FlatGroups flat_groups(const FieldFrames& flats, const PreprocessOptions& options) {
  if (!options.flat_times.empty() && !options.flat_angles.empty())
    throw InvalidArgument("preprocess: flat_times and flat_angles both say which flat a view has; choose one");
  const bool by_angle = !options.flat_angles.empty();
  const std::vector<double>& places = by_angle ? options.flat_angles : options.flat_times;
  if (places.empty()) return {{0, flats.kept()}};
  const std::string what = by_angle ? "flat_angles" : "flat_times";
  require(places.size() == flats.kept().size(), "preprocess: the number of " + what, places.size(),
          fmt::format("that of the flats, {}", flats.kept().size()));
  FlatGroups groups;
  for (std::size_t i = 0; i < places.size(); ++i) {
    require(std::isfinite(places[i]), "preprocess: one of " + what, places[i], "finite");
    groups[by_angle ? within_turn(places[i]) : places[i]].push_back(i);
  }
  return groups;
}

/// A flat is compared only with those of its own group, since the beam may change between the groups.
void leave_out_failed_frames(FieldFrames& flats, FlatGroups& groups, FieldFrames& darks, const Call& call) {
  const double beam = flats.highest() - darks.lowest();
  if (beam <= 0) return;
  // The shutter may have been wrong for most of the frames, so those go before the median is asked.
  darks.keep_between(-HUGE_VAL, darks.lowest() + beam / 2);
  flats.keep_between(std::min(darks.median() + 0.02 * beam, flats.highest()), HUGE_VAL);
  darks.keep_alike(0.002 * beam);
  darks.tell_what_is_left_out(call);
  if (flats.kept().empty()) return;  // It is a level.
  const double dark = darks.median();
  std::vector<std::size_t> good;
  for (auto& [place, frames] : groups) {
    FieldFrames group = flats.only(frames);
    if (!group.kept().empty()) group.keep_alike(0.15 * (group.median() - dark));
    frames = group.kept();
    good.insert(good.end(), frames.begin(), frames.end());
    if (frames.empty() || group.lowest() <= dark || group.highest() - dark <= 1.75 * (group.lowest() - dark)) continue;
    throw InvalidArgument(
        fmt::format("preprocess: the flats' levels go from {:.5g} to {:.5g}, and no majority agrees; give only the "
                    "good ones, or set as_is (--as-is) to average them all",
                    group.lowest(), group.highest()));
  }
  std::erase_if(groups, [](const auto& group) { return group.second.empty(); });
  std::ranges::sort(good);
  flats = flats.only(good);
  flats.tell_what_is_left_out(call);
}

/// The flats that lie on both sides of a place, which may be on a circle of 360. Beyond the ends the nearest serves.
ViewBeam beam_between(const std::vector<double>& places, double place, bool on_circle) {
  const auto count = std::ssize(places);
  const auto next = std::ranges::upper_bound(places, place) - places.begin();
  if (count == 1 || (!on_circle && (next == 0 || next == count)))
    return {.first = static_cast<float>(next == 0 ? 0 : count - 1)};
  const auto before = (next + count - 1) % count;
  const auto after = next % count;
  const auto from_before = [&](double to) {
    return on_circle ? within_turn(to - places[before]) : to - places[before];
  };
  return {static_cast<float>(before), static_cast<float>(after),
          static_cast<float>(from_before(place) / from_before(places[after]))};
}

std::vector<ViewBeam> beams_of_views(const FlatGroups& groups, const Geometry& geometry,
                                     const PreprocessOptions& options) {
  require(options.exposures.empty() || options.exposures.size() == geometry.size(),
          "preprocess: the number of exposures", options.exposures.size(),
          fmt::format("that of the views, {}", geometry.size()));
  std::vector<double> places;
  places.reserve(groups.size());
  for (const auto& group : groups) places.push_back(group.first);
  const bool by_angle = !options.flat_angles.empty();
  std::vector<ViewBeam> beams;
  for (std::size_t view = 0; view < geometry.size(); ++view) {
    // A mirrored detector has the gantry's angle half a turn on, and the source on its other side.
    const auto gantry_angle = [&] {
      const CircularView& circular = geometry.views()[view];
      return within_turn(circular.gantry_angle + (circular.source_to_detector < 0 ? 180 : 0));
    };
    beams.push_back(beam_between(places, by_angle ? gantry_angle() : static_cast<double>(view), by_angle));
    const double exposure = options.exposures.empty() ? 1 : options.exposures[view];
    require(exposure > 1e-30 && exposure < 1e30, "preprocess: an exposure", exposure, "finite and above 0");
    beams.back().exposure = static_cast<float>(exposure);
  }
  return beams;
}

void tell_of_useless_pixels(std::int64_t useless, std::int64_t all, const PreprocessOptions& options,
                            const Call& call) {
  if (useless == 0) return;
  const std::string finding =
      fmt::format("preprocess: the flat is not above the dark in {} of {} pixels", useless, all);
  if (10 * useless > 9 * all && !options.as_is)
    throw InvalidArgument(finding + "; give flats of the open beam, or its level (--flat)");
  announce({100 * useless > all ? Notice::Level::warning : Notice::Level::info, finding + ", which count as bad"},
           call);
}

}  // namespace

Region FlatField::needed_for(const Region& pixels) const {
  float first = INFINITY;
  float last = 0;
  for (std::int64_t view = pixels.start[2]; view < pixels.end(2); ++view) {
    const ViewBeam& beam = beams[view];
    const float second = beam.share > 0 ? beam.second : beam.first;
    first = std::min({first, beam.first, second});
    last = std::max({last, beam.first, second});
  }
  return pixels.with(2, static_cast<std::int64_t>(first), static_cast<std::int64_t>(last - first) + 1);
}

FlatField flat_field(const AnyImage& frames, const Geometry& geometry, const PreprocessOptions& options,
                     const Call& call) {
  const Grid& grid = frames.grid();
  FieldFrames darks("darks", options.darks, options.dark_level, grid);
  FieldFrames flats("flats", options.flats, options.flat_level.value_or(0), grid);
  FlatGroups groups = flat_groups(flats, options);
  const bool has_flat = options.flats || options.flat_level;
  if (has_flat && !options.as_is) leave_out_failed_frames(flats, groups, darks, call);
  const auto dark = darks.mean(options.remove_zingers && !options.as_is);
  const auto bad = FieldFrames("bad pixels", options.bad_pixels, 0, grid).mean(false);

  const Image<float> fields(frames.context(), Grid({grid.size(0), grid.size(1), std::ssize(groups)}), 2);
  const auto pairs = fields.overwrite();
  std::int64_t most_useless = 0;
  std::size_t at = 0;
  for (const auto& group : groups) {
    const auto flat = flats.only(group.second).mean(options.remove_zingers && !options.as_is);
    std::int64_t useless = 0;
    for (std::size_t i = 0; i < dark.size(); ++i) {
      const float open = has_flat ? flat[i] - dark[i] : 1;
      pairs[at++] = dark[i];
      pairs[at++] = open > 0 && bad[i] == 0 ? open : NAN;
      useless += open > 0 ? 0 : 1;
    }
    most_useless = std::max(most_useless, useless);
  }
  tell_of_useless_pixels(most_useless, std::ssize(dark), options, call);
  return {fields, beams_of_views(groups, geometry, options)};
}

}  // namespace clvox::detail
