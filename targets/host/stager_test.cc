#include "targets/host/stager.h"

#include <numeric>

#include "core/testing.h"
#include "targets/host/shared_pages.h"

namespace tiebreak {
namespace {

constexpr int64_t kCount = 5;

// Shared pages have spare ones for guards, so a stray access here ends no test.
struct Bench {
  // `kernel` gets an operand of every other element, and a result.
  template <class Kernel>
  Outcome Run(const Kernel& kernel, bool in_place = false, Op op = Op::kArgmax) {
    Tensor x = Tensor::Uninitialized(DType::kI64, {kCount}, {2});
    x.FillFootprint(Scalar::FromInt(DType::kI64, 7));
    return stager.Run(Case(op, std::nullopt, {x}), {}, in_place, [&](const Case& staged) {
      const Tensor result = stager.Allocate(DType::kI64, {kCount});
      kernel(Elements(staged.x().origin()), Elements(result.origin()));
      return Outcome::Answer({result});
    });
  }

  static int64_t* Elements(std::byte* bytes) { return reinterpret_cast<int64_t*>(bytes); }

  SharedPages pages;
  Stager stager{pages};
};

void Answer(int64_t* result) { std::iota(result, result + kCount, 0); }

TEST_CASE("the gaps in an operand hold a value that would win") {
  const auto from_gaps = [](const int64_t* x, int64_t* result) {
    std::fill_n(result, kCount, x[1]);
  };
  Bench bench;
  CHECK(bench.Run(from_gaps).results.at(0).Flat(0) == Scalar::Highest(DType::kI64));
  CHECK(bench.Run(from_gaps, false, Op::kArgmin).results.at(0).Flat(0) ==
        Scalar::Lowest(DType::kI64));
}

TEST_CASE("a kernel may write its first operand only in place, and its gaps never") {
  const auto writing = [](int offset) {
    return [offset](int64_t* x, int64_t* result) {
      x[offset] = 0;
      Answer(result);
    };
  };
  Bench bench;
  CHECK(bench.Run(writing(2)).message == kChangedOperand);
  CHECK(bench.Run(writing(2), true).answered());
  CHECK(bench.Run(writing(1), true).message == kWrittenBesideOperand);
}

TEST_CASE("an element that is never written is told from an answer that equals the poison") {
  Bench bench;
  int64_t poison = 0;
  const Outcome unwritten = bench.Run([&](const int64_t* /*x*/, int64_t* result) {
    if (poison == 0) poison = result[0];
    std::fill_n(result, kCount - 1, 0);
  });
  CHECK(unwritten.message == kUnwrittenResult);
  CHECK(
      bench.Run([&](const int64_t* /*x*/, int64_t* result) { std::fill_n(result, kCount, poison); })
          .answered());
}

TEST_CASE("a lasting buffer keeps its contents, and only the call that overruns it is blamed") {
  Bench bench;
  int64_t* kept = nullptr;
  const Outcome first = bench.Run([&](const int64_t* /*x*/, int64_t* result) {
    kept = Bench::Elements(bench.stager.AllocateLasting(0, DType::kI64, 1, 64));
    *kept = 3;
    Answer(result);
  });
  REQUIRE(first.answered());
  CHECK(reinterpret_cast<uintptr_t>(kept) % 64 == 0);
  const auto copies = [&](const int64_t* /*x*/, int64_t* result) {
    std::fill_n(result, kCount, *kept);
  };
  const auto overruns = [&](const int64_t* x, int64_t* result) {
    kept[1] = 0;
    copies(x, result);
  };
  CHECK(bench.Run(overruns).status == Status::kMemoryFault);
  CHECK(bench.Run(copies).results.at(0).Flat(0).ToInt() == 3);
}

}  // namespace
}  // namespace tiebreak
