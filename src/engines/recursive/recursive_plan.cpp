// Schedules the passes of a recursive filter. Each term has a buffer, and terms share their passes for as long as their
// responses agree. The result is made in as many slabs as it takes to keep these buffers within two volumes.

#include <algorithm>
#include <memory>

#include "engines/recursive/recursive.hpp"
#include "image/checks.hpp"
#include "plan/graph.hpp"

namespace clvox::detail {
namespace {

constexpr int the_output = -1;
constexpr int the_input(int which) { return -2 - which; }

/// A RecursivePass, with terms that stand for their buffers.
struct Route {
  int axis;
  std::vector<int> sources;
  std::vector<Response> responses{};
  std::vector<int> targets{};
};

// `holders` says whose buffer holds each term: that of the first term that has agreed with it so far.
void add_routes_across(std::vector<Route>& routes, const std::vector<Term>& terms, int axis,
                       std::vector<int>& holders) {
  std::vector<Route> across;
  for (int term = 0; term < std::ssize(terms); ++term) {
    const Response& response = terms[term].at(axis);
    auto route = std::find_if(across.begin(), across.end(), [&](const Route& other) {
      return other.sources[0] == holders[term] && other.responses[0].sigma == response.sigma;
    });
    if (route == across.end()) route = across.insert(route, {axis, {holders[term]}});
    const auto index = std::find(route->responses.begin(), route->responses.end(), response) - route->responses.begin();
    if (index == std::ssize(route->responses)) {
      route->responses.push_back(response);
      route->targets.push_back(term);
    }
    holders[term] = route->targets[index];
  }
  // Backwards, so that a buffer is filtered in place only after the others have read it.
  routes.insert(routes.end(), across.rbegin(), across.rend());
}

// The last axis goes first, since it alone reads beyond a slab.
std::vector<Route> routes_of(const Recursive& filter, std::vector<int> holders) {
  const auto is_idle = [&](int axis) {
    return std::all_of(filter.terms.begin(), filter.terms.end(),
                       [&](const Term& term) { return term.at(axis) == Response{}; });
  };
  std::vector<Route> routes;
  for (const int axis : {2, 1}) {
    if (!is_idle(axis)) add_routes_across(routes, filter.terms, axis, holders);
  }
  if (routes.empty() || !is_idle(0) || filter.terms.size() > 1 || filter.combination.kind != Combination::each) {
    routes.push_back({0, holders});
    for (const Term& term : filter.terms) routes.back().responses.push_back(term[0]);
  }
  routes.back().targets = {the_output};
  return routes;
}

class Schedule {
 public:
  /// `holders` has the input that each term begins with.
  Schedule(Recursive filter, const std::vector<int>& holders)
      : filter_(std::move(filter)),
        routes_(routes_of(filter_, holders)),
        slab_axis_(filter_.input.grid.axes() == 3 ? 2 : 1) {
    for (const Route& route : routes_) buffers_ = std::max(buffers_, route.targets.back() + 1);
  }

  /// The first axis to be filtered, if more is to follow.
  std::optional<int> leading_axis() const {
    return routes_.front().axis != routes_.back().axis ? std::optional(routes_.front().axis) : std::nullopt;
  }

  Region needs(Region region) const {
    for (const Route& route : routes_) region = region.with(route.axis, 0, filter_.input.grid.size(route.axis));
    return region;
  }

  // The device decides how many states are saved, and so how thick the slabs are.
  std::uint64_t scratch(const Region& out) const {
    return std::min(bytes_for(out, out, {}), std::max(allowance(out), bytes_for(slab_of(out, 0, 1), out, {})));
  }

  void enqueue(const RecursiveVariant& variant, Step& step) const {
    const Piece& out = step.outputs()[0];
    const Region& region = out.region();
    const std::int64_t depth = region.size.at(slab_axis_);
    std::int64_t thickness = depth;
    for (int slabs = 2;
         thickness > 1 && bytes_for(slab_of(region, 0, thickness), region, variant) > allowance(region);) {
      thickness = divide_up(depth, slabs++);
    }
    const Region thickest = slab_of(region, 0, thickness);
    std::vector<Buffer> buffers;
    if (output_serves(thickest, region)) buffers.push_back(out.buffer());
    while (std::ssize(buffers) < buffers_) buffers.push_back(step.scratch(buffer_bytes(thickest)));

    const auto share = 1 / static_cast<double>(divide_up(depth, thickness) * std::ssize(routes_));
    double done = 0;
    for (std::int64_t first = 0; first < depth; first += thickness) {
      const Region slab = slab_of(region, first, std::min(thickness, depth - first));
      for (const Route& route : routes_) {
        launch_pass(filter_, variant, pass_of(route, slab, buffers, step), step, done, done + share);
        done += share;
      }
    }
  }

 private:
  Region slab_of(const Region& out, std::int64_t first, std::int64_t thickness) const {
    return out.with(slab_axis_, out.start.at(slab_axis_) + first, thickness);
  }

  // The buffers hold whole lines for the passes within the slab.
  Region held_for(const Region& slab) const {
    return needs(slab).with(slab_axis_, slab.start.at(slab_axis_), slab.size.at(slab_axis_));
  }

  std::uint64_t buffer_bytes(const Region& slab) const { return held_for(slab).count() * size_of(filter_.real_type()); }
  std::uint64_t allowance(const Region& out) const { return 2 * buffer_bytes(out); }

  // Whether the output can be the first term's buffer.
  bool output_serves(const Region& slab, const Region& out) const {
    return buffers_ > 0 && held_for(slab) == out && filter_.output_type == filter_.real_type() &&
           filter_.combination.components == 1;
  }

  std::uint64_t bytes_for(const Region& slab, const Region& out, const std::optional<RecursiveVariant>& variant) const {
    std::uint64_t states = 0;
    for (const Route& route : routes_)
      states = std::max(states, pass_scratch(filter_, variant, route.axis, held_for(slab)));
    return (buffers_ - (output_serves(slab, out) ? 1 : 0)) * buffer_bytes(slab) + states;
  }

  RecursivePass pass_of(const Route& route, const Region& slab, const std::vector<Buffer>& buffers,
                        const Step& step) const {
    const auto piece = [&](int term) {
      if (term < 0) return term == the_output ? step.outputs()[0] : step.inputs()[the_input(0) - term];
      return Piece(buffers[term], {filter_.input.grid, filter_.real_type()}, held_for(slab));
    };
    RecursivePass pass{.axis = route.axis, .responses = route.responses};
    for (const int term : route.sources) pass.sources.push_back(piece(term));
    for (const int term : route.targets) pass.targets.push_back(piece(term));
    pass.made = route.targets[0] == the_output ? slab : held_for(slab);
    return pass;
  }

  Recursive filter_;
  std::vector<Route> routes_;
  int slab_axis_;
  int buffers_{};
};

Plan scheduled(const std::string& name, const Recursive& filter, const std::vector<int>& holders);

// Filters along one axis into images of their own, which the other axes then take as their inputs. The original image
// stays the last of these if the combination reads it.
Graph after_axis(int axis, const std::string& name, Recursive filter, std::vector<int> holders,
                 const std::vector<AnyImage>& inputs, const Call& call) {
  std::vector<std::pair<int, Response>> made;
  std::vector<Graph> images;
  for (std::size_t term = 0; term < holders.size(); ++term) {
    Term alone{};
    std::swap(alone.at(axis), filter.terms[term].at(axis));
    const std::pair wanted(holders[term], alone.at(axis));
    const auto index = std::find(made.begin(), made.end(), wanted) - made.begin();
    if (index == std::ssize(made)) {
      const AnyImage& source = inputs[the_input(0) - holders[term]];
      const Plan plan = recursive_plan(name, {source.info(), filter.real_type(), {alone}});
      images.emplace_back(execute(plan, source.context(), {source}, call));
      made.push_back(wanted);
    }
    holders[term] = the_input(static_cast<int>(index));
  }
  if (filter.combination.kind == Combination::unsharp) images.emplace_back(inputs.back());
  return {scheduled(name, filter, holders), images};
}

Plan scheduled(const std::string& name, const Recursive& filter, const std::vector<int>& holders) {
  const auto schedule = std::make_shared<const Schedule>(filter, holders);
  Plan plan{.name = name,
            .outputs = {{filter.input.grid, filter.output_type, filter.combination.components}},
            .needs = [schedule](int, const Region& out) { return schedule->needs(out); },
            .scratch = [schedule](const Region& out) { return schedule->scratch(out); },
            .enqueue = [schedule](Step& step) { schedule->enqueue(recursive_variant(step), step); }};
  if (const auto axis = schedule->leading_axis())
    plan.passes = std::bind_front(after_axis, *axis, name, filter, holders);
  return plan;
}

}  // namespace

Plan recursive_plan(const std::string& name, const Recursive& filter) {
  const Grid& grid = filter.input.grid;
  require_scalar(name, filter.input);
  if (std::max({grid.size(0), grid.size(1), grid.size(2)}) > 1 << 30) {
    throw InvalidArgument(fmt::format("{}: the image is {}; no side may exceed 2^30", name, describe_size(grid)));
  }
  return scheduled(name, filter, std::vector(filter.terms.size(), the_input(0)));
}

}  // namespace clvox::detail
