#include <limits>

#include "cli/program.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();
const Words compare{"compare", "a.mha", "b.mha"};

AnyImage four(const std::vector<double>& values, PixelType type = PixelType::float64, const GridOptions& grid = {}) {
  return image_of(test_context(), {Grid({2, 2}, grid), type}, values);
}

}  // namespace

TEST_CASE("compare measures over B's range, whatever the types") {
  const Workspace work;
  work.put("a.mha", four({10, 18, 30, 110}, PixelType::uint8));
  work.put("b.mha", four({10, 20, 30, 110}, PixelType::float32));
  const Outcome outcome = work.succeeds(compare);
  CHECK(outcome.out ==
        "largest difference: 2.000e-02 of the range (2)\nRMS difference:     1.000e-02 of the range (1)\n");
  CHECK(outcome.err.empty());
  work.succeeds(compare + Words{"--tolerance", "0.02"});
  work.fails(1, "by 2.000e-02 of its range, above the tolerance of 0.019", compare + Words{"--tolerance", "0.019"});
  work.fails(1, "tolerance is nan", compare + Words{"--tolerance", "nan"});
}

TEST_CASE("compare works in double, and on a constant reference") {
  const Workspace work;
  work.put("a.mha", four({4, 4, 4, 4 + 4e-12}));
  work.put("b.mha", four({4, 4, 4, 4}));
  work.fails(1, "by 1.000e-12", compare + Words{"--tolerance", "0"});
}

TEST_CASE("NaN or infinity must be in both images or in neither") {
  const Workspace work;
  work.put("a.mha", four({1, not_a_number, infinity, 4}));
  work.succeeds({"compare", "a.mha", "a.mha", "--tolerance", "0"});
  for (const auto& other : {four({1, 2, infinity, 4}), four({1, not_a_number, -infinity, 4})}) {
    work.put("b.mha", other);
    work.fails(1, "in 1 of 4 values", compare);
    work.fails(1, "in 1 of 4 values", {"compare", "b.mha", "a.mha", "--tolerance", "inf"});
  }
}

TEST_CASE("different grids are refused with both values, and rounding is not") {
  const Workspace work;
  const auto at = [](double origin) {
    return four({1, 2, 3, 4}, PixelType::int16, {.spacing = 4.0, .origin = {origin, 0.0}});
  };
  work.put("a.mha", at(-341.66461));
  work.put("b.mha", at(-341.66462));
  work.succeeds(compare);
  work.put("b.mha", at(-339.5));
  work.fails(1, "origin of a.mha is (-341.66461, 0) but that of b.mha is (-339.5, 0)", compare);
  work.put("b.mha", noise(test_context(), {work.image("a.mha").grid(), PixelType::int16, 2}, 1));
  work.fails(1, "components of a.mha is 1 but that of b.mha is 2", compare);
}
