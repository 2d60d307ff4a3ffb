#include "runtime/errand_thread.hpp"

#include <utility>

namespace clvox::detail {

ErrandThread::ErrandThread() : thread_([this] { work(); }) {}

ErrandThread::~ErrandThread() {
  std::unique_lock lock(mutex_);
  ending_ = true;
  changed_.notify_all();
  lock.unlock();
  thread_.join();
}

void ErrandThread::add(std::function<void()> errand) {
  const std::scoped_lock lock(mutex_);
  errands_.push_back(std::move(errand));
  changed_.notify_all();
}

void ErrandThread::await(std::size_t left) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return errands_.size() <= left; });
  if (failure_) std::rethrow_exception(failure_);
}

void ErrandThread::work() {
  for (std::unique_lock lock(mutex_);; changed_.notify_all()) {
    changed_.wait(lock, [&] { return ending_ || !errands_.empty(); });
    if (errands_.empty()) return;
    std::function<void()> errand = std::exchange(errands_.front(), {});
    std::exception_ptr failure = failure_;
    lock.unlock();
    try {
      if (!failure) errand();
    } catch (...) {
      failure = std::current_exception();
    }
    errand = {};
    lock.lock();
    failure_ = failure;
    errands_.pop_front();
  }
}

}  // namespace clvox::detail
