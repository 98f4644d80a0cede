#include <ggml-cpu.h>
#include <ggml.h>

#include <cstdio>
#include <cstring>

int main() {
  ggml_context* context = ggml_init({.mem_size = 1 << 20});
  const float data[8] = {0, 1, 2, 3, 9, 8, 7, 6};
  ggml_tensor* whole = ggml_new_tensor_3d(context, GGML_TYPE_F32, 2, 2, 2);
  std::memcpy(whole->data, data, sizeof(data));
  // The first row of each matrix: [0, 1] and [9, 8].
  ggml_tensor* x = ggml_view_3d(context, whole, 2, 1, 2, whole->nb[1], whole->nb[2], 0);
  ggml_tensor* y = ggml_pool_1d(context, x, GGML_OP_POOL_MAX, 2, 2, 0);
  ggml_cgraph* graph = ggml_new_graph(context);
  ggml_build_forward_expand(graph, y);
  ggml_graph_compute_with_ctx(context, graph, 1);
  const float* greatest = static_cast<float*>(y->data);
  std::printf("expected 1 9\nactual %g %g\n", greatest[0], greatest[1]);
  return greatest[1] == 9 ? 0 : 1;
}
