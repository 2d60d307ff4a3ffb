#pragma once

// One run of a job: from ITK's images to pieces on the device, and back.

#include <map>

#include "itk/job_state.hpp"
#include "itk/ledger.hpp"

namespace clvox_itk::detail {

/// The pieces as images of their own.
clvox::AnyImage image_of(const Piece& piece);
Images images_of(const std::vector<Piece>& pieces);

/// Run on pieces, it copies a part of one.
Plan identity_plan(const clvox::ImageInfo& image);

/// Does the job's work on pieces that hold at least what `out` needs. It touches none of ITK's images.
void compute(Job::State& job, std::vector<Piece> inputs, const std::vector<Piece>& outputs, const Region& out,
             const clvox::Call& call);

class Execution {
 public:
  /// `out` is what is computed of the first output. `row` receives the transfers.
  Execution(Job::State& job, const Region& out, ReportRow& row);

  /// Whether the device has room for `growth` times the images and the scratch. If not, the images stay on the host and
  /// the operation splits them.
  bool fits(double growth = 1) const;

  /// `stay` says of each output whether it may remain on the device. Containers get room for `growth` times as much.
  void run(const std::vector<bool>& stay, double growth, const char* maker, const clvox::Call& call);
  /// Whether the run has begun to write any image that lies in ITK's memory.
  bool wrote_host_memory() const;

 private:
  template <class Pointer>
  clvox::Buffer wrapped(Pointer pixels, std::uint64_t bytes);
  Piece host_slab(const Operand& input, const Region& needed);
  Piece input_piece(const Operand& input, const Region& needed);

  Job::State& job_;
  const clvox::Context context_;
  const Region out_;
  ReportRow& row_;
  const bool fits_;
  /// Memory that is both input and output, or twice an input, must be one buffer.
  std::map<std::pair<const void*, std::uint64_t>, clvox::Buffer> wrapped_;
};

}  // namespace clvox_itk::detail
