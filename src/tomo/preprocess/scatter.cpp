// Scatter by the superposition of kernels (Ohnesorge, Flohr and Klingenbeck-Regn, 1999; Sun and Star-Lack, 2010). It
// depends on the primary counts, which are the measured ones less the scatter, so the two are found by iteration.

#include "tomo/preprocess/scatter.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "image/checks.hpp"
#include "plan/launches.hpp"
#include "runtime/memory/transfers.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

constexpr std::int64_t most_scatter_cells = 64;  // Along each axis.
constexpr int most_scatter_rounds = 30;
constexpr double least_primary_share = 0.02;

/// One axis of the detector, cut into cells. The last may be smaller.
struct CellAxis {
  CellAxis(const Grid& grid, int axis)
      : pixels(grid.size(axis)),
        each(divide_up(pixels, most_scatter_cells)),
        count(divide_up(pixels, each)),
        spacing(grid.spacing(axis)) {}

  /// The share of a Gaussian about the middle of cell i that falls on cell j, at i * count + j. A fan beam's one row
  /// stands for all.
  std::vector<double> spread(double sigma) const {
    std::vector<double> shares;
    for (std::int64_t i = 0; i < count; ++i) {
      const auto up_to = [&](std::int64_t cell) {
        const auto place = static_cast<double>(std::min(cell * each, pixels));
        return std::erf((place - (static_cast<double>(i) + 0.5) * static_cast<double>(each)) * spacing / sigma /
                        std::numbers::sqrt2) /
               2;
      };
      for (std::int64_t j = 0; j < count; ++j) shares.push_back(pixels == 1 ? 1 : up_to(j + 1) - up_to(j));
    }
    return shares;
  }

  std::int64_t pixels, each, count;
  double spacing;
};

class ScatterModel {
 public:
  ScatterModel(const Grid& grid, const std::vector<float>& beam, const PreprocessOptions& options)
      : across(grid, 0), down(grid, 1), options_(options), open_(across.count * down.count) {
    std::vector<double> counts(open_.size());
    for (std::int64_t i = 0; i < std::ssize(beam); ++i) {
      const std::int64_t cell = i / across.pixels / down.each * across.count + i % across.pixels / across.each;
      open_[cell] += beam[i];
      ++counts[cell];
    }
    std::ranges::transform(open_, counts, open_.begin(), std::divides());
    for (const double sigma : options.scatter_widths) spreads_.push_back({across.spread(sigma), down.spread(sigma)});
  }

  std::size_t cells() const { return open_.size(); }

  /// Replaces one view's measured counts by the scatter among them.
  void find_scatter(std::span<float> counts) const {
    std::vector<double> primary(counts.begin(), counts.end());
    std::vector<double> scatter;
    double change = 1;
    for (int round = 0; round < most_scatter_rounds && change > 1e-3; ++round) {
      scatter = scatter_of(primary);
      change = 0;
      for (std::size_t i = 0; i < primary.size(); ++i) {
        const double wanted = std::max(counts[i] - scatter[i], least_primary_share * counts[i]);
        change = std::max(change, wanted > 0 ? std::abs(primary[i] / wanted - 1) : 0);
        primary[i] = std::lerp(primary[i], wanted, 0.75);  // A full step overshoots where the scatter is strong.
      }
    }
    std::ranges::transform(scatter, counts.begin(), [](double value) { return static_cast<float>(value); });
  }

  CellAxis across, down;

 private:
  std::vector<double> scatter_of(const std::vector<double>& primary) const {
    std::vector<double> source(cells());
    for (std::size_t i = 0; i < cells(); ++i) {
      if (!(primary[i] > 0 && primary[i] < open_[i])) continue;
      const double line = std::log(open_[i] / primary[i]);
      source[i] =
          primary[i] * std::exp(options_.scatter_exponents[1] * std::log(line) - options_.scatter_exponents[0] * line);
    }
    std::vector<double> scatter(cells());
    for (std::size_t term = 0; term < spreads_.size(); ++term) {
      const std::vector<double> spread =
          spread_and_turned(spread_and_turned(source, spreads_[term][1], down.count), spreads_[term][0], across.count);
      for (std::size_t i = 0; i < cells(); ++i) scatter[i] += options_.scatter[term] * spread[i];
    }
    return scatter;
  }

  /// Spreads cells over their `rows` rows, and returns them transposed.
  static std::vector<double> spread_and_turned(const std::vector<double>& cells, const std::vector<double>& shares,
                                               std::size_t rows) {
    const std::size_t columns = cells.size() / rows;
    std::vector<double> turned(cells.size());
    std::vector<double> row(columns);
    for (std::size_t to = 0; to < rows; ++to) {
      std::ranges::fill(row, 0);
      double* const sums = row.data();
      for (std::size_t from = 0; from < rows; ++from) {
        const double share = shares[to * rows + from];
        const double* const values = &cells[from * columns];
        for (std::size_t x = 0; x < columns; ++x) sums[x] += share * values[x];
      }
      for (std::size_t x = 0; x < columns; ++x) turned[x * rows + to] = row[x];
    }
    return turned;
  }

  const PreprocessOptions& options_;
  std::vector<double> open_;
  std::vector<std::array<std::vector<double>, 2>> spreads_;
};

Plan cell_counting_plan(const Grid& lines, const Grid& cells, cl_int2 cell) {
  const auto needs = [cell, all = whole(lines)](int input, const Region& out) {
    Region pixels = out;
    for (int axis = 0; axis < 2; ++axis) {
      const std::int64_t first = out.start.at(axis) * cell.s[axis];
      pixels = pixels.with(axis, first, std::min(out.end(axis) * cell.s[axis], all.size.at(axis)) - first);
    }
    return input == 0 ? pixels : pixels.with(2, 0, 1);
  };
  const auto enqueue = [cell](Step& step) {
    const auto& in = step.inputs();
    launch_over(step, library_kernel(step.context(), "tomo/preprocess/scatter.cl", "count_in_cells"), step.outputs()[0],
                Access::overwrite, divide_up(1 << 23, std::int64_t{cell.s[0]} * cell.s[1]), reads(in[0]),
                in[0].window(), reads(in[1]), in[1].window(), cell);
  };
  return {.name = "preprocess", .outputs = {{cells}}, .needs = needs, .enqueue = enqueue};
}

Plan scatter_removal_plan(const ImageInfo& lines, const Grid& cells, cl_int2 cell) {
  const auto needs = [all = whole(cells)](int input, const Region& out) {
    return input == 0 ? out : input == 1 ? out.with(2, 0, 1) : all.with(2, out.start[2], out.size[2]);
  };
  const auto enqueue = [cell](Step& step) {
    const auto& in = step.inputs();
    launch_over(step, library_kernel(step.context(), "tomo/preprocess/scatter.cl", "subtract_scatter"),
                step.outputs()[0], Access::overwrite, 1 << 22, reads(in[0]), in[0].window(), reads(in[1]),
                in[1].window(), reads(in[2]), in[2].window(), cell, static_cast<float>(least_primary_share));
  };
  return {.name = "preprocess", .outputs = {lines}, .needs = needs, .enqueue = enqueue};
}

}  // namespace

void check_scatter(const PreprocessOptions& options) {
  require(options.scatter.size() <= 8, "preprocess: the number of scatter's amplitudes", options.scatter.size(),
          "at most 8");
  require(options.scatter_widths.size() == options.scatter.size(),
          "preprocess: the number of scatter_widths (--scatter-widths)", options.scatter_widths.size(),
          fmt::format("that of scatter's amplitudes, {}", options.scatter.size()));
  const std::vector<double>& exponents = options.scatter_exponents;
  require(exponents.size() == 2, "preprocess: the number of scatter_exponents", exponents.size(), "2");
  require(std::abs(exponents[0]) <= 1, "preprocess: the first of scatter_exponents", exponents[0], "from -1 to 1");
  require(exponents[1] >= 0 && exponents[1] <= 4, "preprocess: the second of scatter_exponents", exponents[1],
          "from 0 to 4");
}

Graph without_scatter(const Graph& lines, const std::vector<float>& beam, const PreprocessOptions& options,
                      const Context& context, const Call& call) {
  const Grid& grid = lines.info().grid;
  const ScatterModel model(grid, beam, options);
  const Grid cells({model.across.count, model.down.count, grid.size(2)});
  const cl_int2 cell{{static_cast<int>(model.across.each), static_cast<int>(model.down.each)}};
  const Image<float> open(context, Grid({grid.size(0), grid.size(1), 1}));
  std::ranges::copy(beam, open.overwrite().begin());

  const AnyImage scatter = execute(Graph(cell_counting_plan(grid, cells, cell), {lines, open}), context, call);
  auto counts = scatter.write<float>();
  const auto find_in_views = [&](std::uint64_t first, std::uint64_t count) {
    for (std::uint64_t view = first; view < first + count; ++view)
      model.find_scatter({&counts[view * model.cells()], model.cells()});
  };
  in_parallel_chunks(grid.size(2), find_in_views, 4);
  counts.close();
  return {scatter_removal_plan(lines.info(), cells, cell), {lines, open, scatter}};
}

}  // namespace clvox::detail
