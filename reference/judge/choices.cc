#include "reference/judge/choices.h"

#include "reference/profile.h"

namespace tiebreak {

void Append(std::string& text, const Element& element) {
  text += Cat(element.value, " at index ", element.index);
}

int64_t ChoiceExaminer::parts() const {
  const Tensor& indices = model_.back();
  return indices.size() > 0 ? indices.size() / indices.shape()[axis_] : 0;
}

Place ChoiceExaminer::Locate(int64_t row, const Rules& rules) const {
  const Flaw flaw = *FlawIn(row, rules);
  const Subspans rows = Subspans::Over(model_.back().shape(), {axis_});
  const bool in_indices = flaw.role == Role::kIndex && answer_.back().present();
  return {in_indices ? answer_.size() - 1 : 0, Ravel(rows.CoordsOf(row, flaw.place), rows.shape)};
}

Breach ChoiceExaminer::Explain(int64_t row) const {
  Breach breach = FlawIn(row, OpenProfile()[call_.op])->breach;
  breach.detail = Describe(row, OpenProfile()[call_.op]);
  return breach;
}

std::string ChoiceExaminer::Describe(int64_t row, const Rules& rules) const {
  return Cat(parts() > 1 ? Cat("in row ", row, ", ") : "", FlawIn(row, rules)->breach.detail);
}

std::optional<Flaw> ChoiceExaminer::ReadPicks(int64_t row, const Tensor& candidates,
                                              Picks& picks) const {
  const Tensor& indices = IndicesOf(row);
  int64_t padding = indices.size() - candidates.size();
  picks.Reset(candidates.size(), indices.size());
  for (int64_t place = 0; place < indices.size(); ++place) {
    const int64_t index = indices.Flat(place).ToInt();
    if (index == kNoIndex && padding-- > 0) continue;
    if (index == kNoIndex && call_.op == Op::kRaggedTopK)
      return Flaw{Role::kIndex, place, {"left-out", "there is padding, though elements are left"}};
    if (index >= candidates.size() && index < call_.x().shape()[axis_]) {
      return Flaw{
          Role::kIndex,
          place,
          {"length", Cat("index ", index, " is past the row's length of ", candidates.size())}};
    }
    if (index < 0 || index >= candidates.size()) {
      return Flaw{Role::kIndex,
                  place,
                  {"index-range", Cat("index ", indices.Flat(place), " names none of the ",
                                      candidates.size(), " elements to choose from")}};
    }
    if (picks.taken[index] != 0)
      return Flaw{Role::kIndex, place, {"distinct", Cat("index ", index, " is given twice")}};
    picks.Add(index, place);
  }
  return std::nullopt;
}

std::optional<Flaw> ChoiceExaminer::CheckValues(int64_t row, const Tensor& candidates,
                                                const Picks& picks, const Rules& rules) const {
  const Tensor& values = ValuesOf(row);
  if (answer_.size() == 1 || !values.present()) return std::nullopt;
  for (const auto [index, place] : picks.list) {
    if (!LegalCopy(values.Flat(place), candidates.Flat(index), rules))
      return Flaw{Role::kData, place,
                  NotTheElementNamed(values.Flat(place), candidates.Flat(index))};
  }
  return std::nullopt;
}

}  // namespace tiebreak
