#include "clvox/version.hpp"

namespace clvox {

std::string_view version() { return CLVOX_VERSION; }

}  // namespace clvox
