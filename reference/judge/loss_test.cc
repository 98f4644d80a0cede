// The bounds of the softmax losses on long rows: every right order of summing passes, and where a
// few peaks hold the mass, small faults fail.
#include "reference/judge/loss.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <functional>
#include <random>
#include <span>
#include <vector>

#include "reference/judge/judge.h"

namespace tiebreak {
namespace {

constexpr int64_t kLength = 128256;
constexpr int64_t kLabel = 77;

using Logits = std::span<const float>;

float RoundedTo(DType dtype, float value) {
  return static_cast<float>(Scalar::FromDouble(dtype, value).ToDouble());
}

// The sum of exp(x - largest) over part of a row.
struct Partial {
  float largest = -HUGE_VALF;
  float sum = 0;
};

// Ways to sum the exponentials of a row, with each step rounded to `arithmetic`.
struct Summer {
  float Round(float value) const { return RoundedTo(arithmetic, value); }
  float Exp(float x, float largest) const { return Round(std::exp(Round(x - largest))); }

  float Lanes(Logits row, float largest, size_t count) const {
    std::vector<float> lanes(count);
    for (size_t i = 0; i < row.size(); ++i)
      lanes[i % count] = Round(lanes[i % count] + Exp(row[i], largest));
    float sum = 0;
    for (const float lane : lanes) sum = Round(sum + lane);
    return sum;
  }
  float Pairwise(Logits row, float largest) const {
    if (row.size() == 1) return Exp(row[0], largest);
    const size_t half = row.size() / 2;
    return Round(Pairwise(row.first(half), largest) + Pairwise(row.subspan(half), largest));
  }
  float Online(Logits row, size_t block) const {
    Partial total;
    for (size_t first = 0; first < row.size(); first += block) {
      const Logits part = row.subspan(first, std::min(block, row.size() - first));
      const float largest = std::max(total.largest, std::ranges::max(part));
      total = {largest,
               Round(Round(total.sum * Exp(total.largest, largest)) + Lanes(part, largest, 1))};
    }
    return total.sum;
  }
  std::vector<float> EveryWay(Logits row) const {
    const float largest = std::ranges::max(row);
    const std::vector<float> backward(row.rbegin(), row.rend());
    return {Lanes(row, largest, 1),  Lanes(backward, largest, 1),
            Pairwise(row, largest),  Lanes(row, largest, 8),
            Lanes(row, largest, 16), Online(row, 1),
            Online(backward, 1),     Online(row, 1024)};
  }

  DType arithmetic = DType::kF32;
};

std::vector<float> RowWith(const std::function<double(int64_t)>& logit) {
  std::vector<float> row(kLength);
  for (int64_t i = 0; i < kLength; ++i) row[i] = static_cast<float>(logit(i));
  return row;
}

// Peaks within 3 of the top, over a crowd that is 30 or more below it.
std::vector<float> Peaked(int peaks) {
  std::mt19937 random(peaks);
  const auto fraction = [&] { return static_cast<double>(random()) * 0x1p-32; };
  std::vector<float> row = RowWith([&](int64_t) { return -25 - 4 * fraction(); });
  row[kLabel] = 5;
  for (int i = 1; i < peaks; ++i) row[random() % kLength] = static_cast<float>(5 - 3 * fraction());
  return row;
}

std::vector<std::vector<float>> HardRows(DType arithmetic) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  std::normal_distribution<double> normal(0, 3);
  std::vector rows{Peaked(2), Peaked(64), RowWith([&](int64_t) { return normal(random); }),
                   RowWith([](int64_t) { return 1; })};
  for (const double slope : {1e-7, 1e-4, 0.01, 0.25})
    rows.push_back(RowWith([=](int64_t i) { return slope * static_cast<double>(i - kLength); }));
  // Beside a first term of 1, each of these is just lost, or just rounded up to twice its size.
  const double roundoff = 0.5 / static_cast<double>(SmallestNormalBits(arithmetic));
  for (const double share : {1e-3, 0.4, 0.95, 1.05, 2.9})
    rows.push_back(RowWith([=](int64_t i) { return i == 0 ? 0 : std::log(share * roundoff); }));
  return rows;
}

Tensor TensorOf(DType dtype, const Dims& shape, Logits values) {
  Tensor tensor = Tensor::Uninitialized(dtype, shape);
  for (int64_t i = 0; i < tensor.size(); ++i)
    tensor.SetFlat(i, Scalar::FromDouble(dtype, values[i]));
  return tensor;
}

Case CallOf(Op op, DType dtype, Logits row) {
  return {op, {}, {TensorOf(dtype, {std::ssize(row)}, row), Tensor::Of(DType::kI64, {}, {kLabel})}};
}

// What a kernel answers, given its sum.
std::vector<float> AnswerOf(Op op, Logits row, float sum) {
  const float largest = std::ranges::max(row);
  if (op == Op::kSoftmaxCrossEntropy) return {std::log(sum) - (row[kLabel] - largest)};
  std::vector<float> gradient;
  for (const float logit : row) gradient.push_back(std::exp(logit - largest) / sum);
  gradient[kLabel] -= 1;
  return gradient;
}

Verdict Assessed(const Judge& judge, Logits answer) {
  const Tensor& model = judge.strict_answer()->front();
  return judge.Assess(Outcome::Answer({TensorOf(model.dtype(), model.shape(), answer)}));
}

TEST_CASE("every order of summing passes on long rows") {
  const Op op = GENERATE(Op::kSoftmaxCrossEntropy, Op::kSoftmaxCrossEntropyGrad);
  for (int number = 0; const std::vector<float>& row : HardRows(DType::kF32)) {
    const Case c = CallOf(op, DType::kF32, row);
    const Judge judge(c, StrictProfile());
    CAPTURE(op, number++);
    for (const float sum : Summer().EveryWay(row)) {
      CAPTURE(sum);
      CHECK(Assessed(judge, AnswerOf(op, row, sum)).passed());
    }
  }
}

TEST_CASE("no order of summing in a narrow type fails, where the profile allows that") {
  const DType dtype = GENERATE(DType::kF16, DType::kBF16);
  for (int number = 0; std::vector<float>& row : HardRows(dtype)) {
    row.resize(8192);  // A longer sum could overflow f16.
    for (float& logit : row) logit = RoundedTo(dtype, logit);
    for (const Op op : {Op::kSoftmaxCrossEntropy, Op::kSoftmaxCrossEntropyGrad}) {
      const Case c = CallOf(op, dtype, row);
      const Judge judge(c, OpenProfile());
      for (const float sum : Summer{dtype}.EveryWay(row)) {
        CAPTURE(dtype, op, number, sum);
        CHECK_FALSE(Assessed(judge, AnswerOf(op, row, sum)).failed());
      }
    }
    ++number;
  }
}

TEST_CASE("small faults fail on a long row with a few peaks") {
  const std::vector<float> row = Peaked(GENERATE(2, 8, 64));
  const Profile& profile = GENERATE(true, false) ? StrictProfile() : OpenProfile();
  const float sum = Summer().Pairwise(row, std::ranges::max(row));
  for (const Op op : {Op::kSoftmaxCrossEntropy, Op::kSoftmaxCrossEntropyGrad}) {
    CAPTURE(op, sum);
    const Case c = CallOf(op, DType::kF32, row);
    const Judge judge(c, profile);
    std::vector<float> answer = AnswerOf(op, row, sum);
    CHECK(Assessed(judge, answer).passed());
    for (float& value : answer)
      value = op == Op::kSoftmaxCrossEntropy ? value + 0.01F : value * 1.01F;
    CHECK(Assessed(judge, answer).fault.broke == "error-bound");
    CHECK(Assessed(judge, AnswerOf(op, row, RoundedTo(DType::kBF16, sum))).fault.broke ==
          "error-bound");
  }
}

TEST_CASE("a loss's tolerance follows the terms that count, and never passes n - 1 additions") {
  const auto tolerance = [](Logits row) {
    const Op op = Op::kSoftmaxCrossEntropy;
    return LossTolerance(CallOf(op, DType::kF32, row), StrictProfile()[op]).Flat(0).ToDouble();
  };
  CHECK(tolerance(Peaked(2)) < 5e-6);
  CHECK(tolerance(Peaked(64)) < 1e-4);
  CHECK(tolerance(RowWith([](int64_t) { return 1; })) < 0x1p-23 * kLength);
}

}  // namespace
}  // namespace tiebreak
