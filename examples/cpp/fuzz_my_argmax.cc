#include <tiebreak/tiebreak.h>

size_t my_argmax(const float* x, size_t count);

TIEBREAK_PLUGIN(plugin) {
  plugin.Profile("numpy");
  plugin.Argmax(my_argmax);
}
