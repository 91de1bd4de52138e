// Numbers each distinct individual as it first appears, so that none is evaluated twice.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace epicore {

class Register {
 public:
  // An individual is `width` numbers.
  explicit Register(int64_t width) : width_(width), slots_(1024, kEmpty) {}

  int64_t width() const { return width_; }
  int64_t size() const { return members_.size() / width_; }

  // The individual's number, which is the old size() if it is new.
  int64_t enter(std::span<const int32_t> individual);

  // The individuals from number `first` on.
  std::span<const int32_t> since(int64_t first) const {
    return std::span(members_).subspan(first * width_);
  }

 private:
  static constexpr uint32_t kEmpty = ~0u;

  uint32_t& slot_of(std::span<const int32_t> individual);

  int64_t width_;
  std::vector<int32_t> members_;
  std::vector<uint32_t> slots_;  // a hash table of their numbers, never over half full
};

}  // namespace epicore
