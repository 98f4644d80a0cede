// Eigen's maxima and minima, for the instruction set that this file is compiled for.
#include <tiebreak/check.h>

#include <Eigen/Core>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <iostream>
#include <string>
#include <unsupported/Eigen/CXX11/Tensor>

namespace {

using Eigen::Dynamic;
using Eigen::Index;
using Eigen::PropagateFast;
using Eigen::PropagateNaN;
using Eigen::PropagateNumbers;

template <class T>
auto Vector(const T* x, Index n) {
  return Eigen::Map<const Eigen::VectorX<T>>(x, n);
}

template <class T>
auto Matrix(const tiebreak::View<const T>& x) {
  using Rows = Eigen::Matrix<T, Dynamic, Dynamic, Eigen::RowMajor>;
  return Eigen::Map<const Rows, 0, Eigen::OuterStride<>>(x.data(), x.shape(0), x.shape(1),
                                                         x.stride(0));
}

template <class T, int Rank>
using Tensor = Eigen::TensorMap<Eigen::Tensor<T, Rank, Eigen::RowMajor>>;

template <class T>
Eigen::TensorMap<const Eigen::Tensor<T, 3, Eigen::RowMajor>> Cube(
    const tiebreak::View<const T>& x) {
  return {x.data(), x.shape(0), x.shape(1), x.shape(2)};
}

tiebreak::Shape Without(tiebreak::Shape shape, int64_t axis) {
  shape.erase(shape.begin() + axis);
  return shape;
}

// Under PropagateFast, NaN is undefined.
template <int Mode>
tiebreak::KernelLimits& Promise(tiebreak::KernelLimits& kernel) {
  kernel.Profile(Mode == PropagateNumbers ? "propagate_numbers.json" : "propagate_nan.json");
  return Mode == PropagateFast ? kernel.Without("nan") : kernel;
}

void Check(const tiebreak::Plugin& plugin, const std::string& name) {
  const tiebreak::Result result = tiebreak::Check(
      plugin, {.known = "known.json", .name = ISA " " + name, .max_elements = 20'000});
  std::cout << result.text << std::flush;
  CHECK(result.ok);
}

template <class T, int Mode>
void CheckVector(const char* type, const std::string& mode) {
  const auto max = [](const T* x, Index n) { return Vector(x, n).template maxCoeff<Mode>(); };
  const auto min = [](const T* x, Index n) { return Vector(x, n).template minCoeff<Mode>(); };
  tiebreak::Plugin plugin;
  Promise<Mode>(plugin.ReduceMax(max, type));
  Promise<Mode>(plugin.ReduceMin(min, type));
  // With an index, PropagateNaN does not compile for half or bfloat16.
  if constexpr (Mode != PropagateNaN || sizeof(T) > 2) {
    const auto argmax = [](const T* x, Index n) {
      Index at = -1;
      Vector(x, n).template maxCoeff<Mode>(&at);
      return at;
    };
    const auto argmin = [](const T* x, Index n) {
      Index at = -1;
      Vector(x, n).template minCoeff<Mode>(&at);
      return at;
    };
    Promise<Mode>(plugin.Argmax(argmax, type));
    Promise<Mode>(plugin.Argmin(argmin, type));
  }
  Check(plugin, "vector " + std::string(type) + " " + mode);
}

template <class T>
void CheckFloatVector(const char* type) {
  CheckVector<T, PropagateNaN>(type, "nan");
  CheckVector<T, PropagateNumbers>(type, "numbers");
}

template <int Mode>
void CheckTensor(const std::string& mode) {
  const auto maximum = [](const tiebreak::Call<float>& call) {
    const std::array<Index, 1> axes{call.Number("axis")};
    const auto out = call.Result(Without(call.Data().shape(), axes[0]));
    Tensor<float, 2>(out.data(), out.shape(0), out.shape(1)) =
        Cube(call.Data()).maximum<std::array<Index, 1>, Mode>(axes);
  };
  tiebreak::Plugin plugin;
  Promise<Mode>(plugin.Add("reduce_max", maximum)).Rank(3).Axis({0, 1, 2}).Length(1, INT32_MAX);
  Check(plugin, "tensor " + mode);
}

}  // namespace

TEST_CASE("vector") {
  CheckVector<float, PropagateFast>("f32", "fast");
  CheckVector<int32_t, PropagateFast>("i32", "fast");
  CheckVector<uint32_t, PropagateFast>("u32", "fast");
  CheckVector<int64_t, PropagateFast>("i64", "fast");
  CheckVector<uint64_t, PropagateFast>("u64", "fast");
  CheckFloatVector<float>("f32");
  CheckFloatVector<double>("f64");
  CheckFloatVector<Eigen::half>("f16");
  CheckFloatVector<Eigen::bfloat16>("bf16");
}

TEST_CASE("matrix") {
  const auto locate = [](const tiebreak::Call<float>& call) {
    const auto x = Matrix(call.Data());
    Index row = -1;
    Index column = -1;
    call.Result({})() = x.maxCoeff<PropagateNumbers>(&row, &column);
    call.IndexResult({})() = row * x.cols() + column;
  };
  const auto partial = [](const tiebreak::Call<float>& call) {
    const auto x = Matrix(call.Data());
    if (call.Number("axis") == 0) {
      Eigen::RowVectorXf::Map(call.Result({x.cols()}).data(), x.cols()) = x.colwise().minCoeff();
    } else {
      Eigen::VectorXf::Map(call.Result({x.rows()}).data(), x.rows()) = x.rowwise().minCoeff();
    }
  };
  tiebreak::Plugin plugin;
  for (auto* kernel : {&Promise<PropagateNumbers>(plugin.Add("max_with_index", locate)),
                       &Promise<PropagateFast>(plugin.Add("reduce_min", partial)).Axis({0, 1})})
    kernel->Rank(2).Layout("rows").Length(1, INT32_MAX);
  Check(plugin, "matrix");
}

// Only one of the programs runs this, by name.
TEST_CASE("tensor", "[.]") {
  CheckTensor<PropagateNaN>("nan");
  CheckTensor<PropagateNumbers>("numbers");

  tiebreak::Plugin plugin;
  for (const bool greatest : {true, false}) {
    const auto search = [=](const tiebreak::Call<float, Index>& call) {
      const Index axis = call.Number("axis");
      const auto out = call.IndexResult(Without(call.Data().shape(), axis));
      Tensor<Index, 2> at(out.data(), out.shape(0), out.shape(1));
      if (greatest) at = Cube(call.Data()).argmax(axis);
      if (!greatest) at = Cube(call.Data()).argmin(axis);
    };
    auto& kernel = plugin.Add(greatest ? "argmax" : "argmin", search);
    kernel.Profile("open").Rank(3).Axis({0, 1, 2}).Length(1, INT32_MAX);
  }
  Check(plugin, "tensor");
}
