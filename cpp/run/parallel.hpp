// The only place that starts threads.
#pragma once

#include <cstdint>
#include <functional>

namespace epicore {

// Calls task(index, thread) for every index below `count`, with thread < threads. Indices go out
// one at a time and in order. A task's exception is thrown again here, after the join.
void parallel_for(int64_t count, int threads, const std::function<void(int64_t, int)>& task);

// Ends the idle threads. A child that is forked while they exist waits for them for ever.
void release_threads();

}  // namespace epicore
