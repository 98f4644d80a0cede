#include <tiebreak/check.h>

#include <catch2/catch_test_macros.hpp>

#include "my_kernels.h"

TEST_CASE("my kernels") {
  tiebreak::Plugin plugin;
  plugin.Argmax(argmax_plain).Name("plain");
  plugin.Argmax(argmax_blocks).Name("blocks").MayReadPast(12);
  plugin.PartialSort(my_partial_sort).Length(1, 5000);
  const tiebreak::Result result = tiebreak::Check(plugin);
  INFO(result.text);
  REQUIRE(result.ok);
}
