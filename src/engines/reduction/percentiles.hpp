#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clvox/image/call.hpp"

namespace clvox::detail {

/// Exact percentiles of all components, between which it interpolates as NumPy does. NaN is left out, and so are the
/// pixels where the mask is 0. If nothing is left, they are NaN.
std::vector<double> percentiles_of(const std::string& caller, const AnyImage& image,
                                   const std::vector<double>& percents, const std::optional<AnyImage>& mask,
                                   const Call& call);

/// How many pixels of an 8-bit image have each of its type's values, from the least up, where the mask is not 0.
std::vector<std::int64_t> count_bytes(const std::string& caller, const AnyImage& image,
                                      const std::optional<AnyImage>& mask, const Call& call);

/// Throws InvalidArgument unless there is no mask, or it and the image have one component and one grid.
void require_mask_for(const std::string& caller, const ImageInfo& image, const std::optional<AnyImage>& mask);

}  // namespace clvox::detail
