#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "clvox/registration/register.hpp"
#include "options/option.hpp"

namespace clvox::detail {

/// In the order of Stage.
inline constexpr std::array<std::string_view, 5> stage_names{"translation", "rigid", "similarity", "affine",
                                                             "deformable"};

/// All but the stages, which each interface takes by their names.
std::vector<Option> register_options(RegisterOptions& options);

/// The parts of register_series(), for a caller that reads one volume at a time.
void require_reference_among(std::int64_t volumes, int reference);
Registration register_volume(const AnyImage& reference, const AnyImage& volume, std::int64_t number,
                             const RegisterSeriesOptions& options, const Call& call);

}  // namespace clvox::detail
