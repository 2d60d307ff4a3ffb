#include "tomo/solvers/vector_algebra.hpp"

#include <atomic>

#include "clvox/expr/evaluate.hpp"
#include "clvox/filters/statistics.hpp"
#include "runtime/internal.hpp"

namespace clvox::detail {
namespace {

constexpr bool built_with_clblast = CLVOX_HAVE_CLBLAST != 0;

// CLBlast counts lengths and offsets in int, and its loops step past the end.
constexpr std::uint64_t most_clblast_bytes = sizeof(float) * ((std::uint64_t{1} << 31) - (1 << 24));

struct WithoutClblast {
  std::atomic<bool> requested;
};

}  // namespace

bool fits_device(const Context& context, std::uint64_t total, std::uint64_t largest) {
  return total <= context.buffers().stats().budget && largest <= context.device().largest_buffer;
}

void forgo_clblast(const Context& context) { Internal::state(context)->attachment<WithoutClblast>().requested = true; }

VectorAlgebra::VectorAlgebra(const Context& context, std::uint64_t total, std::uint64_t largest)
    : by_clblast_(!Internal::state(context)->attachment<WithoutClblast>().requested && largest <= most_clblast_bytes &&
                  context.device().largest_group >= 64 && fits_device(context, total, largest)) {}

// Not CLBlast's Dot: it allocates for itself, and version 1.5 aborts the process if that fails.
double dot_product(const AnyImage& a, const AnyImage& b, const Call& call) {
  return statistics(evaluate(a * b, call), {.skip_nan = false}, call).sum;
}

void VectorAlgebra::add(const AnyImage& y, double factor, const AnyImage& x, const Call& call) const {
  if constexpr (built_with_clblast) {
    if (by_clblast_ && clblast_is_installed()) return clblast_add(y, static_cast<float>(factor), x, call);
  }
  assign(y, y + factor * x, call);
}

}  // namespace clvox::detail
