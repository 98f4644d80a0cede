#include "properties/falsify.h"

#include <rapidcheck.h>

#include "fuzz/generate/families.h"
#include "fuzz/generate/recipe.h"
#include "fuzz/shrink/shrinker.h"
#include "reference/judge/judge.h"

namespace tiebreak {
namespace {

constexpr int64_t kMostElements = 600;

// The traits of a valid case that breaks the property.
std::optional<Traits> Breaks(const Property& property, const Case& c, Traits allowed,
                             std::optional<Counterexample>& last) {
  const Judge judge(c, StrictProfile());
  const Traits traits = TraitsOf(c, judge);
  const std::string complaint = judge.strict_answer() && allowed.HasAll(traits) ? property(c) : "";
  if (complaint.empty()) return std::nullopt;
  last = {c, complaint};
  return traits;
}

}  // namespace

std::optional<Counterexample> Falsify(Ops ops, int count, const Property& property) {
  const Scope scope({.interpreted = true}, StrictProfile(), ops, kMostElements);
  std::optional<Counterexample> last;
  const Predicate fails = [&](const Case& c, Traits allowed) {
    return Breaks(property, c, allowed, last);
  };
  std::optional<Traits> traits;
  const auto testable = [&] {
    const auto bytes = *rc::gen::container<std::vector<uint8_t>>(
        Recipe::kMaxBytes, rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint8_t>()));
    const Case c = Decode(Recipe::Of(bytes), scope).call;
    RC_PRE(Judge(c, StrictProfile()).strict_answer().has_value());
    traits = fails(c, Traits::All());
    return !traits;
  };
  rc::detail::TestParams params;
  params.seed = 1;
  params.maxSuccess = count;
  params.disableShrinking = true;  // It would shrink the bytes, and not the case.
  const rc::detail::TestResult result =
      rc::detail::checkTestable(testable, rc::detail::TestMetadata(), params);
  if (result.is<rc::detail::SuccessResult>()) return std::nullopt;
  if (traits) {
    Shrinker shrinker(last->call, *traits, GeneratorOf(last->call.op), fails, [] { return false; });
    shrinker.Run();
    return last;
  }
  std::ostringstream message;  // An exception was thrown.
  rc::detail::printResultMessage(result, message);
  throw std::logic_error(message.str());
}

}  // namespace tiebreak
