#pragma once

// Filters that are one expression.

#include "clvox/expr/functions.hpp"
#include "filters/operations.hpp"

namespace clvox::detail {

using Formula = std::function<Expr(const std::vector<Expr>& inputs)>;

/// The formula's result is cast to `type`. It must use every input.
/// @throws InvalidArgument if the inputs differ in grid or components.
Plan pointwise_plan(const std::string& name, const std::vector<ImageInfo>& inputs, PixelType type, Formula formula);

/// A user's number as a pixel of `type`. @throws InvalidArgument, naming `what`, if it is no such value.
Expr pixel_value(std::string_view what, double value, PixelType type);

/// Throws InvalidArgument with both values unless lower <= upper.
void require_ordered(std::string_view caller, std::string_view lower_name, double lower, std::string_view upper_name,
                     double upper);

/// The row of a filter that has one input and no measuring pass. `fields` is given the options.
template <class Options, class Fields>
Settings settings_for(Plan (*plan)(const Options&, const ImageInfo&, std::optional<PixelType>), Fields fields) {
  const auto options = std::make_shared<Options>();
  return {fields(*options), [options, plan](const ImageInfo& input, std::optional<PixelType> type) {
            return plan(*options, input, type);
          }};
}

/// The pixel type that `call` asks for, if any.
inline std::optional<PixelType> asked_type(const Call& call) {
  return call.out && !call.type ? call.out->type() : call.type;
}

}  // namespace clvox::detail
