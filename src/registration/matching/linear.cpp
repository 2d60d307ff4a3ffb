#include "registration/matching/linear.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "clvox/error.hpp"
#include "registration/matching/ascent.hpp"
#include "registration/matching/start.hpp"

namespace clvox::detail::matching {
namespace {

constexpr double least_overlap = 0.02;

Information information_at(const PyramidPair& images, const AffineMap& map) {
  const int level = std::max(images.coarsest_level() - 1, 0);
  return PointMetric(images, level, Metric::mutual_information, 16000, 16).information({map})[0];
}

/// `fixed` is the smaller image here, whichever the user's is.
void require_comparable_sizes(const PyramidPair& images) {
  if (images.fixed.known_volume() >= 8 * std::abs(determinant(images.moving.space().from_index.matrix))) return;
  throw InvalidArgument(fmt::format(
      "register: no start makes the images overlap, since all of one, or of its mask, is only a few pixels of the "
      "other; are their spacings, {:g} and {:g}, in the same unit?",
      images.fixed.finest_spacing(), images.moving.finest_spacing()));
}

/// About the greatest factor by which a map stretches any direction.
double stretch_of(const AffineMap& map) {
  return std::max({length_of(map.matrix[0]), length_of(map.matrix[1]), length_of(map.matrix[2])});
}

void require_plausible_scale(const AffineMap& change) {
  const double stretch = std::max(stretch_of(change), stretch_of(change.inverse()));
  if (stretch < 4) return;
  throw Error(
      fmt::format("register: the run diverged: it scales the image by a factor of {:.3g}; give an initial "
                  "transform or masks, or leave out the affine stage",
                  stretch));
}

void require_a_match(const Information& found) {
  if (found.above_chance > std::min(4 * found.by_chance, 0.1)) return;
  throw Error(
      "register: the run diverged: at its end the images match no better than by chance; do they show the same thing?");
}

AffineMap start_of(const PyramidPair& images, const AffineMap& given, const RegisterOptions& options) {
  const bool searches = options.search.value_or(options.initial.axes() == 0);
  // Who asks for a deformable stage alone has aligned the images already, unless that is plainly not so.
  const bool only_deforms = options.stages.front() == Stage::deformable;
  const Stage freest = only_deforms ? Stage::translation
                                    : *std::ranges::find_if(options.stages.rbegin(), options.stages.rend(),
                                                            [](Stage stage) { return stage != Stage::deformable; });
  const AffineMap start = searches ? find_start(images, given, freest, only_deforms ? 1.5 : 1) : given;
  if (information_at(images, start).overlap >= least_overlap) return start;
  throw InvalidArgument(searches ? "register: no start makes the images overlap; check their spacings and masks"
                                 : "register: the images do not overlap at the start; give another initial transform, "
                                   "or turn the search on");
}

struct StageEnd {
  AffineMap map;
  std::vector<RegistrationLevel> levels{};
};

StageEnd run_stage(const PyramidPair& images, const AffineMap& start, Stage stage, Metric metric, Stage last,
                   Share share) {
  const int coarsest = images.coarsest_level();
  // A stage that another follows need only bring that near.
  const int finest =
      stage == last ? 0 : std::max(coarsest - (last == Stage::deformable ? 1 : 2), std::min(coarsest, 1));
  StageEnd end{start};
  std::vector ascent{Ascent(start, stage, images)};
  for (int level = std::max(coarsest - 1, finest); level >= finest; --level) {
    const bool is_final = stage == last && level == 0;
    const double points = is_final ? std::clamp(images.fixed.known_at(0) / 16, 0x1p17, 0x1p18) : 0x1p15;
    Ascent::climb(ascent, PointMetric(images, level, metric, points), is_final ? 0.004 : 0.02, 100);
    end.map = ascent[0].map();
    end.levels.push_back({stage, images.spacing(level), ascent[0].iterations(), ascent[0].fit().score});
    if (!(ascent[0].fit().overlap >= least_overlap))
      throw Error("register: the run diverged: the images have moved apart; give an initial transform or masks");
    images.launcher.step().reached(share.at(stage == last ? 1 / (1 + 0.3 * level) : 0.3));
  }
  return end;
}

/// To mutual information, scaling a smooth blob is only a change of contrast. It shows as a loss of correlation.
bool spoils_correlation(const PyramidPair& images, const AffineMap& before, const AffineMap& after) {
  const int level = std::max(images.coarsest_level() - 1, 0);
  const std::vector<Fit> fits = PointMetric(images, level, Metric::correlation, 16000).fits({before, after});
  return fits[0].score > 0.5 && 1 - fits[1].score > 1.1 * (1 - fits[0].score);
}

/// The points lie in the fixed image.
AffineMap run_stages(const PyramidPair& images, const AffineMap& given, const RegisterOptions& options, Share share,
                     std::vector<RegistrationLevel>& levels) {
  const bool chooses = options.metric == Metric::automatic;
  const Stage last = options.stages.back();
  const AffineMap start = start_of(images, given, options);
  images.launcher.step().reached(share.at(0.3));
  AffineMap map = start;
  for (const Stage stage : options.stages) {
    if (stage == Stage::deformable) break;
    StageEnd end = run_stage(images, map, stage, chooses ? Metric::mutual_information : options.metric, last, share);
    if (chooses && stage >= Stage::similarity && spoils_correlation(images, map, end.map))
      end = run_stage(images, map, stage, Metric::correlation, last, share);
    map = end.map;
    require_plausible_scale(start.inverse() * map);
    levels.insert(levels.end(), end.levels.begin(), end.levels.end());
  }
  require_a_match(information_at(images, map));
  return map;
}

}  // namespace

AffineMap register_linear(const PyramidPair& images, const AffineMap& start, const RegisterOptions& options,
                          Share share, std::vector<RegistrationLevel>& levels) {
  // Points in a far larger image would mostly miss the other.
  const bool swaps =
      images.moving.known_volume() < 0.6 * images.fixed.known_volume() * std::abs(determinant(start.matrix));
  const PyramidPair ordered{images.launcher, swaps ? images.moving : images.fixed,
                            swaps ? images.fixed : images.moving};
  if (options.initial.axes() == 0) require_comparable_sizes(ordered);
  const AffineMap found = run_stages(ordered, swaps ? start.inverse() : start, options, share, levels);
  return swaps ? found.inverse() : found;
}

double overlap_of(const PyramidPair& images, const AffineMap& map) {
  return PointMetric(images, 0, Metric::mean_squares, 0x1p15).fits({map})[0].overlap;
}

}  // namespace clvox::detail::matching
