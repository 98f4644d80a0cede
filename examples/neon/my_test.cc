#include <tiebreak/check.h>

#include <cstdio>

#include "my_kernels.h"

int main() {
  tiebreak::Plugin plugin;
  declare(plugin);
  const tiebreak::Result result = tiebreak::Check(plugin);
  std::fputs(result.text.c_str(), stdout);
  return result.ok ? 0 : 1;
}
