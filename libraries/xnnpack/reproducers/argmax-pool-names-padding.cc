#include <xnnpack.h>

#include <cstdint>
#include <cstdio>

int main() {
  // With a border of 1, each 2x2 window holds one element, in a different corner.
  const float x[4 + XNN_EXTRA_BYTES / sizeof(float)] = {1, 2, 3, 4};
  float values[4];
  uint32_t at[4];
  xnn_operator_t op = nullptr;
  xnn_initialize(nullptr);
  xnn_create_argmax_pooling2d_nhwc_f32(1, 1, 1, 1, 2, 2, 0, &op);
  xnn_reshape_argmax_pooling2d_nhwc_f32(op, 1, 2, 2, 1, 1, 1, nullptr, nullptr, nullptr);
  xnn_setup_argmax_pooling2d_nhwc_f32(op, x, values, at);
  xnn_run_operator(op, nullptr);
  std::printf("expected indices 3 1 2 0, counted by columns\n");
  std::printf("actual indices %u %u %u %u\n", at[0], at[1], at[2], at[3]);
  return at[0] == 3 && at[1] == 1 && at[2] == 2 && at[3] == 0 ? 0 : 1;
}
