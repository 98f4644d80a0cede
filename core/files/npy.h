// NumPy's .npy files: format versions 1 to 3, either order, either byte order.
#pragma once

#include <string>
#include <string_view>

#include "core/tensor.h"

namespace tiebreak {

// A Fortran-order file keeps its strides. Two-byte void is bf16, as ml_dtypes saves it.
// Throws InputError or InvalidCase, naming what is wrong.
Tensor ParseNpy(std::string_view bytes);

std::string FormatNpy(const Tensor& tensor);

}  // namespace tiebreak
