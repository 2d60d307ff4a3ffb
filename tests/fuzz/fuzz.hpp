#pragma once

// A target gives any bytes to one parser, which may return or throw a clvox::Error of one line, and nothing else.
// It runs in an empty folder of its own.

#include <string>
#include <string_view>
#include <vector>

#include "clvox/runtime/context.hpp"

namespace clvox::fuzz {

using Texts = std::vector<std::string>;

struct Target {
  std::string_view name;
  void (*run)(const std::string& input);
  Texts seeds;  ///< It must accept each.
};

/// These write files, to get seeds from clvox's own writers.
std::vector<Target> image_targets();
std::vector<Target> geometry_targets();
std::vector<Target> runtime_targets();
std::vector<Target> scan_targets();
std::vector<Target> zarr_targets();

/// The one that this process runs.
Target& chosen_target();

/// Ends the program, as a finding, unless it holds.
void expect(bool holds, std::string_view what);

/// Writes a file, and returns its name.
std::string put(const std::string& name, std::string_view bytes);

/// For input that can name files: with no slashes, it cannot name any outside the folder.
std::string confined(std::string input);

/// Cut at form feeds, or another letter, into exactly that many.
Texts parts_of(std::string_view input, std::size_t count, char separator = '\f');

/// For the parsers that make images.
const Context& context();

}  // namespace clvox::fuzz
