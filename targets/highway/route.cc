// grouped_top_k. Each step takes a tile of tokens, and most are one call of a microkernel.
//
// An activation keeps the order of the scores, so without a bias or groups the experts are chosen
// by the scores themselves. Either way, the weights are made afterwards, of the chosen scores
// alone.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

#include "targets/highway/families.h"
#include "targets/highway/index_result.h"
#include "targets/highway/reals.h"

namespace tiebreak::highway {
namespace {

constexpr int64_t kTileScores = 8192;

template <class T>
std::byte* BytesOf(std::vector<T>& items) {
  return reinterpret_cast<std::byte*>(items.data());
}

// Chooses experts among those of the best groups.
template <class T>
class GroupedChooser {
 public:
  GroupedChooser(const Isa& isa, const RouteAttrs& attrs, int64_t experts)
      : isa_(isa), attrs_(attrs), size_(experts / attrs.groups) {}

  // Spoils the scores.
  void Choose(T* scores, int64_t tokens, int64_t* chosen) {
    ScoreGroups(scores, tokens * attrs_.groups);
    const int64_t kept = attrs_.groups_kept;
    kept_.resize(tokens * kept);
    places_.resize(2 * tokens * kept);
    Best(of_groups_.data(), tokens, attrs_.groups, kept, places_.data());
    // The groups that are kept move together, in the order of their numbers, which settles ties.
    isa_.select({DType::kI64, Direction::kMin, BytesOf(places_), tokens, kept, kept, kept, true},
                &places_[tokens * kept], BytesOf(kept_));
    for (int64_t token = 0, i = 0; token < tokens; ++token) {
      for (const int64_t end = i + kept; i < end; ++i) {
        std::memmove(scores + i * size_, scores + (token * attrs_.groups + kept_[i]) * size_,
                     size_ * sizeof(T));
      }
    }
    Best(scores, tokens, kept * size_, attrs_.k, chosen);
    places_.resize(tokens * attrs_.k);
    isa_.index.divide(chosen, tokens * attrs_.k, size_, places_.data());
    for (int64_t token = 0, i = 0; token < tokens; ++token) {
      for (const int64_t end = i + attrs_.k; i < end; ++i) {
        chosen[i] = kept_[token * kept + chosen[i]] * size_ + places_[i];
      }
    }
  }

 private:
  static constexpr DType kType = Reals<T>::kType;

  void Best(const T* rows, int64_t count, int64_t length, int64_t k, int64_t* places) const {
    isa_.select({kType, Direction::kMax, reinterpret_cast<const std::byte*>(rows), count, length,
                 length, k, true},
                places, nullptr);
  }

  void ScoreGroups(T* scores, int64_t count) {
    const Search groups{kType,       {kType, Direction::kMax},
                        Tie::kFirst, reinterpret_cast<const std::byte*>(scores),
                        count,       size_,
                        size_};
    of_groups_.resize(count);
    if (attrs_.group_score == GroupScore::kMax)
      return isa_.rows.values(groups, BytesOf(of_groups_));
    places_.resize(count);
    firsts_.resize(count);
    isa_.rows.winners(groups, places_.data());
    for (int64_t i = 0; i < count; ++i) {
      firsts_[i] =
          std::exchange(scores[i * size_ + places_[i]], -std::numeric_limits<T>::infinity());
    }
    isa_.rows.values(groups, BytesOf(of_groups_));
    for (int64_t i = 0; i < count; ++i) {
      of_groups_[i] += scores[i * size_ + places_[i]] = firsts_[i];
    }
  }

  const Isa& isa_;
  const RouteAttrs& attrs_;
  int64_t size_;  // Of a group.
  std::vector<T> of_groups_;
  std::vector<T> firsts_;
  std::vector<int64_t> places_;
  std::vector<int64_t> kept_;
};

template <class T>
class Router {
 public:
  Router(const Isa& isa, const Case& c)
      : isa_(isa),
        reals_(isa),
        x_(c.x()),
        attrs_(c.attrs.As<RouteAttrs>()),
        experts_(x_.shape()[1]),
        k_(attrs_.k),
        together_(std::min(std::max<int64_t>(kTileScores / experts_, 1), x_.shape()[0])),
        by_scores_(!HasAllOperands(c) && attrs_.groups_kept == attrs_.groups),
        softmax_(attrs_.activation == Activation::kSoftmax),
        grouped_(isa, attrs_, experts_),
        scores_(std::make_unique_for_overwrite<T[]>(together_ * experts_)),
        chosen_(RoomFor(x_.dtype(), together_ * k_)),
        weights_(together_ * k_),
        largest_(together_),
        sums_(together_) {
    if (!HasAllOperands(c)) return;
    bias_.resize(experts_);
    RealReader<T> reader(isa, c.inputs[1], Grid::Of(c.inputs[1]));
    ForEachPart(experts_, kTile, [&](int64_t first, int64_t count) {
      std::copy_n(reader.Next(count), count, &bias_[first]);
    });
  }

  void Run(const Tensor& weights, const Tensor& indices) {
    const bool copies = attrs_.activation == Activation::kNone && !attrs_.renormalize &&
                        attrs_.scale == 1 && weights.dtype() == x_.dtype();
    const auto spare = RoomFor(x_.dtype(), together_ * experts_);
    Reader reader(isa_, x_);
    IndexResult result(indices);
    ForEachPart(x_.shape()[0], together_, [&](int64_t first, int64_t tokens) {
      std::byte* const to = weights.origin() + first * k_ * SizeOf(weights.dtype());
      result.Fill(first * k_, tokens * k_, [&](int64_t* experts) {
        const std::byte* const raw = reader.Next(tokens * experts_, spare.get());
        std::byte* const chosen = copies ? to : chosen_.get();
        if (by_scores_) {
          ChooseByScores(raw, tokens, experts, chosen);
        } else {
          ChooseActivated(raw, tokens, experts, chosen);
        }
        if (copies) return;
        Weigh(tokens, experts);
        reals_.Store(weights_.data(), tokens * k_, weights.dtype(), to);
      });
    });
  }

 private:
  // A softmax that is renormalised among the chosen needs no sum over the others.
  bool needs_totals() const { return softmax_ && !(by_scores_ && attrs_.renormalize); }

  const T* Promoted(const std::byte* raw, int64_t tokens) {
    const T* const scores = reals_.From(x_.dtype(), raw, tokens * experts_, scores_.get());
    for (int64_t i = 0; softmax_ && i < tokens; ++i) {
      const SoftmaxTotals totals = reals_.totals(scores + i * experts_, experts_);
      largest_[i] = static_cast<T>(totals.largest);
      sums_[i] = static_cast<T>(SumOrNaN(totals));
    }
    return scores;
  }

  void ChooseByScores(const std::byte* raw, int64_t tokens, int64_t* experts, std::byte* chosen) {
    isa_.select({x_.dtype(), Direction::kMax, raw, tokens, experts_, experts_, k_, true}, experts,
                chosen);
    if (needs_totals()) Promoted(raw, tokens);
  }

  void ChooseActivated(const std::byte* raw, int64_t tokens, int64_t* experts, std::byte* chosen) {
    T* const scores = scores_.get();
    Activate(Promoted(raw, tokens), tokens, scores);
    auto* const bytes = reinterpret_cast<std::byte*>(scores);
    for (int64_t i = 0; !bias_.empty() && i < tokens; ++i) {
      isa_.arithmetic.combine(Reals<T>::kType, Reduction::kAdd, BytesOf(bias_), experts_,
                              bytes + i * experts_ * sizeof(T));
    }
    if (attrs_.groups_kept < attrs_.groups) {
      grouped_.Choose(scores, tokens, experts);
    } else {
      isa_.select({Reals<T>::kType, Direction::kMax, bytes, tokens, experts_, experts_, k_, true},
                  experts, nullptr);
    }
    VisitUnsigned(SizeOf(x_.dtype()), [&]<class E>(E) {
      const E* row = reinterpret_cast<const E*>(raw);
      E* const to = reinterpret_cast<E*>(chosen);
      for (int64_t i = 0; i < tokens * k_; row += experts_) {
        for (const int64_t end = i + k_; i < end; ++i) to[i] = row[experts[i]];
      }
    });
  }

  void Activate(const T* scores, int64_t tokens, T* to) const {
    if (attrs_.activation == Activation::kSigmoid)
      return reals_.sigmoid(scores, tokens * experts_, to);
    if (!softmax_ && scores != to) std::copy_n(scores, tokens * experts_, to);
    for (int64_t i = 0; softmax_ && i < tokens; ++i) {
      reals_.exponentiate(scores + i * experts_, experts_, {largest_[i], 1.0 / sums_[i]},
                          to + i * experts_);
    }
  }

  void Weigh(int64_t tokens, int64_t* experts) {
    T* const weights = weights_.data();
    const int64_t k = k_;
    const T* const chosen = reals_.From(x_.dtype(), chosen_.get(), tokens * k, weights);
    if (softmax_) {
      Exponentiate(chosen, tokens, experts);
    } else if (attrs_.activation == Activation::kSigmoid) {
      reals_.sigmoid(chosen, tokens * k, weights);
    } else if (chosen != weights) {
      std::copy_n(chosen, tokens * k, weights);
    }
    T* const sums = sums_.data();
    if (!softmax_) std::fill_n(sums, tokens, 1);
    if (attrs_.renormalize) {
      for (int64_t token = 0; token < tokens; ++token) sums[token] *= 0;  // A NaN stays.
      ForEachWeight(tokens, [=](int64_t token, int64_t i) { sums[token] += weights[i]; });
    }
    for (int64_t token = 0; token < tokens; ++token) sums[token] = 1 / sums[token];
    ForEachWeight(tokens, [=, scale = static_cast<T>(attrs_.scale)](int64_t token, int64_t i) {
      weights[i] = weights[i] * sums[token] * scale;
    });
  }

  // Leaves a sum of NaN for a token that has no softmax, whose experts all tie.
  void Exponentiate(const T* chosen, int64_t tokens, int64_t* experts) {
    T* const weights = weights_.data();
    T* const largest = largest_.data();
    const bool totalled = needs_totals();
    for (int64_t token = 0, k = k_; token < tokens; ++token) {
      if (!totalled) {
        largest[token] = chosen[token * k];
        sums_[token] = std::isfinite(largest[token]) ? 1 : NAN;
      }
      if (std::isnan(sums_[token])) std::iota(experts + token * k, experts + (token + 1) * k, 0);
    }
    ForEachWeight(tokens,
                  [=](int64_t token, int64_t i) { weights[i] = chosen[i] - largest[token]; });
    reals_.exponentiate(weights, tokens * k_, {0}, weights);
  }

  // The long loop is the inner one, since k is small.
  void ForEachWeight(int64_t tokens, const auto& visit) const {
    for (int64_t place = 0, k = k_; place < k; ++place) {
#pragma GCC unroll 4
      for (int64_t token = 0; token < tokens; ++token) visit(token, token * k + place);
    }
  }

  const Isa& isa_;
  Reals<T> reals_;
  const Tensor& x_;
  const RouteAttrs& attrs_;
  int64_t experts_;
  int64_t k_;
  int64_t together_;  // The tokens of a tile.
  bool by_scores_;
  bool softmax_;
  GroupedChooser<T> grouped_;
  std::vector<T> bias_;
  std::unique_ptr<T[]> scores_;
  std::unique_ptr<std::byte[]> chosen_;  // Their scores, as given.
  std::vector<T> weights_;
  std::vector<T> largest_;  // Of each token's softmax.
  std::vector<T> sums_;
};

void CheckCall(const Case& c) {
  const auto& attrs = c.attrs.As<RouteAttrs>();
  Require(c.x().rank() == 2, "scores must be a matrix");
  const int64_t experts = c.x().shape()[1];
  Require(!HasAllOperands(c) || c.inputs[1].shape() == Dims{experts},
          "bias must have one element for each expert");
  const int64_t least = attrs.group_score == GroupScore::kTop2Sum ? 2 : 1;
  Require(attrs.groups > 0 && experts % attrs.groups == 0 && experts / attrs.groups >= least,
          "the experts must divide into groups of ", least, " or more");
  Require(attrs.groups_kept > 0 && attrs.groups_kept <= attrs.groups,
          "groups_kept must lie in [1, ", attrs.groups, "]");
  const int64_t most = experts / attrs.groups * attrs.groups_kept;
  Require(attrs.k >= 0 && attrs.k <= most, "k must lie in [0, ", most, "]");
}

}  // namespace

Tensors Route(const Isa& isa, const Case& c, const Allocate& allocate) {
  CheckCall(c);
  const auto& attrs = c.attrs.As<RouteAttrs>();
  const Dims shape = c.x().shape().With(1, attrs.k);
  const Tensor weights = allocate(ResultType(c), shape);
  const Tensor indices = allocate(attrs.index_dtype, shape);
  if (indices.size() > 0) {
    VisitReal(c.x().dtype() == DType::kF64 || c.inputs.back().dtype() == DType::kF64,
              [&]<class T>(T) { Router<T>(isa, c).Run(weights, indices); });
  }
  return {weights, indices};
}

}  // namespace tiebreak::highway
