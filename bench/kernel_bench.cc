// kernel_bench [Google Benchmark's flags] CASE...: times the kernels on case files, on one thread
// and on two, beside a streaming read of the same inputs. Each answer is left beside its case.
#include <benchmark/benchmark.h>

#include <iostream>

#include "bench/heap_watch.h"
#include "bench/stream_read.h"
#include "core/files/case_file.h"
#include "core/files/npy.h"
#include "targets/highway/kernels.h"

namespace tiebreak {
namespace {

void Register(const Path& path) {
  const Case c = ReadCaseFile(path).call;
  const highway::Isa& isa = highway::RunnableIsas().front();
  const Tensor answer = highway::Compute(isa, c, AllocateOnHeap).front();
  const int64_t temporary = LargestAllocation(
      [&] { highway::Compute(isa, c, [&](DType, const Dims&) { return Tensor(answer); }); });
  WriteFile(Path(path).replace_extension(".answer.npy"), FormatNpy(answer));

  const std::string name = path.stem().string();
  for (const int threads : {1, 2}) {
    benchmark::RegisterBenchmark(Cat(name, "/ours/", threads), [=, &isa](benchmark::State& state) {
      const highway::ThreadPool pool = highway::MakeThreadPool(threads);
      // As with the peers, the time includes allocating the result.
      while (state.KeepRunning()) {
        benchmark::DoNotOptimize(highway::Compute(isa, c, AllocateOnHeap, &pool));
      }
      state.counters["temporary_bytes"] = static_cast<double>(temporary);
      state.SetLabel(isa.name);
    })->UseRealTime();
  }
  benchmark::RegisterBenchmark(name + "/read/1", [=](benchmark::State& state) {
    while (state.KeepRunning()) {
      for (const Tensor& input : c.inputs) benchmark::DoNotOptimize(StreamRead(input.Footprint()));
    }
  })->UseRealTime();
}

}  // namespace
}  // namespace tiebreak

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  for (int i = 1; i < argc; ++i) tiebreak::Register(argv[i]);
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 2;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
