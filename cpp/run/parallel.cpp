#include "run/parallel.hpp"

#include <omp.h>

#include <atomic>
#include <exception>

namespace epicore {

void parallel_for(int64_t count, int threads, const std::function<void(int64_t, int)>& task) {
  if (threads <= 1 || count <= 1) {
    for (int64_t index = 0; index < count; ++index) task(index, 0);
    return;
  }
  std::atomic<int64_t> next = 0;
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads)
  try {
    for (int64_t index; (index = next++) < count;) task(index, omp_get_thread_num());
  } catch (...) {
    next = count;
#pragma omp critical
    failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
}

void release_threads() {
#ifndef KMP_VERSION_MAJOR  // LLVM's runtime sees to a fork itself, and aborts the child if paused
  omp_pause_resource_all(omp_pause_hard);
#endif
}

}  // namespace epicore
