#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace clvox::detail {

/// One thread that runs errands in turn. After one has thrown, the rest are dropped.
class ErrandThread {
 public:
  ErrandThread();
  ErrandThread(const ErrandThread&) = delete;
  ErrandThread& operator=(const ErrandThread&) = delete;
  /// Runs those that are left.
  ~ErrandThread();

  void add(std::function<void()> errand);
  /// Returns when no more than that many are left, and the others have been destroyed. Throws what one has thrown.
  void await(std::size_t left);

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> errands_;  ///< The first may be running.
  std::exception_ptr failure_;
  bool ending_{};
  std::thread thread_;
};

}  // namespace clvox::detail
