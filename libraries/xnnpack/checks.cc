// XNNPACK's max pooling, argmax pooling, unpooling and reductions, through its operators.
#include <tiebreak/check.h>
#include <xnnpack.h>

#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using tiebreak::Shape;
using tiebreak::Value;

void Require(xnn_status status) {
  if (status != xnn_status_success) throw std::runtime_error("status " + std::to_string(status));
}

struct Operator {
  Operator() { Require(xnn_initialize(nullptr)); }
  Operator(const Operator&) = delete;
  ~Operator() { xnn_delete_operator(handle); }

  // Gives the shape of the result.
  template <class F>
  Shape Reshape(F reshape, const Shape& x) const {
    size_t height = 0;
    size_t width = 0;
    Require(reshape(handle, x[0], x[1], x[2], x[3], x[3], x[3], &height, &width, nullptr));
    return {x[0], static_cast<int64_t>(height), static_cast<int64_t>(width), x[3]};
  }
  void Run(xnn_status setup) const {
    Require(setup);
    Require(xnn_run_operator(handle, nullptr));
  }

  xnn_operator_t handle = nullptr;
};

Value Spatial(int height, int width) { return {1, height, width, 1}; }

Value Padding(int above, int below, int left, int right) {
  return {{0, 0}, {above, below}, {left, right}, {0, 0}};
}

// Padding never wins, and a window that holds nothing else is undefined.
tiebreak::KernelLimits& Pooling(tiebreak::KernelLimits& kernel) {
  kernel.Attribute("border", "ignore");
  kernel.Attribute("padding", {Padding(0, 0, 0, 0), Padding(1, 1, 1, 1), Padding(0, 1, 1, 0)});
  return kernel.Rank(4).Length(1, INT32_MAX).ValidOnly().MayReadPast(XNN_EXTRA_BYTES);
}

void Check(tiebreak::Plugin& plugin, const std::string& name) {
  plugin.Profile("open");
  const tiebreak::Result result =
      tiebreak::Check(plugin, {.known = "known.json", .name = name, .max_elements = 10'000});
  std::cout << result.text << std::flush;
  CHECK(result.ok);
}

template <class T, class Bound, class Create, class Reshape, class Setup>
void CheckMaxPool(const char* type, Bound low, Bound high, Create create, Reshape reshape,
                  Setup setup) {
  const auto pool = [=](const tiebreak::Call<T>& call) {
    const Shape pad = call.Numbers("padding");
    const Shape window = call.Numbers("window");
    const Shape stride = call.Numbers("stride");
    const Shape dilation = call.Numbers("dilation");
    Operator op;
    Require(create(pad[2], pad[5], pad[3], pad[4], window[1], window[2], stride[1], stride[2],
                   dilation[1], dilation[2], low, high, 0, &op.handle));
    const auto out = call.Result(op.Reshape(reshape, call.Data().shape()));
    call.SkipResult();
    op.Run(setup(op.handle, call.Data().data(), out.data()));
  };
  tiebreak::Plugin plugin;
  // A microkernel takes 9 elements in each pass.
  Pooling(plugin.Add("max_pool", pool, type))
      .Attribute("window", {Spatial(1, 2), Spatial(2, 2), Spatial(3, 3), Spatial(2, 5),
                            Spatial(5, 4), Spatial(3, 1)})
      .Attribute("stride", {Spatial(1, 1), Spatial(2, 2), Spatial(1, 3), Spatial(3, 2)})
      .Attribute("dilation", {Spatial(1, 1), Spatial(2, 2), Spatial(1, 3), Spatial(2, 1)});
  Check(plugin, std::string("max_pooling ") + type);
}

// XNNPACK counts a window's cells by columns, and tiebreak by rows.
uint32_t Transposed(uint32_t index, uint32_t inner, uint32_t outer) {
  return index < inner * outer ? index % inner * outer + index / inner : index;
}

void CheckArgmaxPool(int height, int width) {
  const auto pool = [=](const tiebreak::Call<float, uint32_t>& call) {
    const Shape pad = call.Numbers("padding");
    Operator op;
    Require(xnn_create_argmax_pooling2d_nhwc_f32(pad[2], pad[5], pad[3], pad[4], height, width, 0,
                                                 &op.handle));
    const auto out =
        call.Result(op.Reshape(xnn_reshape_argmax_pooling2d_nhwc_f32, call.Data().shape()));
    uint32_t* const at = call.IndexResult(out.shape()).data();
    op.Run(xnn_setup_argmax_pooling2d_nhwc_f32(op.handle, call.Data().data(), out.data(), at));
    for (int64_t i = 0; i < out.size(); ++i) at[i] = Transposed(at[i], height, width);
  };
  const auto unpool = [=](const tiebreak::Call<float, uint32_t>& call) {
    const Shape pad = call.Numbers("padding");
    const auto x = call.Data();
    Operator op;
    Require(xnn_create_unpooling2d_nhwc_x32(pad[2], pad[5], pad[3], pad[4], height, width, 0,
                                            &op.handle));
    const auto out = call.Result(op.Reshape(xnn_reshape_unpooling2d_nhwc_x32, x.shape()));
    uint32_t* const at = call.Scratch<uint32_t>(x.shape()).data();
    for (int64_t i = 0; i < x.size(); ++i) at[i] = Transposed(call.Indices()[i], width, height);
    op.Run(xnn_setup_unpooling2d_nhwc_x32(op.handle, x.data(), at, out.data()));
  };
  tiebreak::Plugin plugin;
  for (auto* kernel : {&plugin.Add("max_pool", pool), &plugin.Add("desample", unpool)}) {
    Pooling(*kernel).Attribute("window", Spatial(height, width));
    kernel->Attribute("stride", Spatial(height, width));
  }
  Check(plugin, "argmax_pooling " + std::to_string(height) + "x" + std::to_string(width));
}

template <class T>
void CheckReduce(const char* type, xnn_datatype datatype) {
  tiebreak::Plugin plugin;
  for (const xnn_reduce_operator kind : {xnn_reduce_max, xnn_reduce_min}) {
    const auto reduce = [=](const tiebreak::Call<T>& call) {
      const auto x = call.Data();
      const Shape axes = call.Numbers("axes");
      if (axes.empty()) throw tiebreak::Unsupported("there must be an axis");
      const std::vector<size_t> extents(x.shape().begin(), x.shape().end());
      const xnn_quantization_params unscaled{0, 1};
      Operator op;
      Require(xnn_create_reduce_nd(kind, datatype, &unscaled, &unscaled, 0, &op.handle));
      Require(xnn_reshape_reduce_nd(op.handle, axes.size(), axes.data(), extents.size(),
                                    extents.data(), nullptr, nullptr));
      Shape kept = x.shape();
      for (const int64_t axis : axes) kept[axis < 0 ? axis + x.rank() : axis] = 1;
      // A maximum or a minimum takes no workspace.
      op.Run(xnn_setup_reduce_nd(op.handle, nullptr, x.data(), call.Result(kept).data()));
    };
    auto& kernel = plugin.Add(kind == xnn_reduce_max ? "reduce_max" : "reduce_min", reduce, type);
    kernel.Takes("axes").Flag("keepdims", true).Rank(tiebreak::Range{1, 6});
    kernel.ValidOnly().MayReadPast(XNN_EXTRA_BYTES);
  }
  Check(plugin, std::string("reduce ") + type);
}

}  // namespace

#define MAX_POOLING(type)                                                      \
  xnn_create_max_pooling2d_nhwc_##type, xnn_reshape_max_pooling2d_nhwc_##type, \
      xnn_setup_max_pooling2d_nhwc_##type

TEST_CASE("max pooling") {
  CheckMaxPool<float>("f32", -INFINITY, INFINITY, MAX_POOLING(f32));
  CheckMaxPool<uint16_t>("f16", -INFINITY, INFINITY, MAX_POOLING(f16));
  CheckMaxPool<int8_t>("i8", INT8_MIN, INT8_MAX, MAX_POOLING(s8));
  CheckMaxPool<uint8_t>("u8", 0, UINT8_MAX, MAX_POOLING(u8));
}

TEST_CASE("argmax pooling and unpooling") {
  CheckArgmaxPool(2, 3);
  CheckArgmaxPool(5, 4);
}

TEST_CASE("reduce") {
  CheckReduce<float>("f32", xnn_datatype_fp32);
  CheckReduce<uint16_t>("f16", xnn_datatype_fp16);
  CheckReduce<int8_t>("i8", xnn_datatype_qint8);
  CheckReduce<uint8_t>("u8", xnn_datatype_quint8);
}
