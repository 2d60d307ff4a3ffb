#include "filters/smoothing/median_network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

namespace clvox::detail {
namespace {

/// Values in ascending order, by their numbers.
using Sorted = std::vector<int>;

class Network {
 public:
  Network(const Index& radius, int axis) : radius_(radius), axis_(axis) {}

  const Sorted& layers(int first, int count) {
    const auto [known, fresh] = layers_.try_emplace({first, count});
    if (fresh && count == 1) known->second = sort(load_layer(first));
    if (fresh && count > 1) {
      // An even cut lets the next two pixels use the same pairs of layers.
      const int cut = count == 2 ? 1 : (count + 2) / 4 * 2;
      const Sorted& lower = layers(first, cut);
      known->second = merge(lower, layers(first + cut, count - cut));
    }
    return known->second;
  }

  /// Batcher's odd-even merge, which holds for any two lengths.
  Sorted merge(const Sorted& a, const Sorted& b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    if (a.size() == 1 && b.size() == 1) return {add(Kind::low, a[0], b[0]), add(Kind::high, a[0], b[0])};
    const Sorted even = merge(every_other(a, 0), every_other(b, 0));
    const Sorted odd = merge(every_other(a, 1), every_other(b, 1));
    Sorted all{even[0]};
    for (std::size_t i = 0; all.size() < a.size() + b.size(); ++i) {
      if (i < odd.size() && i + 1 < even.size()) {
        all.insert(all.end(), {add(Kind::low, odd[i], even[i + 1]), add(Kind::high, odd[i], even[i + 1])});
      } else {
        all.push_back(i < odd.size() ? odd[i] : even[i + 1]);
      }
    }
    return all;
  }

  /// The middle of both together: the least of the greatest among any that many, taken from the front of each.
  int median_of(const Sorted& many, const Sorted& few) {
    const std::size_t rank = (many.size() + few.size()) / 2;
    int median = many.empty() ? few[rank] : many[rank];
    for (std::size_t i = 0; i < few.size() && !many.empty(); ++i) {
      median = add(Kind::low, median, i == rank ? few[i] : add(Kind::high, few[i], many[rank - 1 - i]));
    }
    return median;
  }

  void put(int pixel, int value) { add(Kind::put, value, value, {pixel}); }

  Sorted take(int first, int count) {
    Sorted values;
    for (int i = first; i < first + count; ++i) values.push_back(add(Kind::take, 0, 0, {i}));
    return values;
  }

  void keep(int first, const Sorted& values) {
    for (const int value : values) add(Kind::keep, value, value, {first++});
  }

  /// Only the steps that a median depends on.
  std::string code() const {
    std::vector<bool> used(nodes_.size());
    for (std::size_t n = nodes_.size(); n-- > 0;) {
      const Node& node = nodes_[n];
      if (node.kind == Kind::put || node.kind == Kind::keep) used[n] = true;
      if (used[n] && node.kind != Kind::get && node.kind != Kind::take) used[node.a] = used[node.b] = true;
    }
    std::string text;
    int exchanges = 0;
    for (std::size_t n = 0; n < nodes_.size(); ++n) {
      if (!used[n]) continue;
      const auto& [kind, a, b, at] = nodes_[n];
      if (kind == Kind::get) {
        text += fmt::format("GET({},{},{},{})", n, at[0], at[1], at[2]);
      } else if (kind == Kind::take) {
        text += fmt::format("TAKE({},{})", n, at[0]);
      } else if (kind == Kind::put || kind == Kind::keep) {
        text += fmt::format("{}({},{})", kind == Kind::put ? "PUT" : "KEEP", at[0], a);
      } else if (const Node& before = nodes_[n - 1];
                 kind == Kind::high && used[n - 1] && before.kind == Kind::low && before.a == a && before.b == b) {
        text += fmt::format("REST({},{},{},{},{})", n, a, b, n - 1, exchanges++);
      } else {
        text += fmt::format("{}({},{},{})", kind == Kind::low ? "LOW" : "HIGH", n, a, b);
      }
    }
    return text;
  }

 private:
  enum class Kind { get, take, low, high, put, keep };
  struct Node {
    Kind kind;
    int a, b;
    Index at;
  };

  int add(Kind kind, int a, int b, const Index& at = {}) {
    nodes_.push_back({kind, a, b, at});
    return static_cast<int>(nodes_.size()) - 1;
  }

  std::vector<int> load_layer(int place) {
    Index reach = radius_;
    reach.at(axis_) = 0;
    std::vector<int> values;
    for (std::int64_t z = -reach[2]; z <= reach[2]; ++z) {
      for (std::int64_t y = -reach[1]; y <= reach[1]; ++y) {
        for (std::int64_t x = -reach[0]; x <= reach[0]; ++x) {
          Index at{x, y, z};
          at.at(axis_) = place;
          values.push_back(add(Kind::get, 0, 0, at));
        }
      }
    }
    return values;
  }

  Sorted sort(const std::vector<int>& values) {
    if (values.size() == 1) return values;
    const auto middle = values.begin() + std::ssize(values) / 2;
    const Sorted lower = sort({values.begin(), middle});
    return merge(lower, sort({middle, values.end()}));
  }

  static Sorted every_other(const Sorted& values, std::size_t first) {
    Sorted some;
    for (std::size_t i = first; i < values.size(); i += 2) some.push_back(values[i]);
    return some;
  }

  Index radius_;
  int axis_;
  std::vector<Node> nodes_;
  std::map<std::pair<int, int>, Sorted> layers_;
};

Defines write_network(const Index& radius, int axis, int count) {
  Network network(radius, axis);
  const auto r = static_cast<int>(radius.at(axis));
  for (int pixel = 0; pixel < count; ++pixel) {
    const bool second = pixel % 2 == 1;
    const Sorted& own = network.layers(second ? pixel + r : pixel - r, 1);
    network.put(pixel, network.median_of(network.layers(pixel - r + (second ? 0 : 1), 2 * r), own));
  }
  return {{"NETWORK", network.code()}};
}

Defines write_column_steps(const Index& radius) {
  const auto n = static_cast<int>((2 * radius[0] + 1) * (2 * radius[1] + 1));
  const auto step = [&](const std::function<void(Network&)>& write) {
    Network network(radius, 2);
    write(network);
    return network.code();
  };
  // Where each list begins. Of four layers, only the n + 1 values in the middle can be the median of five.
  const int layer = 0;
  const int older_layer = n;
  const int pair = 2 * n;
  const int older_pair = 4 * n;
  const int middle = 6 * n;
  const auto merged = [](Network& network, int first, int second, int count) {
    const Sorted lower = network.take(first, count);
    return network.merge(lower, network.take(second, count));
  };
  return {{"LAYER", n},
          {"SORT_LAYER", step([&](Network& network) { network.keep(layer, network.layers(0, 1)); })},
          {"MERGE_LAYERS", step([&](Network& network) { network.keep(pair, merged(network, older_layer, layer, n)); })},
          {"MERGE_PAIRS", step([&](Network& network) {
             const Sorted four = merged(network, older_pair, pair, 2 * n);
             const auto first = four.begin() + (3 * n - 1) / 2;
             network.keep(middle, {first, first + n + 1});
           })},
          {"SELECT", step([&](Network& network) {
             const Sorted many = network.take(middle, n + 1);
             network.put(0, network.median_of(many, network.take(layer, n)));
           })}};
}

// Writing a network takes longer than a small image's median. There are few of them, and they are never destroyed, so
// that a static's destructor may run a filter.
const Defines& written_once(const Index& radius, int axis, int count, const std::function<Defines()>& write) {
  struct Written {
    std::mutex mutex;
    std::map<std::tuple<Index, int, int>, Defines> networks;
  };
  static auto* const written = new Written;
  const std::scoped_lock lock(written->mutex);
  Defines& code = written->networks[{radius, axis, count}];
  if (code.empty()) code = write();
  return code;
}

}  // namespace

Define median_network(const Index& radius, int axis, int count) {
  return written_once(radius, axis, count, [&] { return write_network(radius, axis, count); }).front();
}

Defines median_column_steps(const Index& radius) {
  return written_once(radius, 2, 0, [&] { return write_column_steps(radius); });
}

}  // namespace clvox::detail
