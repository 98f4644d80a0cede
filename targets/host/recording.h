// Stands for a device that cannot be run from here: it answers with what was recorded there.
#pragma once

#include <optional>
#include <string_view>

#include "targets/target.h"

namespace tiebreak {

class Recording : public Target {
 public:
  static constexpr std::string_view kName = "recorded";

  Recording() : Target(std::string(kName), {.profile = "onnx", .own_process = true}) {}

  void Load(Tensors output) { output_ = std::move(output); }

 private:
  Outcome Compute(const Case&) override {
    RequireInput(output_.has_value(), "the target \"", kName,
                 "\" only replays ONNX test folders that hold recorded outputs");
    return Outcome::Answer(*output_);
  }

  std::optional<Tensors> output_;
};

}  // namespace tiebreak
