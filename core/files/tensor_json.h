// Tensors in case files.
#pragma once

#include <functional>
#include <string>

#include "core/files/json.h"
#include "core/tensor.h"

namespace tiebreak {

// Takes `f32`, `F32` and `float32` alike.
DType AsDType(const Json& json);

// A .npy file is looked for relative to `folder`.
Tensor ReadTensor(const Json& json, const Path& folder);

// Stores a tensor that is too large for JSON in a .npy file, and returns the file's name.
using Spill = std::function<std::string(const Tensor&)>;

// Keeps every bit, and the layout.
Json ToJson(const Tensor& tensor, const Spill& spill);

}  // namespace tiebreak
