#include "measure.hpp"

#include <iostream>
#include <nlohmann/json.hpp>

namespace clvox::bench {

void report(const std::string& row, const std::string& who, double ms) {
  std::cout << nlohmann::json{{"row", row}, {"who", who}, {"ms", ms}} << std::endl;
}

void report_scratch(const std::string& row, std::uint64_t bytes) {
  std::cout << nlohmann::json{{"row", row}, {"scratch", bytes}} << std::endl;
}

}  // namespace clvox::bench
