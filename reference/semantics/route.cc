// grouped_top_k: the best experts by score plus bias, among those of the best groups.
#include "reference/semantics/route.h"

#include <algorithm>

#include "reference/semantics/families.h"
#include "reference/semantics/select.h"

namespace tiebreak {
namespace {

void CheckCall(const Case& c) {
  const auto& attrs = c.attrs.As<RouteAttrs>();
  Require(c.x().rank() == 2, "scores ", c.x().shape(), " must have the shape [tokens, experts]");
  const int64_t experts = c.x().shape()[1];
  Require(c.inputs[1].shape() == Dims{experts}, "bias ", c.inputs[1].shape(), " must have shape ",
          Dims{experts});
  Require(attrs.groups > 0 && attrs.groups <= experts && experts % attrs.groups == 0, experts,
          " experts do not divide into ", attrs.groups, " groups");
  Require(attrs.groups_kept > 0 && attrs.groups_kept <= attrs.groups, "groups_kept is ",
          attrs.groups_kept, "; it must lie in [1, ", attrs.groups, "]");
  Require(attrs.group_score == GroupScore::kMax || experts > attrs.groups,
          "top2_sum needs two experts in each group");
  CheckK(c.op, attrs.k, experts / attrs.groups * attrs.groups_kept);
  RequireInput(experts <= kMostExperts, "grouped_top_k is limited to ", kMostExperts, " experts");
}

// In f32, or in f64 for f64.
Scalar Sum(Scalar a, Scalar b) {
  return Scalar::FromDouble(a.dtype == DType::kF64 ? a.dtype : DType::kF32,
                            a.ToDouble() + b.ToDouble());
}

// Routes one token after another, in memory that it reuses.
class Router {
 public:
  explicit Router(const Case& c)
      : attrs_(c.attrs.As<RouteAttrs>()),
        bias_(c.inputs[1]),
        size_(bias_.size() / attrs_.groups),
        biased_(
            Tensor::Uninitialized(Sum(bias_.Flat(0), bias_.Flat(0)).dtype, {attrs_.groups, size_})),
        groups_(biased_, 1),
        group_scores_(Tensor::Uninitialized(biased_.dtype(), {attrs_.groups})),
        kept_scores_(Tensor::Uninitialized(biased_.dtype(), {attrs_.groups_kept * size_})) {}

  // Best first. The next call overwrites them.
  const std::vector<int64_t>& ChosenExperts(const Tensor& scores) {
    for (int64_t i = 0; i < scores.size(); ++i)
      biased_.SetFlat(i, Sum(scores.Flat(i), bias_.Flat(i)));
    if (attrs_.groups_kept == attrs_.groups)
      return ranker_.Leading(biased_, biased_.size(), attrs_.k);
    for (int64_t group = 0; group < attrs_.groups; ++group) {
      const Tensor& members = groups_[group];
      const std::vector<int64_t>& best = ranker_.Leading(members, size_, 2);
      group_scores_.SetFlat(group, attrs_.group_score == GroupScore::kMax
                                       ? members.Flat(best[0])
                                       : Sum(members.Flat(best[0]), members.Flat(best[1])));
    }
    kept_ = ranker_.Leading(group_scores_, attrs_.groups, attrs_.groups_kept);
    std::ranges::sort(kept_);
    for (int64_t position = 0; const int64_t group : kept_) {
      for (int64_t i = 0; i < size_; ++i)
        kept_scores_.SetFlat(position++, biased_.Flat(group * size_ + i));
    }
    std::vector<int64_t>& chosen = ranker_.Leading(kept_scores_, kept_scores_.size(), attrs_.k);
    for (int64_t& expert : chosen) expert = kept_[expert / size_] * size_ + expert % size_;
    return chosen;
  }

 private:
  const RouteAttrs& attrs_;
  const Tensor& bias_;
  int64_t size_;  // Of a group.
  Tensor biased_;
  RowCursor groups_;
  Tensor group_scores_;
  Tensor kept_scores_;
  std::vector<int64_t> kept_;
  Ranker ranker_{Order::OfSorting(Direction::kMax)};
};

}  // namespace

Tensors EvaluateRoute(const Case& c, Evaluation& evaluation) {
  CheckCall(c);
  const auto& attrs = c.attrs.As<RouteAttrs>();
  if (attrs.k == 0) evaluation.Note(Rule::kZeroK);
  const Dims shape = c.x().shape().With(1, attrs.k);
  const Tensor values = Tensor::Uninitialized(c.x().dtype(), shape);
  const Tensor indices = Tensor::Uninitialized(attrs.index_dtype, shape);
  const RowCursor tokens(c.x(), 1);
  Router router(c);
  for (int64_t token = 0, position = 0; position < indices.size(); ++token) {
    const Tensor& scores = tokens[token];
    for (const int64_t expert : router.ChosenExperts(scores)) {
      values.SetFlat(position, scores.Flat(expert));
      indices.SetFlat(position++, evaluation.Index(attrs.index_dtype, expert));
    }
  }
  return {values, indices};
}

}  // namespace tiebreak
