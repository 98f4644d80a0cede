// What bridge.py calls, so that our kernels and the judge are timed on the very arrays that the
// peers are.
#include <hwy/targets.h>
#include <sys/mman.h>

#include <iostream>

#include "bench/heap_watch.h"
#include "bench/stream_read.h"
#include "core/files/attrs_json.h"
#include "core/files/npy.h"
#include "reference/judge/judge.h"
#include "targets/highway/kernels.h"

namespace tiebreak {

namespace {

// NumPy asks for huge pages from 4 MB up, and page faults would otherwise be most of our time.
Tensor AllocateAsNumPy(DType dtype, const Dims& shape) {
  Tensor result = AllocateOnHeap(dtype, shape);
  if (const int64_t bytes = result.size() * SizeOf(dtype); bytes >= 1 << 22) {
    const auto skipped = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(result.origin()) % 4096);
    madvise(result.origin() + skipped, bytes - skipped, MADV_HUGEPAGE);
  }
  return result;
}

bool PassesUnder(const Profile& profile, const Case& c, const Tensors& results) {
  const Verdict verdict = Judge(c, profile).Assess(Outcome::Answer(results));
  if (verdict.failed()) std::cerr << verdict.fault.detail << '\n';
  return verdict.passed();
}

struct Call {
  Tensors Run() const {
    return highway::Compute(highway::RunnableIsas().front(), c, AllocateAsNumPy, &pool);
  }

  Case c;
  highway::ThreadPool pool;
  Tensors results;
  std::string answer;  // The last result, as a .npy file.
};

Tensors ViewsOf(const Json& arrays) {
  Tensors views;
  for (const Json& array : arrays) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address of an array.
    auto* const origin = reinterpret_cast<std::byte*>(AsInt(array.at("address")));
    views.emplace_back(Parse<DType>(AsText(array.at("dtype")), "type"), AsDims(array.at("shape")),
                       AsDims(array.at("strides")), origin);
  }
  return views;
}

Case CaseOf(const Json& request) {
  const auto op = Parse<Op>(AsText(request.at("op")), "operator");
  return {op, ReadAttrs(op, request.at("attrs")), ViewsOf(request.at("inputs"))};
}

}  // namespace

extern "C" {

// Before any other call.
void KeepToAvx2() { hwy::DisableTargets(HWY_AVX2 - 1); }

const char* IsaName() {
  static const std::string kName = highway::RunnableIsas().front().name;
  return kName.c_str();
}

// Runs the call once. Null, after a message, if that fails.
Call* Prepare(const char* request, int threads) try {
  auto call = std::make_unique<Call>();
  call->c = CaseOf(ParseJson(request));
  if (threads > 1) call->pool = highway::MakeThreadPool(threads);
  call->results = call->Run();
  call->answer = FormatNpy(call->results.back());
  return call.release();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return nullptr;
}

// Runs the reference and the judge on a call's "results", under its "profile".
bool Passes(const char* request) {
  const Json json = ParseJson(request);
  return PassesUnder(LoadProfile(AsText(json.at("profile"))), CaseOf(json),
                     ViewsOf(json.at("results")));
}

bool PassesStrict(const Call* call) { return PassesUnder(StrictProfile(), call->c, call->results); }

void Release(const Call* call) { delete call; }

// As with the peers, the time includes allocating the results.
void Run(const Call* call) { call->Run(); }

uint32_t Read(const Call* call) {
  uint32_t folded = 0;
  for (const Tensor& input : call->c.inputs) folded ^= StreamRead(input.Footprint());
  return folded;
}

const char* Answer(const Call* call, int64_t* size) {
  *size = std::ssize(call->answer);
  return call->answer.data();
}

int64_t TemporaryBytes(const Call* call) {
  return LargestAllocation([&] {
    auto result = call->results.begin();
    highway::Compute(highway::RunnableIsas().front(), call->c,
                     [&](DType, const Dims&) { return *result++; });
  });
}

}  // extern "C"
}  // namespace tiebreak
