#include <gtest/gtest.h>
#include <tiebreak/check.h>

#include "my_kernels.h"

TEST(MyKernels, LargestMagnitude) {
  tiebreak::Plugin plugin;
  plugin.Argmax(my_iamax).Before([](float x) { return std::abs(x); }).Without("nan");
  const tiebreak::Result result = tiebreak::Check(plugin);
  ASSERT_TRUE(result.ok) << result.text;
}

TEST(MyKernels, Embedding) {
  const auto embed = [](const tiebreak::Call<float, int32_t>& call) {
    const auto table = call.Data();
    const auto ids = call.Indices();
    const auto out = call.Result({ids.size(), table.shape(1)});
    my_embedding(table.data(), table.stride(0), table.shape(1), ids.data(), ids.size(), out.data());
  };
  tiebreak::Plugin plugin;
  plugin.Add("gather", embed)
      .Rank(2)
      .IndexRank(1)
      .Layout("x", "rows")
      .ValidOnly()
      .Without("negative-index");
  tiebreak::Options options;
  options.max_elements = 100'000;
  const tiebreak::Result result = tiebreak::Check(plugin, options);
  ASSERT_TRUE(result.ok) << result.text;
}
