// The fuzzer of every file format that is read: bad input must end in a message, never a crash.
#include <cstdlib>

#include "core/files/case_json.h"
#include "core/files/known_file.h"
#include "core/files/npy.h"
#include "reference/profile.h"

namespace tiebreak {
namespace {

// A short file can rightly ask for gigabytes, which no engine allows.
constexpr int64_t kLargestTensorBytes = 1 << 16;

// What was read must come back the same after it has been written.
void RoundTripCase(std::string_view text) {
  const Spill spill = [](const Tensor&) -> std::string { throw InputError("too large to list"); };
  const std::string written =
      FormatJson(ToJson(ReadScenario(ParseJson(text), "/nonexistent"), spill));
  try {
    if (FormatJson(ToJson(ReadScenario(ParseJson(written), {}), spill)) == written) return;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it aborts below.
  }
  std::abort();
}

void RoundTripNpy(std::string_view bytes) {
  const Tensor tensor = ParseNpy(bytes);
  if (!Identical(tensor, ParseNpy(FormatNpy(tensor)))) std::abort();
}

template <class Reader>
void Offer(std::string_view bytes, const Reader& read) {
  try {
    read(bytes);
  } catch (const InputError&) {   // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  } catch (const InvalidCase&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace
}  // namespace tiebreak

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tiebreak;  // NOLINT(google-build-using-namespace)
  LimitTensorBytes(kLargestTensorBytes);
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  Offer(bytes, RoundTripNpy);
  Offer(bytes, RoundTripCase);
  Offer(bytes, ParseProfile);
  Offer(bytes, [](std::string_view text) { ParseKnownFindings(ParseJson(text), "/nonexistent"); });
  return 0;
}
