// Large working arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>

namespace epicore {

constexpr int64_t divide_up(int64_t count, int64_t size) { return (count + size - 1) / size; }
constexpr int64_t round_up(int64_t count, int64_t size) { return divide_up(count, size) * size; }

// An array that starts on a cache line. It is not cleared, so that its pages are first touched by
// the threads that fill them.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t size)
      : values_(static_cast<T*>(::operator new(size * sizeof(T), kAlignment))), size_(size) {}

  T* data() const { return values_.get(); }
  size_t size() const { return size_; }
  T& operator[](size_t index) const { return data()[index]; }

  // Makes room for `size` values. Growing loses the contents.
  void reserve(size_t size) {
    if (size > size_) *this = Buffer(size);
  }

 private:
  static constexpr std::align_val_t kAlignment{64};
  struct Release {
    void operator()(T* values) const { ::operator delete(values, kAlignment); }
  };
  std::unique_ptr<T, Release> values_;
  size_t size_ = 0;
};

}  // namespace epicore
