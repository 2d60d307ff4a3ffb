#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clvox::cli {

/// "did you mean NAME?" with the names that `word` is a slip or the beginning of. Unset if there are none.
std::optional<std::string> suggestion_for(std::string_view word, const std::vector<std::string>& names);

}  // namespace clvox::cli
