#pragma once

#include <cstddef>
#include <memory>
#include <utility>

namespace clvox {

/// Current values in host memory, for as long as the view lives. `T` is const for a view that only reads.
///
/// A view keeps its buffer alive. While a reading view is open, anything that would write the buffer throws; while a
/// writing view is open, any other use of it throws. So a view never shows stale values.
template <class T>
class HostView {
 public:
  HostView(HostView&& other) noexcept : lease_(std::move(other.lease_)), size_(std::exchange(other.size_, 0)) {}
  HostView& operator=(HostView&& other) noexcept {
    lease_ = std::move(other.lease_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  HostView(const HostView&) = delete;
  HostView& operator=(const HostView&) = delete;
  ~HostView() = default;

  T* data() const { return static_cast<T*>(lease_.get()); }
  std::size_t size() const { return size_; }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  T& operator[](std::size_t index) const { return data()[index]; }

  /// Ends the view before its scope does, leaving it empty.
  void close() {
    lease_.reset();
    size_ = 0;
  }

 private:
  friend class Buffer;
  HostView(std::shared_ptr<void> lease, std::size_t size) : lease_(std::move(lease)), size_(size) {}
  std::shared_ptr<void> lease_;
  std::size_t size_;
};

}  // namespace clvox
