#include "cli/commands/probe_cases.h"

#include "reference/semantics/reduce.h"

#include <utility>

namespace tiebreak {
namespace {

using Reading = std::vector<std::pair<int64_t, const char*>>;

Scalar Number(DType dtype, int64_t value) { return Scalar::FromInt(dtype, value); }

using Planted = std::vector<std::pair<int64_t, Scalar>>;

Tensor RowOf(int64_t size, Scalar fill, const Planted& planted) {
  const Tensor x = Tensor::Full({size}, fill);
  for (const auto& [position, value] : planted) x.SetFlat(position, value);
  return x;
}

// A reduction of one row.
Case Row(Op op, int64_t size, Scalar fill, const Planted& planted) {
  return {op, ReduceAttrs{.axes = Dims{0}}, {RowOf(size, fill, planted)}};
}

// The meaning of the position that a reduction gave, or of the one whose element it gave.
std::string Meaning(const Case& c, const Tensor& answer, const Reading& positions) {
  const Scalar got = answer.Flat(0);
  for (const auto& [position, meaning] : positions) {
    const Scalar element = c.x().Flat(position);
    const bool match = GivesIndices(c.op) ? got.ToInt() == position
                                          : got == element || (got.IsNaN() && element.IsNaN());
    if (match) return meaning;
  }
  return "something else";
}

ProbeCase Ties(Op op) {
  const int64_t best = DirectionOf(op) == Direction::kMax ? 1 : 0;
  return {Rule::kTies,
          op,
          "three equal winners",
          kAllTypes,
          [=](DType dtype, int64_t size) {
            const Scalar winner = Number(dtype, best);
            return Row(op, size, Number(dtype, 1 - best),
                       {{1, winner}, {size / 2, winner}, {size - 1, winner}});
          },
          [](const Case& c, const Tensor& answer) {
            const int64_t size = c.x().size();
            return Meaning(c, answer,
                           {{1, "the first"}, {size / 2, "the middle"}, {size - 1, "the last"}});
          }};
}

// `place` is 0, 1 or 2 for first, in the middle or last.
ProbeCase NaN(Op op, int64_t place) {
  static constexpr std::array kPlaces{"a NaN first", "a NaN in the middle", "a NaN last"};
  const int64_t best = DirectionOf(op) == Direction::kMax ? 5 : -5;
  return {Rule::kNaN,
          op,
          kPlaces[static_cast<size_t>(place)],
          kFloatTypes,
          [=](DType dtype, int64_t size) {
            return Row(op, size, Number(dtype, 1),
                       {{place * (size - 1) / 2, Scalar::QuietNaN(dtype)},
                        {size - 2, Number(dtype, best)}});
          },
          [=](const Case& c, const Tensor& answer) {
            const int64_t size = c.x().size();
            return Meaning(c, answer,
                           {{place * (size - 1) / 2, "NaN wins"}, {size - 2, "NaN is skipped"}});
          }};
}

ProbeCase Zeros(Op op, bool negative_first) {
  return {Rule::kZeros,
          op,
          negative_first ? "-0, then +0" : "+0, then -0",
          kFloatTypes,
          [=](DType dtype, int64_t size) {
            const Scalar first{dtype, negative_first ? SignBit(dtype) : 0};
            return Row(op, size, Number(dtype, -1),
                       {{1, first}, {size - 2, {dtype, first.bits ^ SignBit(dtype)}}});
          },
          [=](const Case& c, const Tensor& answer) {
            return Meaning(c, answer,
                           {{1, negative_first ? "-0" : "+0"},
                            {c.x().size() - 2, negative_first ? "+0" : "-0"}});
          }};
}

ProbeCase Denormals(Op op) {
  return {Rule::kDenormals,
          op,
          "one among zeros",
          kFloatTypes,
          [=](DType dtype, int64_t size) {
            return Row(op, size, {dtype, 0}, {{size / 2, {dtype, 1}}});
          },
          [](const Case& c, const Tensor& answer) {
            const bool counts = Meaning(c, answer, {{c.x().size() / 2, ""}}).empty();
            return counts ? "it counts" : "it is taken for 0";
          }};
}

ProbeCase EmptyAxis(Op op) {
  return {Rule::kEmptyAxis,
          op,
          "no elements",
          kAllTypes,
          [=](DType dtype, int64_t) { return Row(op, 0, {dtype, 0}, {}); },
          [](const Case& c, const Tensor& answer) {
            const bool identity = answer.Flat(0) == Scalar::Lowest(c.x().dtype());
            return identity && c.op == Op::kReduceMax ? "the identity"
                                                      : Cat("gives ", answer.Flat(0));
          }};
}

// The index is -1, or else the first one past the end. The data is 1, ..., 1, 2.
ProbeCase StrayIndex(Op op, Rule rule) {
  const bool negative = rule == Rule::kNegativeIndex;
  const bool scatter = op == Op::kScatterElements;
  return {rule,
          op,
          negative ? "index -1" : "index n",
          kAllTypes - DTypes{DType::kBool},
          [=](DType dtype, int64_t size) {
            Case c(op, {}, {RowOf(size, Number(dtype, 1), {{size - 1, Number(dtype, 2)}})});
            c.inputs.push_back(Tensor::Full({1}, Number(DType::kI64, negative ? -1 : size)));
            if (scatter) c.inputs.push_back(Tensor::Full({1}, Number(dtype, 3)));
            return c;
          },
          [=](const Case& c, const Tensor& answer) -> std::string {
            const Scalar mark = Number(c.x().dtype(), scatter ? 3 : 2);
            if (answer.Flat(answer.size() - 1) == mark) return negative ? "wraps" : "clamps";
            if (scatter) return Identical(answer, c.x()) ? "is skipped" : "writes elsewhere";
            return answer.Flat(0).IsNaN()    ? "gives NaN"
                   : answer.Flat(0).IsZero() ? "gives 0"
                                             : "gives another value";
          }};
}

// Every update goes to one element. They are 1, 0, ..., 0, 4, 2.
ProbeCase Duplicates(Reduction reduction) {
  const bool add = reduction == Reduction::kAdd;
  return {
      Rule::kDuplicates,
      Op::kScatterElements,
      Cat("all to one element, reduction ", reduction),
      kAllTypes - DTypes{DType::kBool},
      [=](DType dtype, int64_t size) {
        const Tensor updates = RowOf(
            size, {dtype, 0},
            {{0, Number(dtype, 1)}, {size - 2, Number(dtype, 4)}, {size - 1, Number(dtype, 2)}});
        return Case{Op::kScatterElements,
                    ScatterAttrs{.reduction = reduction},
                    {Tensor::Zeros(dtype, {size}), Tensor::Zeros(DType::kI64, {size}), updates}};
      },
      [=](const Case&, const Tensor& answer) {
        const double got = answer.Flat(0).ToDouble();
        if (add) return got == 7 ? "all are added" : "some are lost";
        return got == 1 ? "the first stays" : got == 2 ? "the last stays" : "another stays";
      }};
}

// All but the first of a row are equal, and better than it.
ProbeCase TieOrder(Op op) {
  const bool sort = op == Op::kSort;
  return {sort ? Rule::kStability : Rule::kTieOrder,
          op,
          "a run of equal values",
          kAllTypes,
          [=](DType dtype, int64_t size) {
            const Tensor x =
                RowOf(size, Number(dtype, sort ? 0 : 1), {{0, Number(dtype, sort ? 1 : 0)}});
            return Case{op, sort ? SelectAttrs{} : SelectAttrs{.k = 3}, {x}};
          },
          [](const Case&, const Tensor& indices) {
            const bool rising = Join(indices.Slice({0}, {3})) == "1, 2, 3";
            return rising ? "lower indices first" : "another order";
          }};
}

ProbeCase NaNOrder(Op op, bool negative) {
  const bool sort = op == Op::kSort;
  return {Rule::kNaNOrder,
          op,
          negative ? "a NaN with its sign bit set" : "a NaN",
          kFloatTypes,
          [=](DType dtype, int64_t size) {
            const Scalar nan{dtype, Scalar::QuietNaN(dtype).bits | (negative ? SignBit(dtype) : 0)};
            return Case{op,
                        sort ? SelectAttrs{} : SelectAttrs{.k = size},
                        {RowOf(size, Number(dtype, 1), {{size / 2, nan}})}};
          },
          [=](const Case&, const Tensor& indices) {
            const auto at = [&](int64_t place) {
              return indices.Flat(place).ToInt() == indices.size() / 2;
            };
            if (!at(0) && !at(indices.size() - 1)) return "among the numbers";
            return at(0) != sort ? "greatest" : "least";
          }};
}

}  // namespace

std::vector<ProbeCase> ProbeCases() {
  std::vector<ProbeCase> probes{Ties(Op::kArgmax), Ties(Op::kArgmin)};
  for (const Op op : {Op::kArgmax, Op::kArgmin, Op::kReduceMax, Op::kReduceMin}) {
    for (int64_t place = 0; place < 3; ++place) probes.push_back(NaN(op, place));
  }
  const Ops maxima{Op::kArgmax, Op::kReduceMax};
  for (const Op op : maxima) probes.insert(probes.end(), {Zeros(op, true), Zeros(op, false)});
  for (const Op op : maxima) probes.push_back(Denormals(op));
  for (const Op op : maxima) probes.push_back(EmptyAxis(op));
  for (const Rule rule : {Rule::kNegativeIndex, Rule::kOutOfRange}) {
    for (const Op op : {Op::kGather, Op::kGatherElements, Op::kScatterElements}) {
      probes.push_back(StrayIndex(op, rule));
    }
  }
  probes.insert(probes.end(), {Duplicates(Reduction::kNone), Duplicates(Reduction::kAdd)});
  for (const Op op : {Op::kTopK, Op::kSort})
    probes.insert(probes.end(), {TieOrder(op), NaNOrder(op, false), NaNOrder(op, true)});
  return probes;
}

}  // namespace tiebreak
