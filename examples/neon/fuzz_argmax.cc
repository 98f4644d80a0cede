#include "my_kernels.h"

TIEBREAK_PLUGIN(plugin) { declare(plugin); }
