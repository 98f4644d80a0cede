// Stands in for XNNPACK's own header, which the wheel lacks: just what the checks call.
#ifndef LIBRARIES_XNNPACK_INCLUDE_XNNPACK_H_
#define LIBRARIES_XNNPACK_INCLUDE_XNNPACK_H_

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming, performance-enum-size): the library's names and types.
inline constexpr size_t XNN_EXTRA_BYTES = 16;
using xnn_operator_t = struct xnn_operator*;
enum xnn_status : int { xnn_status_success };
enum xnn_reduce_operator : int { xnn_reduce_max = 4, xnn_reduce_min };
enum xnn_datatype : int {
  xnn_datatype_fp32 = 1,
  xnn_datatype_fp16,
  xnn_datatype_qint8,
  xnn_datatype_quint8
};
struct xnn_quantization_params {
  int32_t zero_point;
  float scale;
};

namespace xnn_types {
using U = uint32_t;
// Padding above, right, below and left; the window; for max pooling its stride, its dilation and
// the bounds of the result; flags.
using Create = xnn_status(U, U, U, U, U, U, U, xnn_operator_t*);
template <class Bound>
using CreateMax = xnn_status(U, U, U, U, U, U, U, U, U, U, Bound, Bound, U, xnn_operator_t*);
// NHWC; the pixel strides of the input and the result; the result's height and width; threads.
using Reshape = xnn_status(xnn_operator_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t*,
                           size_t*, void*);
template <class T>
using SetupMax = xnn_status(xnn_operator_t, const T*, T*);
}  // namespace xnn_types

extern "C" {
xnn_status xnn_initialize(const void* allocator);
xnn_status xnn_run_operator(xnn_operator_t, void* threads);
xnn_status xnn_delete_operator(xnn_operator_t);

xnn_types::Create xnn_create_argmax_pooling2d_nhwc_f32, xnn_create_unpooling2d_nhwc_x32;
xnn_types::CreateMax<float> xnn_create_max_pooling2d_nhwc_f32, xnn_create_max_pooling2d_nhwc_f16;
xnn_types::CreateMax<int8_t> xnn_create_max_pooling2d_nhwc_s8;
xnn_types::CreateMax<uint8_t> xnn_create_max_pooling2d_nhwc_u8;
xnn_types::Reshape xnn_reshape_argmax_pooling2d_nhwc_f32, xnn_reshape_unpooling2d_nhwc_x32,
    xnn_reshape_max_pooling2d_nhwc_f32, xnn_reshape_max_pooling2d_nhwc_f16,
    xnn_reshape_max_pooling2d_nhwc_s8, xnn_reshape_max_pooling2d_nhwc_u8;
xnn_types::SetupMax<float> xnn_setup_max_pooling2d_nhwc_f32;
xnn_types::SetupMax<void> xnn_setup_max_pooling2d_nhwc_f16;
xnn_types::SetupMax<int8_t> xnn_setup_max_pooling2d_nhwc_s8;
xnn_types::SetupMax<uint8_t> xnn_setup_max_pooling2d_nhwc_u8;
xnn_status xnn_setup_argmax_pooling2d_nhwc_f32(xnn_operator_t, const float*, float*, uint32_t*);
xnn_status xnn_setup_unpooling2d_nhwc_x32(xnn_operator_t, const void*, const uint32_t*, void*);

xnn_status xnn_create_reduce_nd(xnn_reduce_operator, xnn_datatype, const xnn_quantization_params*,
                                const xnn_quantization_params*, uint32_t flags, xnn_operator_t*);
xnn_status xnn_reshape_reduce_nd(xnn_operator_t, size_t count, const int64_t* axes, size_t rank,
                                 const size_t* shape, size_t* workspace_size, void* threads);
xnn_status xnn_setup_reduce_nd(xnn_operator_t, void* workspace, const void*, void*);
}
// NOLINTEND(readability-identifier-naming, performance-enum-size)

#endif  // LIBRARIES_XNNPACK_INCLUDE_XNNPACK_H_
