#include "registration/matching/pyramid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "clvox/expr/evaluate.hpp"
#include "clvox/expr/functions.hpp"
#include "clvox/filters/resample.hpp"
#include "clvox/filters/statistics.hpp"
#include "image/checks.hpp"

namespace clvox::detail::matching {
namespace {

constexpr std::int64_t shortest_halved = 12;

Vector column_of(const AffineMap& map, std::size_t column) {
  return {map.matrix[0].at(column), map.matrix[1].at(column), map.matrix[2].at(column)};
}

AffineMap from_columns(const Matrix3& columns, const Vector& offset) {
  AffineMap map{.offset = offset};
  for (std::size_t i = 0; i < 9; ++i) map.matrix.at(i / 3).at(i % 3) = columns.at(i % 3).at(i / 3);
  return map;
}

struct Picked {
  Vector index;
  double value;
};

/// The finite ones among `count` pixels from all over the image.
std::vector<Picked> pick_pixels(RegistrationLauncher& launcher, const PyramidLevel& image, std::int64_t count) {
  const Buffer picked = launcher.floats(4 * count);
  launcher.on_grid("pyramid/glance", {count, 1, 1}, reads(image.values), as_ints(image.size), overwrites(picked));
  std::vector<Picked> known;
  known.reserve(static_cast<std::size_t>(count));
  for (const cl_float4& pixel : picked.read<cl_float4>()) {
    if (std::isfinite(pixel.s[3])) known.push_back({{pixel.s[0], pixel.s[1], pixel.s[2]}, pixel.s[3]});
  }
  return known;
}

double share_below(std::vector<double>& values, double share) {
  const auto nth = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

/// A pixel's own width is part of the covariance, which so is never singular.
template <class Weigh>
Spread spread_of(const std::vector<Picked>& pixels, const AffineMap& to_space, const Weigh& weigh) {
  double total = 0;
  Vector sum{};
  Matrix3 squares{};
  for (const Picked& pixel : pixels) {
    const double weight = weigh(pixel.value);
    total += weight;
    sum = moved(sum, pixel.index, weight);
    for (std::size_t i = 0; i < 3; ++i) squares[i] = moved(squares[i], pixel.index, weight * pixel.index[i]);
  }
  const Vector mean = scaled(sum, 1 / total);
  AffineMap in_pixels;
  for (std::size_t i = 0; i < 3; ++i) {
    in_pixels.matrix[i] = moved(scaled(squares[i], 1 / total), mean, -mean[i]);
    in_pixels.matrix[i][i] += 1.0 / 12;
  }
  return {to_space(mean), (to_space * in_pixels * from_columns(to_space.matrix, {})).matrix};
}

/// The median near the faces of the image, or of all pixels if a mask leaves none there.
double background_among(const std::vector<Picked>& pixels, const Index& size, std::vector<double>& values) {
  std::vector<double> rim;
  for (const Picked& pixel : pixels) {
    bool is_outer = false;
    for (std::size_t i = 0; i < 3; ++i) {
      const auto length = static_cast<double>(size[i]);
      is_outer |= std::abs(pixel.index[i] - (length - 1) / 2) > 0.42 * length;
    }
    if (is_outer) rim.push_back(pixel.value);
  }
  return share_below(rim.empty() ? values : rim, 0.5);
}

/// Looks at more pixels while it finds few, or only one value. Nothing if none is known.
std::optional<Survey> survey_of(RegistrationLauncher& launcher, const PyramidLevel& image) {
  const std::int64_t most = std::min<std::int64_t>(count_of(image.size), 1 << 23);
  for (std::int64_t count = std::min<std::int64_t>(most, 1 << 14);; count = std::min(most, count * 8)) {
    const std::vector<Picked> pixels = pick_pixels(launcher, image, count);
    if (pixels.size() < 2000 && count < most) continue;
    if (pixels.empty()) return std::nullopt;
    std::vector<double> values(pixels.size());
    std::ranges::transform(pixels, values.begin(), &Picked::value);
    Survey found{share_below(values, 0.002), share_below(values, 0.998),
                 static_cast<double>(pixels.size()) / static_cast<double>(count)};
    if (found.low == found.high) found.low = std::ranges::min(values), found.high = std::ranges::max(values);
    if (found.low == found.high && count < most) continue;
    if (found.low == found.high) return found;
    const double background = std::clamp(background_among(pixels, image.size, values), found.low, found.high);
    for (const double value : values)
      found.mean += std::clamp(value, found.low, found.high) / static_cast<double>(values.size());
    found.extent = spread_of(pixels, image.to_space, [](double) { return 1.0; });
    found.mass = spread_of(pixels, image.to_space, [&](double value) {
      return std::abs(std::clamp(value, found.low, found.high) - background);
    });
    return found;
  }
}

AnyImage mask_on(const Grid& grid, const AnyImage& mask, const Call& call) {
  if (mask.grid().matches(grid)) return mask;
  return resample(mask,
                  {.like = grid, .interpolation = Interpolation::nearest, .default_value = 0, .require_overlap = false},
                  call);
}

}  // namespace

WorkingSpace working_space(const Grid& grid, const WorkingSpace* other) {
  const AffineMap to_point = index_to_point(grid);
  WorkingSpace space{.size = {1, 1, 1}, .from_index = to_point};
  Matrix3 steps{};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.size(axis) == 1) continue;
    steps.at(space.axes) = column_of(to_point, static_cast<std::size_t>(axis));
    space.size.at(space.axes++) = grid.size(axis);
  }
  if (space.axes != 2 || grid.axes() == 2) return space;

  const Vector normal = normalized(cross(steps[0], steps[1]));
  Matrix3 frame{normalized(steps[0]), cross(normal, normalized(steps[0])), normal};
  if (other != nullptr && std::abs(dot(normal, column_of(other->to_physical, 2))) > 1 - 1e-6) {
    for (std::size_t i = 0; i < 3; ++i) frame.at(i) = column_of(other->to_physical, i);
  }
  steps[2] = frame[2];
  space.to_physical = from_columns(frame, scaled(normal, dot(normal, to_point.offset)));
  space.from_index = space.to_physical.inverse() * from_columns(steps, to_point.offset);
  return space;
}

Vector PyramidLevel::spacing() const {
  return {length_of(column_of(to_space, 0)), length_of(column_of(to_space, 1)), length_of(column_of(to_space, 2))};
}

RegistrationPyramid::RegistrationPyramid(RegistrationLauncher& launcher, const std::string& name, const AnyImage& image,
                                         const std::optional<AnyImage>& mask, const WorkingSpace& space,
                                         const Call& call)
    : launcher_(launcher), space_(space) {
  const std::optional<AnyImage> kept = mask ? std::optional(mask_on(image.grid(), *mask, call)) : std::nullopt;
  Expr values = cast<float>(image);
  // Expressions take NaN as true.
  if (kept) values = where(abs(cast<float>(*kept)) > 0, values, std::numeric_limits<float>::quiet_NaN());
  const Image<float> copy(image.context(), image.grid());
  assign(copy, values, call);
  levels_.push_back({copy.buffer(), space.size, {1, 1, 1}, space.from_index});

  const std::optional<Survey> found = survey_of(launcher, levels_[0]);
  if (!found && kept && !(statistics(evaluate(abs(cast<float>(*kept)), call), call).maximum > 0))
    throw InvalidArgument(fmt::format("{} mask is empty: it marks no pixel of its image", name));
  const char* const within = mask ? " within its mask" : "";
  if (!found) throw InvalidArgument(fmt::format("{} image has no finite pixel{}", name, within));
  if (found->low == found->high) {
    throw InvalidArgument(fmt::format("{} image is constant{}: its pixels are {}, so there is nothing to align", name,
                                      within, found->low));
  }
  survey_ = *found;
}

void RegistrationPyramid::normalize(double low, double high) {
  launcher_.on_grid("pyramid/normalize_values", space_.size, updates(levels_[0].values), static_cast<float>(low),
                    static_cast<float>(1 / (high - low)));
}

const PyramidLevel& RegistrationPyramid::at(double spacing) {
  // An axis is halved when that brings it nearer to the spacing. Each level halves the finest axes of the one before.
  for (std::size_t i = 0;; ++i) {
    const PyramidLevel& fine = levels_[i];
    const Vector own = fine.spacing();
    double finest = std::numeric_limits<double>::infinity();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (fine.size[axis] >= shortest_halved) finest = std::min(finest, own[axis]);
    }
    if (finest * std::numbers::sqrt2 > spacing) return fine;
    if (i + 1 < levels_.size()) continue;
    Index halving{};
    Index size{};
    Index factor{};
    AffineMap to_fine;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      halving[axis] = fine.size[axis] >= shortest_halved && own[axis] <= finest * std::numbers::sqrt2 ? 2 : 1;
      size[axis] = divide_up(fine.size[axis], halving[axis]);
      factor[axis] = fine.factor[axis] * halving[axis];
      to_fine.matrix[axis][axis] = static_cast<double>(halving[axis]);
      to_fine.offset[axis] = static_cast<double>(halving[axis] - 1) / 2;
    }
    const Buffer values = launcher_.floats(count_of(size));
    launcher_.on_grid("pyramid/halve", size, overwrites(values), reads(fine.values), as_ints(fine.size),
                      as_ints(halving));
    levels_.push_back({values, size, factor, fine.to_space * to_fine});
  }
}

double RegistrationPyramid::finest_spacing() const {
  const Vector spacing = levels_[0].spacing();
  return *std::min_element(spacing.begin(), spacing.begin() + space_.axes);
}

double RegistrationPyramid::known_at(double spacing) {
  return survey_.known_share * static_cast<double>(count_of(at(spacing).size));
}

double RegistrationPyramid::known_volume() const {
  return survey_.known_share * static_cast<double>(count_of(space_.size)) *
         std::abs(determinant(space_.from_index.matrix));
}

double PyramidPair::spacing(int level) const {
  return std::ldexp(std::max(fixed.finest_spacing(), moving.finest_spacing()), level);
}

int PyramidPair::coarsest_level() const {
  const double enough = axes() == 3 ? 2000 : 700;
  int level = 0;
  while (fixed.known_at(spacing(level + 1)) >= enough &&
         fixed.known_at(spacing(level)) > fixed.known_at(std::numeric_limits<double>::max()))
    ++level;
  return level;
}

AffineMap PyramidPair::between(const AffineMap& map, double spacing) const {
  AffineMap whole = moving.at(spacing).to_space.inverse() * map * fixed.at(spacing).to_space;
  if (axes() == 2) whole.matrix[2] = {}, whole.offset[2] = 0;
  return whole;
}

}  // namespace clvox::detail::matching
