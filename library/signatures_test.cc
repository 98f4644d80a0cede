// Each signature that tiebreak::Plugin takes, with a right kernel and a wrong one.
#include <algorithm>
#include <array>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <vector>

#include "library/testing.h"

namespace {

using namespace library_testing;
using Catch::Matchers::ContainsSubstring;
using Names = std::set<std::string>;

template <class T>
bool Above(T a, T b) {
  return Below(b, a);
}

// The places of the elements, in stable order.
template <class T>
std::vector<size_t> Order(const T* x, size_t n, bool (*before)(T, T) = Below<T>) {
  std::vector<size_t> order(n);
  std::ranges::generate(order, [next = size_t{0}]() mutable { return next++; });
  std::ranges::stable_sort(order, before, [&](size_t i) { return x[i]; });
  return order;
}

template <class V>
void SortPairs(float* keys, V* values, size_t n) {
  const std::vector<V> old(values, values + n);
  std::ranges::transform(Order(keys, n), values, [&](size_t i) { return old[i]; });
  std::stable_sort(keys, keys + n, Below<float>);
}

void PartialSort(float* x, size_t n, size_t k) { std::partial_sort(x, x + k, x + n, Below<float>); }
void Select(float* x, size_t n, size_t k) { std::nth_element(x, x + k, x + n, Below<float>); }

struct Short : Checker {
  // Those kernels must fail, and no others.
  void Expect(const Names& wrong) {
    options.cases = 1500;
    CHECK(WrongOn(Check()) == wrong);
  }
};

TEST_CASE_METHOD(Short, "sorts") {
  plugin.Sort([](float* x, int n) { std::sort(x, x + n, Below<float>); }).Name("in place");
  plugin.Sort([](float* x, int n) { std::sort(x, x + n, Below<float>); })
      .Name("not stable")
      .Stable();
  plugin.Sort([](int* x, size_t n) { std::sort(x, x + n, Above<int>); }).Name("down").Descending();
  plugin.Sort([](int* x, size_t n) { std::sort(x, x + n + n % 2); }).Name("one too many");
  plugin
      .Sort(
          [](const int* x, size_t n, int* out) { std::partial_sort_copy(x, x + n, out, out + n); })
      .Name("copy");
  plugin.Sort([](int* x, size_t n, int* out) { std::sort(x, x + n), std::copy_n(x, n, out); })
      .Name("spoils x");
  Expect({"not stable", "one too many", "spoils x"});
}

TEST_CASE_METHOD(Short, "sorts with indices or values") {
  const auto argsort = [](const float* x, size_t n, size_t* out) {
    std::ranges::copy(Order(x, n), out);
  };
  const auto backwards = [](const float* x, size_t n, uint16_t* out) {
    const std::vector<size_t> order = Order(x, n, Above<float>);
    for (size_t i = 0; i < n; ++i) out[i] = static_cast<uint16_t>(order[n - 1 - i]);
  };
  plugin.Argsort(argsort).Name("argsort");
  plugin.Argsort(backwards).Name("not stable");
  plugin.Argsort(backwards).Name("says so").Stable(false);
  plugin.Sort(SortPairs<double>).Name("pairs");
  plugin.Sort(SortPairs<int8_t>).Name("narrow pairs");
  plugin
      .Sort([](float* keys, uint64_t* values, size_t n) {
        SortPairs(keys, values, n);
        for (size_t i = 0; i < n; ++i) values[i] &= UINT32_MAX;
      })
      .Name("loses high bits");
  Expect({"not stable", "loses high bits"});
}

TEST_CASE_METHOD(Short, "a partial sort must leave a permutation") {
  plugin.PartialSort(PartialSort).Name("right");
  plugin
      .PartialSort([](float* x, size_t n, size_t k) {
        PartialSort(x, n, k);
        if (n > k + 3) x[n - 1] = x[n - 2];
      })
      .Name("repeats");
  plugin
      .PartialSort([](float* x, size_t n, size_t k) {
        PartialSort(x, n, k);
        std::replace(x + k, x + n, 0.0F, 0.0F);
      })
      .Name("loses -0");
  plugin.PartialSort([](float* x, size_t n, size_t k) { Select(x, n, k); }).Name("only selects");
  plugin
      .PartialSort([](const float* x, size_t n, size_t k, float* out) {
        std::partial_sort_copy(x, x + n, out, out + k, Below<float>);
      })
      .Name("copy");
  plugin.PartialSort([](float* keys, int* values, size_t n, size_t) { SortPairs(keys, values, n); })
      .Name("pairs");
  plugin.PartialSort([](float* keys, int*, size_t n, size_t k) { PartialSort(keys, n, k); })
      .Name("keys alone");
  Expect({"repeats", "loses -0", "only selects", "keys alone"});
}

TEST_CASE_METHOD(Short, "selects") {
  plugin.Select(Select).Name("right");
  plugin.Select([](float* x, size_t n, size_t k) { return Select(x, n, k), x[k]; }).Name("returns");
  plugin.Select([](float* x, size_t n, size_t k) { return Select(x, n, k), x[0]; })
      .Name("returns another");
  plugin.Select([](float* x, size_t n, size_t k) { Select(x, n, k - (k > 0 ? 1 : 0)); })
      .Name("off by one");
  plugin
      .Select([](float* x, size_t n, size_t k) {
        Select(x, n, k);
        std::fill(x + k, x + n, x[k]);
      })
      .Name("fills the rest");
  plugin
      .Select([](const float* x, size_t n, size_t k, float* out) {
        std::copy_n(x, n, out), Select(out, n, k);
      })
      .Name("copy");
  plugin
      .Argselect([](const float* x, size_t n, size_t, uint32_t* out) {
        std::ranges::copy(Order(x, n), out);
      })
      .Name("positions");
  plugin
      .Argselect([](const float* x, size_t n, size_t k, uint32_t* out) {
        std::ranges::copy(Order(x, n), out);
        std::fill(out, out + k, out[0]);
      })
      .Name("repeats a position");
  Expect({"returns another", "off by one", "fills the rest", "repeats a position"});
}

TEST_CASE_METHOD(Short, "a pool's indices may be narrow") {
  const auto pool = [](uint32_t offset) {
    return [=](const tiebreak::Call<float, uint32_t>& call) {
      const auto indices = call.IndexResult({call.Data().size()});
      std::fill_n(indices.data(), indices.size(), offset);
    };
  };
  plugin.Add("argmax_pool", pool(0)).Name("right").Attribute("window", {1}).ValidOnly();
  plugin.Add("argmax_pool", pool(1)).Name("wrong").Attribute("window", {1}).ValidOnly();
  Expect({"wrong"});
}

TEST_CASE_METHOD(Short, "top-k") {
  const auto top = [](const float* x, size_t n, size_t k, float* values, int* indices) {
    const std::vector<size_t> order = Order(x, n, Above<float>);
    for (size_t i = 0; i < k; ++i) values[i] = x[indices[i] = static_cast<int>(order[i])];
  };
  const auto least = [](const float* x, size_t n, size_t k, size_t* indices) {
    std::copy_n(Order(x, n).begin(), k, indices);
  };
  plugin.TopK(top).Name("right");
  plugin
      .TopK([&](const float* x, size_t n, size_t k, float* values, int* indices) {
        top(x, n, std::min<size_t>(k, 8), values, indices);
      })
      .Name("up to 8");
  plugin.TopK(least).Name("least").Descending(false).Attribute("k",
                                                               {1, 2, tiebreak::Range{8, 64, 8}});
  plugin.TopK(least).Name("wrong end");
  plugin
      .TopK([](float* x, size_t n, size_t k) { std::partial_sort(x, x + k, x + n, Above<float>); })
      .Name("in place");
  Expect({"up to 8", "wrong end"});
}

TEST_CASE_METHOD(Short, "before, and a reference of one's own") {
  const auto largest = [](const float* x, size_t n) {
    return std::max_element(x, x + n,
                            [](float a, float b) { return Below(std::abs(a), std::abs(b)); }) -
           x;
  };
  const auto magnitude = [](float x) { return std::abs(x); };
  const auto wide = [](float x) { return std::abs(double{x}); };
  plugin.Argmax(largest).Name("abs").Before(magnitude);
  plugin.Argmax(largest).Name("wide").Before(wide);
  plugin.Argmax(Argmax<float>).Name("forgets abs").Before(magnitude);
  plugin.Argmax(largest).Name("same").Reference(largest);
  plugin.Argmax(Argmax<float>).Name("differs").Reference(largest);
  const auto reverse = [](int* x, size_t n) { std::reverse(x, x + n); };
  plugin.Sort(reverse).Name("in place").Reference(reverse);
  plugin.Sort([](int*, size_t) {}).Name("idle").Reference(reverse);
  Expect({"forgets abs", "differs", "idle"});
}

using Gather = tiebreak::Call<float, int32_t>;

void GatherRows(const Gather& call) {
  const auto x = call.Data();
  const auto indices = call.Indices();
  const auto out = call.Result({indices.size(), x.shape(-1)});
  for (int64_t i = 0; i < out.size(); ++i) out[i] = x(indices[i / x.shape(1)], i % x.shape(1));
}

TEST_CASE_METHOD(Short, "any operator takes a typed call") {
  const auto declare = [&](const char* name, const auto& kernel) -> auto& {
    return plugin.Add("gather", kernel)
        .Name(name)
        .Rank(2)
        .IndexRank(1)
        .ValidOnly()
        .Without("negative-index");
  };
  const auto dense = [](const Gather& call) {
    const auto x = call.Data();
    const auto indices = call.Indices();
    float* out = call.Result({indices.size(), x.shape(1)}).data();
    for (int64_t i = 0; i < indices.size(); ++i)
      out = std::copy_n(x.data() + indices.data()[i] * x.shape(1), x.shape(1), out);
  };
  declare("any strides", GatherRows).Layout("any");
  declare("dense", dense);
  declare("ignores the pitch", dense).Layout("x", "rows");
  declare("overruns scratch", [](const Gather& call) {
    call.Scratch<int>({4}).data()[4] = 0;
    GatherRows(call);
  });
  Expect({"ignores the pitch", "overruns scratch"});
}

TEST_CASE_METHOD(Short, "a typed call may work in place, with attributes and a range of values") {
  const auto scatter = [](bool adds) {
    return [adds](const tiebreak::Call<int>& call) {
      const auto x = call.InPlace();
      const auto indices = call.Indices();
      const bool add = call.Word("reduction") == "add" && adds;
      for (int64_t i = 0; i < indices.size(); ++i) {
        if (std::abs(call.Data(2)[i]) > 9) std::abort();
        x(indices[i]) = call.Data(2)[i] + (add ? x(indices[i]) : 0);
      }
    };
  };
  for (const bool adds : {true, false}) {
    plugin.Add("scatter_elements", scatter(adds))
        .Name(adds ? "right" : "overwrites")
        .InPlace()
        .Rank(1)
        .Layout("any")
        .Attribute("reduction", {"none", "add"})
        .ValueRange(-9, 9)
        .ValidOnly()
        .Without("negative-index");
  }
  Expect({"overwrites"});
}

TEST_CASE_METHOD(Checker, "a pool's automatic padding is listed") {
  plugin
      .Add("argmax_pool",
           [](const tiebreak::Call<int>& call) {
             const auto x = call.Data();
             const tiebreak::Shape padding = call.Numbers("padding");
             const auto out = call.IndexResult({x.size() + padding.at(0) + padding.at(1) - 3});
             for (int64_t i = 0; i < out.size(); ++i) {
               std::array<int, 4> window{};
               for (int64_t cell = 0, at = i - padding[0]; cell < 4; ++cell, ++at)
                 window[cell] = at >= 0 && at < x.size() ? x[at] : 0;
               out[i] = std::ranges::max_element(window) - window.begin();
             }
           })
      .Rank(1)
      .Length(1, 50)
      .Attribute("window", {4})
      .Takes("padding")
      .ValidOnly();
  Passes();
}

TEST_CASE_METHOD(Checker, "a mistake in the use of a call is explained") {
  const auto complaint = [&](void (*kernel)(const Gather&)) {
    plugin = tiebreak::Plugin();
    plugin.Add("gather", kernel).Rank(2).IndexRank(1).ValidOnly();
    options.cases = 20;
    return Check().text;
  };
  CHECK_THAT(complaint([](const Gather& call) { call.Number("axis"); }),
             ContainsSubstring("declare it with Takes"));
  CHECK_THAT(complaint([](const Gather& call) { call.Data(1); }),
             ContainsSubstring("operand 1 is i32, not f32"));
  CHECK_THAT(complaint([](const Gather& call) { call.Data(5); }),
             ContainsSubstring("operand 5 is not in this call"));
  CHECK_THAT(complaint([](const Gather& call) { call.Data().shape(2); }),
             ContainsSubstring("does not have axis 2"));
}

}  // namespace
