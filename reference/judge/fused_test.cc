// The legal answers of the operators that compute before they choose.
#include <cmath>
#include <numbers>

#include "core/testing.h"
#include "reference/judge/judge.h"

namespace tiebreak {
namespace {

Profile StrictBut(std::string_view rules) {
  return ParseProfile(
      Cat(R"({"format": 2, "name": "test", "extends": "strict", "rules": [)", rules, "]}"));
}

std::string Allowing(std::string_view rule, std::string_view choice) {
  return Cat(R"({"source": "", "rule": ")", rule, R"(", "allow": [")", choice, R"("]})");
}

bool Passes(const Case& c, const Tensors& answer, const Profile& profile = StrictProfile()) {
  return Judge(c, profile).Assess(Outcome::Answer(answer)).passed();
}

// Every set of places that may be kept, such as "01 02".
std::string Keepable(const Tensor& row, double k, double p,
                     const Profile& profile = StrictProfile()) {
  const Case c{Op::kTopKTopP, {}, {row.Reshaped({1, row.size()}), I64({k}), F32({p})}};
  std::vector<std::string> sets;
  for (int mask = 0; mask < 1 << row.size(); ++mask) {
    const Tensor answer = Tensor::Full(c.x().shape(), Scalar::Lowest(row.dtype()));
    std::string places;
    for (int i = 0; i < row.size(); ++i) {
      if ((mask >> i & 1) == 0) continue;
      answer.SetFlat(i, row.Flat(i));
      places += Cat(i);
    }
    if (Passes(c, {answer}, profile)) sets.push_back(places);
  }
  return Join(sets, " ");
}

// Every expert that a top-1 may pick.
std::string Pickable(RouteAttrs attrs, const Tensors& operands,
                     const Profile& profile = StrictProfile()) {
  attrs.k = 1;
  std::string experts;
  for (int expert = 0; expert < operands[0].size(); ++expert) {
    const Tensors answer{Tensor::Absent(), I64({1, 1}, {static_cast<double>(expert)})};
    if (Passes({Op::kGroupedTopK, attrs, operands}, answer, profile)) experts += Cat(expert);
  }
  return experts;
}

}  // namespace

TEST_CASE("a tie at either cut of a filter has exactly the answers of its rules") {
  const std::string any = Allowing("tie_order", "any");
  const Tensor row = F32({1, 0, 0, -1});
  CHECK(Keepable(row, 2, 1) == "01");
  CHECK(Keepable(row, 2, 1, StrictBut(any)) == "01 02");
  CHECK(Keepable(row, 2, 1, StrictBut(Allowing("k_ties", "kept"))) == "012");
  // The shares are 0.53, 0.20, 0.20 and 0.07.
  CHECK(Keepable(row, 4, 0.6) == "01");
  CHECK(Keepable(row, 4, 0.6, StrictBut(any)) == "01 02");
  CHECK(Keepable(row, 4, 0.6, StrictBut(Allowing("p_ties", "kept"))) == "012");
  CHECK(Keepable(row, 4, 0.6, OpenProfile()) == "01 02 012");
  CHECK(Keepable(row, 2, 0.6) == "0");
  CHECK(Keepable(row, 2, 0.6, StrictBut(Allowing("k_ties", "kept"))) == "01");
}

TEST_CASE("a filter may round a share, but not one that needs no rounding") {
  const double first = 1 / (1 + std::exp(-1.0));
  CHECK(Keepable(F32({1, 0}), 2, first) == "0 01");
  CHECK(Keepable(F32({1, 0}), 2, first + 1e-4) == "01");
  CHECK(Keepable(F32({1, 0}), 2, first - 1e-4) == "0");
  CHECK(Keepable(F32({3, 3, 3, 3}), 4, 0.5) == "01");
  CHECK(Keepable(F32({0, -40}), 2, 1) == "0 01");
}

TEST_CASE("a router may confuse only the experts whose activations may round alike") {
  const RouteAttrs softmax{.activation = Activation::kSoftmax};
  const RouteAttrs sigmoid{.activation = Activation::kSigmoid};
  CHECK(Pickable(softmax, {F32({1, 3}, {1, 1.001, 1.001})}) == "1");
  CHECK(Pickable(softmax, {F32({1, 3}, {1, 1.0000001, 0})}) == "01");
  CHECK(Pickable(sigmoid, {F32({1, 3}, {8, 30, 40})}) == "12");
  CHECK(Pickable(sigmoid, {F32({1, 2}, {0, 40}), F32({0.51, 0})}) == "0");
  CHECK(Pickable(softmax, {F32({1, 2}, {0, kNaN})}) == "01");

  const Tensors halves{Tensor::Of(DType::kBF16, {1, 2}, {4, 4.03125})};
  const RouteAttrs widened{.activation = Activation::kSigmoid, .dtype = DType::kF32};
  CHECK(Pickable(sigmoid, halves) == "01");
  CHECK(Pickable(widened, halves) == "1");
  CHECK(Pickable(widened, halves, StrictBut(Allowing("loss_precision", "storage"))) == "01");
}

TEST_CASE("a mean leaves out the ignored rows, and over none is as the profile says") {
  const auto mean = [](std::initializer_list<double> targets) {
    return Case{Op::kCrossEntropy,
                EntropyAttrs{.reduction = LossReduction::kMean},
                {F32({2, 2}, {0, 0, kNaN, 0}), I64(targets)}};
  };
  CHECK(Passes(mean({1, -100}), {F32({}, {std::log(2)})}));
  CHECK_FALSE(Passes(mean({1, -100}), {F32({}, {std::log(2) / 2})}));
  CHECK_FALSE(Passes(mean({1, -100}), {F32({}, {kNaN})}));
  CHECK(Passes(mean({-100, -100}), {F32({}, {kNaN})}));
  CHECK_FALSE(Passes(mean({-100, -100}), {F32({}, {0})}));
  CHECK(Passes(mean({-100, -100}), {F32({}, {0})}, LoadProfile("liger")));
  CHECK(Judge(mean({1, -1}), StrictProfile()).malformed());
}

TEST_CASE("a finite f64 loss is not lost to an overflow on the way") {
  const auto f64 = [](const Dims& shape, std::initializer_list<double> values) {
    return Tensor::Of(DType::kF64, shape, values);
  };
  const Case smoothed{Op::kCrossEntropy,
                      EntropyAttrs{.label_smoothing = 0.75},
                      {f64({1, 3}, {0x1p1023, -0x1p1023, -0x1p1023}), I64({0})}};
  CHECK(Identical(Judge(smoothed, StrictProfile()).strict_answer()->front(), f64({1}, {0x1p1023})));
  const Case mean{Op::kCrossEntropy,
                  EntropyAttrs{.reduction = LossReduction::kMean},
                  {f64({2, 2}, {1e308, 0, 1e308, 0}), I64({1, 1})}};
  CHECK(Passes(mean, {f64({}, {std::nextafter(1e308, 0)})}));
  CHECK_FALSE(Passes(mean, {f64({}, {5e307})}));
}

TEST_CASE("a smoothed loss may be one running sum over the classes") {
  constexpr int64_t kClasses = 219;
  const Case c{Op::kCrossEntropy,
               EntropyAttrs{.label_smoothing = 0.1},
               {Tensor::Zeros(DType::kF32, {1, kClasses}), I64({0})}};
  const float each = std::log(float{kClasses});
  float loss = 0.9F * each;
  for (int64_t i = 0; i < kClasses; ++i) loss += 0.1F / kClasses * each;
  CHECK(Passes(c, {F32({loss})}));
  CHECK_FALSE(Passes(c, {F32({loss * 1.0002})}));
}

TEST_CASE("a smoothed gradient may scale the softmax by a running sum of the shares") {
  constexpr int64_t kClasses = 50'257;
  const Tensor x = Tensor::Full({1, kClasses}, Scalar::FromDouble(DType::kF32, -200));
  x.SetFlat(1, Scalar::FromDouble(DType::kF32, 0));
  const Case c{
      Op::kCrossEntropyGrad, EntropyAttrs{.label_smoothing = 0.1}, {x, I64({0}), F32({1})}};
  const auto gradient = [&](float sum_of_shares, float each) {
    const Tensor answer = Tensor::Full(x.shape(), Scalar::FromDouble(DType::kF32, -each));
    answer.SetFlat(0, Scalar::FromDouble(DType::kF32, -0.9F - each));
    answer.SetFlat(1, Scalar::FromDouble(DType::kF32, sum_of_shares - each));
    return Tensors{answer};
  };
  const float each = 0.1F / kClasses;
  float sum = 0.9F;
  for (int64_t i = 0; i < kClasses; ++i) sum += each;
  REQUIRE(std::abs(sum - 1) > 1e-3F);
  CHECK(Passes(c, gradient(sum, each)));
  CHECK_FALSE(Passes(c, gradient(1.01F, each)));
  CHECK_FALSE(Passes(c, gradient(1, 0.1F / (kClasses - 1))));
}

TEST_CASE("only cross_entropy allows the cancellation of logsumexp less the target") {
  const Tensor x = F32({1, 2}, {10'000, 10'000});
  const double cancelled = static_cast<float>(10'000 + std::numbers::ln2) - 10'000;
  CHECK(Passes({Op::kCrossEntropy, {}, {x, I64({0})}}, {F32({cancelled})}));
  CHECK_FALSE(Passes({Op::kCrossEntropy, {}, {x, I64({0})}}, {F32({0.71})}));
  CHECK_FALSE(Passes({Op::kSoftmaxCrossEntropy, {}, {x, I64({0})}}, {F32({cancelled})}));
}

TEST_CASE("an alignment is open within an expert and past its total, and nowhere else") {
  const Case c{Op::kAlignBlocks, AlignAttrs{.experts = 3, .block = 2}, {I64({2, 2}, {2, 0, 2, 2})}};
  const auto passes = [&](const Tensor& slots, const Tensor& owners = I64({0, 2, 2}),
                          double total = 6) {
    return Passes(c, {slots, owners, I64({}, {total})});
  };
  CHECK(passes(I64({1, 4, 0, 2, 3, 4})));
  CHECK(passes(I64({1, 4, 3, 0, 2, 4, 77, -5}), I64({0, 2, 2, 9})));
  CHECK_FALSE(passes(I64({1, 4, 0, 2, 3})));
  CHECK_FALSE(passes(I64({1, 4, 0, 2, 2, 4})));
  CHECK_FALSE(passes(I64({1, 0, 4, 2, 3, 4})));
  CHECK_FALSE(passes(I64({1, 0, 0, 2, 3, 4})));
  CHECK_FALSE(passes(I64({1, 4, 0, 2, 3, 4}), I64({0, 1, 2})));
  CHECK_FALSE(passes(I64({1, 4, 0, 2, 3, 4}), I64({0, 2, 2}), 4));
}

}  // namespace tiebreak
