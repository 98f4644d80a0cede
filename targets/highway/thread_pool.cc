#include "targets/highway/thread_pool.h"

#include <hwy/contrib/thread_pool/thread_pool.h>

#include <memory>

#include "core/error.h"

namespace tiebreak::highway {

ThreadPool MakeThreadPool(int threads) {
  constexpr int kMostThreads = 128;
  Require(threads >= 1 && threads <= kMostThreads, "the threads must number 1 to ", kMostThreads);
  const std::shared_ptr<hwy::ThreadPool> pool =
      hwy::MakeUniqueAligned<hwy::ThreadPool>(static_cast<size_t>(threads - 1));
  return {.most_parts = threads,
          .run = [pool](int64_t count, const std::function<void(int64_t)>& task) {
            pool->Run(0, static_cast<uint64_t>(count),
                      [&](uint64_t number, size_t) { task(static_cast<int64_t>(number)); });
          }};
}

}  // namespace tiebreak::highway
