#include "fuzz/triage/when.h"

#include "core/testing.h"

namespace tiebreak {
namespace {

Cause Row(DType dtype, int64_t length, Traits traits = {}) {
  return {.dtype = dtype, .traits = traits, .size = length, .length = length};
}

When Read(const std::string& text) {
  Domain limits;
  return ReadWhen(Op::kArgmax, ParseJson(text), limits);
}

std::string Written(const When& when) { return CompactJson(ToJson(when, Domain{}, Op::kArgmax)); }

}  // namespace

TEST_CASE("a when holds only if each of its conditions does") {
  const When when = Read(R"({"types": "f16 f32", "with": "nan", "length": {"first": 2049}})");
  CHECK(when.Holds(Row(DType::kF16, 2049, {Trait::kNaN, Trait::kTie})));
  CHECK_FALSE(when.Holds(Row(DType::kF64, 2049, {Trait::kNaN})));
  CHECK_FALSE(when.Holds(Row(DType::kF16, 2048, {Trait::kNaN})));
  CHECK_FALSE(when.Holds(Row(DType::kF16, 2049, {Trait::kTie})));
  CHECK(Read("{}").Holds(Row(DType::kU8, 0)));
}

TEST_CASE("lengths may be one, a range, or runs that come back") {
  const auto held = [](const std::string& lengths) {
    const When when = Read(R"({"length": )" + lengths + "}");
    std::vector<int64_t> all;
    for (int64_t n = 0; n <= 20; ++n) {
      if (when.Holds(Row(DType::kF32, n))) all.push_back(n);
    }
    return Join(all, " ") + when.length.Key();
  };
  CHECK(held("19") == "19/length-19");
  CHECK(held(R"({"first": 18})") == "18 19 20");
  CHECK(held(R"({"first": 3, "last": 5})") == "3 4 5/length-up-to-5");
  CHECK(held(R"({"first": 9, "step": 8, "run": 3})") == "9 10 11 17 18 19/3-in-8-lengths");
}

TEST_CASE("widening gives up only the conditions that a failure lacks") {
  When when = When::Around(Row(DType::kF32, 5000, {Trait::kNaN, Trait::kKeepdims}));
  CHECK(Written(when) == R"({"types":"f32","with":"nan keepdims","least_elements":200})");
  when.Widen(Row(DType::kF16, 70'000, {Trait::kNaN, Trait::kTie}));
  CHECK(Written(when) == R"({"types":"f16 f32","with":"nan","least_elements":200})");
  when.Widen(Row(DType::kF16, 3, {Trait::kNaN}));
  CHECK(Written(when) == R"({"types":"f16 f32","with":"nan"})");
}

TEST_CASE("a fault that needs rows excuses no call with fewer, until one is seen to fail") {
  const auto batch = [](int64_t rows) {
    return Cause{.size = 2 * rows, .length = 2, .rows = rows};
  };
  When when = When::Around(batch(5));
  CHECK(when.Holds(batch(6)));
  CHECK_FALSE(when.Holds(batch(4)));
  when.Widen(batch(4));
  CHECK(when.Holds(batch(1)));
}

TEST_CASE("a when reads back as it was written") {
  for (const char* text :
       {"{}", R"({"types":"u8 u16","with":"tie matrix","length":19})",
        R"({"length":{"first":9,"last":99,"step":8,"run":7}})",
        R"({"length":{"first":2049},"least_elements":12000,"least_rows":5,"least_k":33})"})
    CHECK(Written(Read(text)) == text);
  CHECK(Written(Read(R"({"types": ["float32", "F16"]})")) == R"({"types":"f16 f32"})");
}

TEST_CASE("a person may narrow a when by any limit of a kernel") {
  Domain limits;
  ReadWhen(Op::kArgmax, ParseJson(R"({"rank": 2})"), limits);
  const auto outside = [&](const Dims& shape) {
    const Case c{Op::kArgmax, ReduceAttrs{.axes = Dims{0}}, {Tensor::Zeros(DType::kF32, shape)}};
    return Outside(limits, c).has_value();
  };
  CHECK_FALSE(outside({2, 3}));
  CHECK(outside({6}));
}

TEST_CASE("a mistake in a when is an error that names its key") {
  CHECK_THROWS_WITH(Read(R"({"with": "nans"})"), ContainsSubstring("with"));
  CHECK_THROWS_WITH(Read(R"({"lenght": 3})"), ContainsSubstring("lenght"));
  CHECK_THROWS_WITH(Read(R"({"length": {"first": 9, "last": 3}})"), ContainsSubstring("empty"));
  CHECK_THROWS_WITH(Read(R"({"length": {"step": 0}})"), ContainsSubstring("empty"));
  CHECK_THROWS_WITH(Read("[]"), ContainsSubstring("an object"));
}

}  // namespace tiebreak
