#pragma once

// Every filter described as data, for the command line and for tests that cover them all.

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "plan/plan.hpp"

namespace clvox::detail {

/// One member of a filter's options.
struct Field {
  std::string_view name;  ///< As in C++, such as "max_error".
  std::variant<bool*, double*, std::optional<int>*, PerAxis<double>*> value;
  std::string_view help;
  bool required{};  ///< On the command line.
};

/// A filter's options at their defaults. The fields point into the options that `plan` holds and uses.
struct Settings {
  std::vector<Field> fields;
  /// `type` is the result's pixel type, if the caller chooses it.
  std::function<Plan(const ImageInfo& input, std::optional<PixelType> type)> plan;
};

struct Operation {
  std::string_view name;
  std::string_view itk_name;
  std::string_view summary;
  Settings (*settings)();
};

std::span<const Operation> operations();

// Each is defined beside its filter.
Operation gaussian_operation();

}  // namespace clvox::detail
