#pragma once

#include "clvox/filters/label_statistics.hpp"
#include "engines/labels/label_slots.hpp"
#include "filters/measure/label_records.h"

namespace clvox::detail {

/// The records of the labels in a step's first input, on the device and by rising label. The second input, if there is
/// one, is the intensity.
class LabelRecords {
 public:
  explicit LabelRecords(LabelLauncher& launcher);

  /// The most that they can take.
  static std::uint64_t scratch(PixelType type, const Region& region);

  cl_uint rows() const { return slots_.count(); }
  bool has_values() const { return slots_.launcher().step().inputs().size() == 2; }
  /// A slot's value is its label's row.
  const LabelSlots& slots() const { return slots_; }
  /// A PlaceRecord for each row, and with an intensity a ValueRecord.
  const Buffer& places() const { return places_; }
  const Buffer& values() const { return values_; }
  NumberKind label_kind() const;
  NumberKind value_kind() const;
  /// The macros of label_values.cl.
  Defines defines() const;

  /// As add_rows() takes them. @throws As whole_label() does.
  std::vector<LabelRow> read_rows(bool skips_nan) const;
  void require_whole_labels() const;

 private:
  LabelSlots slots_;
  Buffer places_;
  Buffer values_;
};

}  // namespace clvox::detail
