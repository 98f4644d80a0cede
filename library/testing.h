// What the tests of the library share.
#pragma once

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <string>

#include "tiebreak/check.h"

namespace library_testing {

// The order of sorting, in which NaN is greatest.
template <class T>
bool Below(T a, T b) {
  return !std::isnan(a) && (std::isnan(b) || a < b);
}

template <class T>
size_t Argmax(const T* x, size_t n) {
  return std::max_element(x, x + n, Below<T>) - x;
}

// A short check, which writes to a folder of its own.
struct Checker {
  static constexpr const char* kFile = "kernels_test.cc";

  Checker() {
    std::string name = std::filesystem::temp_directory_path() / "tiebreak-test-XXXXXX";
    options.out = folder = mkdtemp(name.data());
  }
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;
  ~Checker() { std::filesystem::remove_all(folder); }

  tiebreak::Result Check() const { return tiebreak::Check(plugin, options, kFile); }
  void Passes() const {
    const tiebreak::Result result = Check();
    INFO(result.text);
    CHECK(result.ok);
  }

  std::filesystem::path folder;
  tiebreak::Plugin plugin;
  tiebreak::Options options{.cases = 400, .max_elements = 2000};
};

// The variants that any finding names.
inline std::set<std::string> WrongOn(const tiebreak::Result& result) {
  UNSCOPED_INFO(result.text);
  std::set<std::string> names;
  const nlohmann::json report = nlohmann::json::parse(result.report);
  for (const nlohmann::json& finding : report["findings"])
    names.insert(finding["failing"].begin(), finding["failing"].end());
  return names;
}

}  // namespace library_testing
