// Colour, progress and commands to paste.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tiebreak {

enum class Colour : uint8_t { kBold = 1, kRed = 31, kGreen = 32, kYellow = 33 };
// Plain unless standard output is a terminal and NO_COLOR is unset.
std::string Painted(Colour colour, std::string_view text);

// On standard error: one line redrawn on a terminal, and otherwise a new one every few seconds.
void ShowProgress(const std::string& line);
// A plain line every ten seconds.
void ShowProgressOn(int descriptor, const std::string& line);
// These clear any progress line first.
void Print(std::string_view line);
void Complain(std::string_view message);

// With thousands separated.
std::string Grouped(int64_t number);
// Columns two spaces apart. `alignment` has an l or an r for each.
std::string Table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

// Quoted so that a shell passes each on as it is.
std::string ShellWords(const std::vector<std::string>& words);
// This program with `arguments`, likewise.
std::string CommandLine(const std::vector<std::string>& arguments);

// From now on Ctrl-C and SIGTERM only set a flag; a second one kills.
void CatchInterrupts();
bool Interrupted();

}  // namespace tiebreak
