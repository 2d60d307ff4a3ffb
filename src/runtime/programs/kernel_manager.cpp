#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "clvox/error.hpp"
#include "runtime/internal.hpp"
#include "runtime/pixel_types.hpp"
#include "runtime/programs/first_use.hpp"
#include "runtime/programs/library_kernels.hpp"
#include "runtime/programs/sources.hpp"

namespace clvox {

using namespace detail;

namespace {

// A real as OpenCL C source. It is hexadecimal, so that the compiler reads back exactly this value.
std::string literal(double value, std::string_view suffix) {
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value < 0 ? "(-INFINITY)" : "INFINITY";
  // fmt writes hexadecimal floats with the locale's decimal mark.
  std::array<char, 32> digits{};
  char* end = std::to_chars(digits.data(), digits.data() + digits.size(), std::abs(value), std::chars_format::hex).ptr;
  return fmt::format("({}0x{}{})", std::signbit(value) ? "-" : "", std::string(digits.data(), end), suffix);
}

bool is_identifier(std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_part = [&](char c) {
    return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c);
  };
  return !name.empty() && !is_digit(name.front()) && std::all_of(name.begin(), name.end(), is_part);
}

bool runs_on(std::string_view code) {
  return code.find_first_of(std::string_view("\n\r\0", 3)) != std::string_view::npos ||
         code.find("/*") != std::string_view::npos || trim(code).ends_with('\\') || trim(code).ends_with("?\?/");
}

std::string define_lines(const Defines& defines) {
  std::string lines;
  for (const Define& define : defines) lines += define.line();
  return lines;
}

}  // namespace

Define::Define(std::string_view name, float value) : Define(name, literal(value, "f")) {}

Define::Define(std::string_view name, double value) : Define(name, literal(value, "")) {}

Define::Define(std::string_view name, PixelType type) : Define(name, opencl_name(type)) {}

Define::Define(std::string_view name, std::string_view code) {
  if (!is_identifier(name)) throw InvalidArgument(fmt::format("define: \"{}\" is not an identifier", name));
  if (runs_on(code))
    throw InvalidArgument(fmt::format("define: the value of {} must be one line with no comment", name));
  line_.reserve(name.size() + code.size() + 10);
  line_.append("#define ").append(name).append(" ").append(code).append("\n");
}

KernelManager::KernelManager(const Context& context, std::string_view source, const BuildOptions& options)
    : context_(Internal::state(context)),
      state_(context_->programs.source(define_lines(options.defines) + user_source(source), options.flags)) {}

KernelManager KernelManager::from_file(const Context& context, const std::filesystem::path& path,
                                       const BuildOptions& options) {
  const ContextPtr& state = Internal::state(context);
  return Internal::make<KernelManager>(
      state, state->programs.source(define_lines(options.defines) + user_source_file(path), options.flags));
}

Kernel KernelManager::kernel(std::string_view name, const Defines& defines) const {
  return Internal::make<Kernel>(context_, context_->programs.kernel(*state_, name, define_lines(defines)));
}

Kernel detail::generated_kernel(const Context& context, const std::string& source, std::string_view name,
                                const Defines& defines) {
  const ContextPtr& state = Internal::state(context);
  const std::string lines = define_lines(defines);
  check_first_use(context, {source, name, lines});
  return Internal::make<Kernel>(state, state->programs.kernel(*state->programs.own_source(source), name, lines));
}

Kernel detail::library_kernel(const Context& context, std::string_view file, std::string_view name,
                              const Defines& defines) {
  return generated_kernel(context, std::string("#include \"").append(file).append("\""), name, defines);
}

}  // namespace clvox
