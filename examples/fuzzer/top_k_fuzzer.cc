#include <tiebreak/tiebreak.h>

void my_top_k(const float* x, size_t n, size_t k, float* values, uint32_t* indices);

TIEBREAK_PLUGIN(plugin) { plugin.TopK(my_top_k).Attribute("k", 1, 64).Without("nan"); }
