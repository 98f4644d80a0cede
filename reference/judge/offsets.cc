// The offset conversions and one_hot have one right result.
#include "reference/judge/families.h"

namespace tiebreak {
namespace {

class OffsetsFamily : public FamilyJudge {
 public:
  std::unique_ptr<Examiner> Examine(const Case&, const Model& model,
                                    const Tensors& answer) const override {
    return std::make_unique<CopyExaminer>(model, answer);
  }

  Ops Under(Rule) const override { return {}; }
};

}  // namespace

const FamilyJudge& OffsetsJudge() {
  static const OffsetsFamily kFamily;
  return kFamily;
}

}  // namespace tiebreak
