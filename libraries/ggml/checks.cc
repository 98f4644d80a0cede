// ggml's CPU backend. An operand may be any view whose rows are contiguous, unless ggml asserts
// more.
#include <tiebreak/check.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>

#include "graph.h"

namespace {

using tiebreak::Range;
using tiebreak::Shape;
using tiebreak::Value;
template <class T = float, class Index = int32_t>
using Call = const tiebreak::Call<T, Index>&;

// ggml has no way to refuse a call, but aborts.
template <class Kernel, class Limit>
void Check(const std::string& name, const std::string& op, Kernel kernel, Limit limit) {
  setenv("GGML_NO_BACKTRACE", "1", 1);  // Or each abort starts a debugger.
  tiebreak::Plugin plugin;
  plugin.Profile("open");
  limit(plugin.Add(op, kernel).ValidOnly().Length(1, INT32_MAX).Layout("rows"));
  const tiebreak::Result result =
      tiebreak::Check(plugin, {.known = "known.json", .name = name, .max_elements = 10'000});
  std::cout << result.text << std::flush;
  CHECK(result.ok);
}

template <class T>
void CheckGetRows(const std::string& name) {
  const auto kernel = [](Call<T> call) {
    const Graph g;
    ggml_tensor* node = ggml_get_rows(g.context, g.Wrap(call.Data()), g.Wrap(call.Indices()));
    g.Run(node, call.Result(ShapeOf(node, 2)).data());
  };
  Check(name, "gather", kernel,
        [](auto& limits) { limits.Rank(2).IndexRank(1).Axis(0).Layout("indices", "positive"); });
}

template <class T, class Index>
void CheckSetRows(const std::string& name) {
  const auto kernel = [](Call<T, Index> call) {
    const Graph g;
    const auto x = call.InPlace();
    g.Run(ggml_set_rows(g.context, g.Wrap(x), g.Wrap(call.Data(2)), g.Wrap(call.Indices())),
          x.data());
  };
  Check(name, "scatter", kernel,
        [](auto& limits) { limits.InPlace().Rank(2).IndexRank(1).Axis(0).Without("duplicates"); });
}

// Of a tensor of rank 4, whose last two axes are pooled.
Value Plane(int height, int width) { return {1, 1, height, width}; }
Value Padding(int y, int x) { return {{0, 0}, {0, 0}, {y, y}, {x, x}}; }

}  // namespace

TEST_CASE("argmax") {
  const auto kernel = [](Call<> call) {
    const Graph g;
    const auto x = call.Data();
    g.Run(ggml_argmax(g.context, g.Wrap(x)), call.IndexResult({x.shape(0)}).data());
  };
  Check("argmax", "argmax", kernel, [](auto& limits) { limits.Rank(2).Axis(-1); });
}

TEST_CASE("argsort") {
  const auto kernel = [](Call<> call) {
    const Graph g;
    const auto order = call.Flag("descending") ? GGML_SORT_ORDER_DESC : GGML_SORT_ORDER_ASC;
    call.SkipResult();
    g.Run(ggml_argsort(g.context, g.Wrap(call.Data()), order),
          call.IndexResult(call.Data().shape()).data());
  };
  Check("argsort", "sort", kernel,
        [](auto& limits) { limits.Takes("descending").Stable(false).Rank(Range{1, 4}).Axis(-1); });
}

TEST_CASE("top_k") {
  const auto kernel = [](Call<> call) {
    const Graph g;
    ggml_tensor* node = ggml_top_k(g.context, g.Wrap(call.Data()), call.Number("k"));
    call.SkipResult();
    g.Run(node, call.IndexResult(ShapeOf(node, call.Data().rank())).data());
  };
  Check("top_k", "top_k", kernel, [](auto& limits) {
    limits.Takes("k").Flag("sorted", false).Stable(false).Rank(Range{1, 4}).Axis(-1);
  });
}

TEST_CASE("get_rows") {
  CheckGetRows<float>("get_rows f32");
  CheckGetRows<int32_t>("get_rows i32");
}

TEST_CASE("get_rows_back") {
  const auto kernel = [](Call<> call) {
    const Graph g;
    const auto x = call.Data();
    const auto out = call.Result(x.shape());
    g.Run(ggml_get_rows_back(g.context, g.Wrap(call.Data(2)), g.Wrap(call.Indices()), g.Wrap(x)),
          out.data());
  };
  // It adds to zeros, whatever x holds.
  Check("get_rows_back", "scatter", kernel, [](auto& limits) {
    limits.Before([](float) { return 0.0F; }).Attribute("reduction", "add");
    limits.Rank(2).IndexRank(1).Axis(0).Layout("indices", "positive");
  });
}

TEST_CASE("set_rows") {
  CheckSetRows<float, int64_t>("set_rows f32");
  CheckSetRows<_Float16, int32_t>("set_rows f16");
}

TEST_CASE("pool_1d") {
  const auto kernel = [](Call<> call) {
    const Graph g;
    ggml_tensor* node =
        ggml_pool_1d(g.context, g.Wrap(call.Data()), GGML_OP_POOL_MAX, call.Numbers("window")[3],
                     call.Numbers("stride")[3], call.Numbers("padding")[6]);
    g.Run(node, call.Result(ShapeOf(node, 4)).data());
    call.SkipResult();
  };
  Check("pool_1d", "max_pool", kernel, [](auto& limits) {
    limits.Rank(4).Attribute("border", "ignore");
    limits.Attribute("window", {Plane(1, 1), Plane(1, 2), Plane(1, 5)});
    limits.Attribute("stride", {Plane(1, 1), Plane(1, 2), Plane(1, 3)});
    limits.Attribute("padding", {Padding(0, 0), Padding(0, 1), Padding(0, 2)});
  });
}

TEST_CASE("pool_2d") {
  const auto kernel = [](Call<> call) {
    const Graph g;
    const Shape window = call.Numbers("window");
    const Shape stride = call.Numbers("stride");
    const Shape padding = call.Numbers("padding");
    ggml_tensor* node = ggml_pool_2d(g.context, g.Wrap(call.Data()), GGML_OP_POOL_MAX, window[3],
                                     window[2], stride[3], stride[2], padding[6], padding[4]);
    g.Run(node, call.Result(ShapeOf(node, 4)).data());
    call.SkipResult();
  };
  Check("pool_2d", "max_pool", kernel, [](auto& limits) {
    limits.Rank(4).Attribute("border", "ignore");
    limits.Attribute("window", {Plane(1, 1), Plane(2, 2), Plane(3, 2), Plane(2, 5)});
    limits.Attribute("stride", {Plane(1, 1), Plane(2, 2), Plane(1, 3)});
    limits.Attribute("padding", {Padding(0, 0), Padding(1, 1), Padding(0, 2)});
  });
}

// ggml takes a row of probabilities for each target, and asserts that all is finite.
TEST_CASE("cross_entropy_loss") {
  const auto labels = [](Call<> call) {
    const auto ones = call.Scratch<float>(call.Data().shape());
    std::fill_n(ones.data(), ones.size(), 0);
    for (int64_t row = 0; row < ones.shape(0); ++row) ones(row, call.Indices()[row]) = 1;
    return ones;
  };
  const auto forward = [=](Call<> call) {
    const Graph g;
    g.Run(ggml_cross_entropy_loss(g.context, g.Wrap(call.Data()), g.Wrap(labels(call))),
          call.Result({}).data());
  };
  const auto backward = [=](Call<> call) {
    const Graph g;
    ggml_tensor* upstream = g.Wrap(tiebreak::View<const float>(call.Data(2).data(), {1}));
    g.Run(ggml_cross_entropy_loss_back(g.context, upstream, g.Wrap(call.Data()),
                                       g.Wrap(labels(call))),
          call.Result(call.Data().shape()).data());
  };
  const auto limit = [](auto& limits) {
    limits.Attribute("reduction", "mean").Without("nan inf negative-index");
  };
  Check("cross_entropy_loss", "cross_entropy", forward, limit);
  Check("cross_entropy_loss_back", "cross_entropy_grad", backward,
        [=](auto& limits) { limit(limits.Layout("contiguous")); });
}
