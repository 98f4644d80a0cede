#include <ggml-cpu.h>
#include <ggml.h>

#include <cstdio>
#include <cstring>

int main() {
  ggml_context* context = ggml_init({.mem_size = 1 << 20});
  const float data[8] = {0, 1, 2, 3, 9, 8, 7, 6};
  ggml_tensor* whole = ggml_new_tensor_4d(context, GGML_TYPE_F32, 2, 1, 2, 2);
  std::memcpy(whole->data, data, sizeof(data));
  // The first channel of each image: [0, 1] and [9, 8].
  const size_t* nb = whole->nb;
  ggml_tensor* x = ggml_view_4d(context, whole, 2, 1, 1, 2, nb[1], nb[2], nb[3], 0);
  ggml_tensor* y = ggml_pool_2d(context, x, GGML_OP_POOL_MAX, 2, 1, 2, 1, 0, 0);
  ggml_cgraph* graph = ggml_new_graph(context);
  ggml_build_forward_expand(graph, y);
  ggml_graph_compute_with_ctx(context, graph, 1);
  const float* greatest = static_cast<float*>(y->data);
  std::printf("expected 1 9\nactual %g %g\n", greatest[0], greatest[1]);
  return greatest[1] == 9 ? 0 : 1;
}
