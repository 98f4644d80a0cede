#include "targets/mutants/mutants.h"

#include "targets/host/kernel_target.h"
#include "targets/mutants/parts.h"

namespace tiebreak {

std::span<const Mutant> AllMutants() {
  static const std::vector<Mutant> kMutants = [] {
    std::vector<Mutant> all;
    for (const auto& more :
         {mutants::Ordering(), mutants::Sizes(), mutants::Indexing(), mutants::PoolingAndLosses(),
          mutants::MemoryAndState(), mutants::Selection(), mutants::RoutingAndSearch()}) {
      all.insert(all.end(), more.begin(), more.end());
    }
    return all;
  }();
  return kMutants;
}

const Mutant& FindMutant(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Mutant& mutant : AllMutants()) names.push_back(mutant.name);
  return AllMutants()[Choose(name, names, "mutant")];
}

TargetGroup OpenMutants(const std::vector<Mutant>& mutants, Ops correct) {
  Abilities abilities{.ops = correct & highway::Operators()};
  for (const Mutant& mutant : mutants) abilities.ops.Add(mutant.op);
  // Where two are for one operator, the first to go wrong answers.
  const Kernel kernel = [mutants](const Case& c, const Allocate& allocate) -> Tensors {
    const auto gets = [&](const Mutant& mutant) { return mutant.op == c.op; };
    const auto first = std::ranges::find_if(mutants, gets);
    if (first == mutants.end())
      return highway::Compute(highway::RunnableIsas().front(), c, allocate);
    if (first->unchecked) return first->kernel(c, allocate);
    Tensors right = first->correct != nullptr ? first->correct(c) : mutants::CorrectResults(c);
    if (c.x().size() == 0 || right.front().size() == 0) return right;
    for (const Mutant& mutant : mutants) {
      if (!gets(mutant)) continue;
      Tensors answer = mutant.kernel(c, allocate);
      if (!AllIdentical(answer, right)) return answer;
    }
    return right;
  };
  TargetGroup group;
  group.push_back(MakeKernelTarget("mutant", kernel, abilities));
  return group;
}

}  // namespace tiebreak
