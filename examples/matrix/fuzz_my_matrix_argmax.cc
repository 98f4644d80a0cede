#include <tiebreak/tiebreak.h>

void my_matrix_argmax(const uint16_t* bf16, int rows, int columns, int32_t* out);

TIEBREAK_PLUGIN(plugin) {
  plugin.Argmax(my_matrix_argmax, "bf16").Length(64, 1 << 20, 64).Without("nan");
}
