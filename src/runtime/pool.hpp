#pragma once

// Blocks of memory of one kind, kept for reuse within a budget.

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/timeline.hpp"

namespace clvox::detail {

struct Block {
  cl_mem memory{};
  void* host{};
  std::shared_ptr<const void> owner{};  ///< Letting go of it frees the memory.
  std::uint64_t bytes{};
  std::uint64_t slack{};  ///< What the present owner did not ask for.
  bool reusable{true};
  Hazards hazards{};  ///< They outlast the owner, so the next one's commands wait and the host does not.
};

class Pool;

/// Returns a block to its pool, if it has one.
struct GiveBack {
  Pool* pool{};
  void operator()(Block* block) const;
};

using BlockPtr = std::unique_ptr<Block, GiveBack>;

class Pool {
 public:
  /// Gets new memory. The block has no owner if there is no room.
  using Source = std::function<Block(std::uint64_t bytes)>;

  struct Stats {
    std::uint64_t budget{};
    std::uint64_t in_use{};
    std::uint64_t peak_in_use{};
    std::uint64_t cached{};
    std::uint64_t allocations{};
    std::uint64_t reuses{};
  };

  /// `place` names the memory in errors.
  Pool(Timeline& timeline, std::string place, std::uint64_t budget, Source source);

  /// @throws OutOfMemory if there is no room even with the cache empty.
  BlockPtr take(std::uint64_t bytes);
  /// New memory from another source, such as an image object. It counts against the budget, and is never reused.
  BlockPtr take_new(std::uint64_t bytes, const Source& source);

  void set_budget(std::uint64_t bytes);
  void trim();
  Stats stats();
  void reset_stats();

 private:
  friend GiveBack;
  using Blocks = std::list<std::unique_ptr<Block>>;

  BlockPtr reuse(std::uint64_t bytes);
  BlockPtr allocate(std::uint64_t bytes, const Source& source);
  Blocks evict(std::uint64_t keep);
  void dispose(Blocks blocks);
  std::uint64_t room() const { return stats_.budget - std::min(stats_.budget, stats_.in_use); }

  Timeline& timeline_;
  const std::string place_;
  const Source source_;
  std::mutex mutex_;
  Blocks cache_;  ///< Oldest first.
  Stats stats_;
  std::uint64_t most_used_{};  ///< Like the peak, but never reset.
  std::uint64_t slack_{};
};

}  // namespace clvox::detail
