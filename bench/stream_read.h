// The speed limit for any kernel that must look at all of its input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tiebreak {

// Loads every aligned group of four vectors, on the best instruction set, and folds them together.
uint32_t StreamRead(std::span<const std::byte> bytes);

}  // namespace tiebreak
