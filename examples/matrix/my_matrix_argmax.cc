// The kernel under test: the first maximum of each row of a bf16 matrix, in blocks of 64.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

void my_matrix_argmax(const uint16_t* bf16, int rows, int columns, int32_t* out) {
  for (int row = 0; row < rows; ++row, bf16 += columns) {
    float best = -INFINITY;
    out[row] = 0;
    for (int block = 0; block < columns; block += 64) {
      for (int i = block; i < block + 64; ++i) {
        const uint32_t bits = uint32_t{bf16[i]} << 16;
        float value = 0;
        std::memcpy(&value, &bits, sizeof value);
        if (value <= best) continue;
        best = value;
        out[row] = i;
      }
    }
  }
}
