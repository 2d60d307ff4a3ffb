#pragma once

// A table on the device with a slot for each label of an image. Where the labels are small numbers with few gaps, each
// is the number of its slot. Otherwise they are hashed, so they may be sparse and large.

#include <array>

#include "engines/labels/label_launcher.hpp"
#include "engines/labels/structs.h"

namespace clvox::detail {

/// Stands for a label of any type, and is ordered as the labels are. That of an unsigned label is the label itself.
using LabelCode = std::uint64_t;

/// The code of the label that the kernels' key_of() turns into `key`.
LabelCode code_of(std::uint64_t key, PixelType type);

/// The label that a code stands for.
PixelValue label_of(LabelCode code, PixelType type);

struct CountedLabel {
  LabelCode label;
  cl_uint pixels;
  cl_uint slot;
};

class LabelSlots {
 public:
  /// Which pixels of each label are counted. With the last choice, an axis of one pixel has a border too.
  enum class Count { all_pixels, border_pixels, border_and_thin_pixels };

  /// Finds the labels of the launcher's input, and waits for them.
  /// @throws InvalidArgument, naming `caller`, if there are more than 2^30.
  LabelSlots(std::string_view caller, LabelLauncher& launcher, Count count);

  /// The most that the table can take, which it does only if nearly every pixel has a label of its own.
  static std::uint64_t scratch(PixelType type, const Region& region);
  static std::uint64_t most_labels(PixelType type, const Region& region);
  static std::uint64_t most_slots(PixelType type, const Region& region);
  /// The size of the table that is tried first.
  static constexpr cl_uint first_slots = 1 << 15;

  cl_uint size() const { return bricks_.last_slot + 1; }
  bool is_dense() const { return bricks_.dense != 0; }
  /// If all pixels count: the number of labels, and whether they are those from 1 up, each in the slot of its number.
  cl_uint count() const { return census_.labels; }
  bool has_no_gaps() const { return is_dense() && census_.greatest == census_.labels; }

  /// The labels that were found: in rising order if the table is dense. The first call reads them from the device.
  std::vector<CountedLabel>& labels();

  /// Gives each label a value, from its place in labels().
  void assign(const std::function<cl_uint(std::size_t)>& value);

  /// draw_values() fills the output with the labels' values, and draw_labels() with the labels whose value is not 0.
  void draw_values() const { draw(false); }
  void draw_labels() const { draw(true); }

  /// Launches a kernel of a file that includes label_bricks.cl. It takes the bricks and the labels before the rest.
  template <class... Rest>
  void over_bricks(const std::string& file, std::string_view name, const Defines& defines,
                   const std::vector<Buffer>& filled, const Rest&... rest) const {
    launcher_.launch(kernel(file, name, defines), brick_count(), filled, bricks_, reads(launcher_.input()), rest...);
  }
  const Buffer& buffer() const { return slots_; }
  LabelLauncher& launcher() const { return launcher_; }
  /// A kernel of a file that includes label_bricks.cl.
  Kernel kernel(const std::string& file, std::string_view name, Defines defines) const;

 private:
  void find_labels(std::string_view caller, Count count);
  Census count_into(std::uint64_t slots, bool dense, Count count);
  std::int64_t brick_count() const;
  void list_labels();
  void draw(bool keeps_labels) const;

  LabelLauncher& launcher_;
  Bricks bricks_;
  Buffer slots_;
  Census census_{};
  std::vector<CountedLabel> labels_;
  bool listed_{};
};

}  // namespace clvox::detail
