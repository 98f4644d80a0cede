// align_blocks, as a counting sort. Its two passes each depend on the step before, so they are
// scalar.
#include <vector>

#include "targets/highway/families.h"
#include "targets/highway/locator.h"

namespace tiebreak::highway {
namespace {

constexpr int64_t kMostExpertsOrBlock = 1 << 20;

// Calls `visit(slot, id)` in order. A u64 past the range of int64_t saturates.
void ForEachId(const Isa& isa, const Tensor& ids, const auto& visit) {
  Reader reader(isa, ids);
  Tile spare;
  ForEachPart(ids.size(), kTile, [&](int64_t first, int64_t count) {
    const int64_t* const wide = ReadWide(isa, reader, ids.dtype(), count, spare.data());
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i) visit(first + i, wide[i]);
  });
}

template <class T>
void Place(const Isa& isa, const Tensor& ids, int64_t block, std::vector<int64_t> counts,
           const Tensors& results) {
  T* const slots = reinterpret_cast<T*>(results[0].origin());
  T* const owners = reinterpret_cast<T*>(results[1].origin());
  int64_t blocks = 0;
  int64_t largest = ids.size();
  for (int64_t expert = 0; expert < std::ssize(counts); ++expert) {
    const int64_t count = std::exchange(counts[expert], blocks * block);
    for (int64_t held = 0; held < count; held += block) owners[blocks++] = static_cast<T>(expert);
    if (count > 0) largest = std::max({largest, expert, blocks * block});
  }
  const DType dtype = results[0].dtype();
  Require(largest <= Scalar::Highest(dtype).ToInt(), "index ", largest, " does not fit in ", dtype);
  std::fill(owners + blocks, owners + results[1].size(), static_cast<T>(-1));
  std::fill_n(slots, results[0].size(), static_cast<T>(ids.size()));
  ForEachId(isa, ids, [slots, next = counts.data()](int64_t slot, int64_t id) {
    slots[next[id]++] = static_cast<T>(slot);
  });
  results[2].SetFlat(0, Scalar::FromInt(dtype, blocks * block));
}

}  // namespace

Tensors AlignBlocks(const Isa& isa, const Case& c, const Allocate& allocate) {
  const auto& attrs = c.attrs.As<AlignAttrs>();
  const Tensor& ids = c.x();
  Require(ids.rank() == 2, "ids must be a matrix");
  Require(std::min(attrs.experts, attrs.block) > 0 &&
              std::max(attrs.experts, attrs.block) <= kMostExpertsOrBlock,
          "experts and block must lie in [1, ", kMostExpertsOrBlock, "]");
  Require(IsSigned(attrs.index_dtype), "index_dtype must be signed");
  std::vector<int64_t> counts(attrs.experts);
  ForEachId(isa, ids, [of = counts.data(), experts = counts.size()](int64_t, int64_t id) {
    if (static_cast<uint64_t>(id) >= experts) Throw<InvalidCase>("an id is out of range");
    ++of[id];
  });
  const int64_t room = ids.size() + attrs.experts * (attrs.block - 1);
  Tensors results;
  for (const int64_t size : {room, (room + attrs.block - 1) / attrs.block, int64_t{1}}) {
    results.push_back(allocate(attrs.index_dtype, {size}));
  }
  VisitUnsigned(SizeOf(attrs.index_dtype),
                [&]<class T>(T) { Place<T>(isa, ids, attrs.block, std::move(counts), results); });
  return results;
}

}  // namespace tiebreak::highway
