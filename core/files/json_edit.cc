#include "core/files/json_edit.h"

#include <algorithm>
#include <vector>

namespace tiebreak {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

// Offsets in the text.
struct ListPlaces {
  std::vector<size_t> starts;
  std::vector<size_t> ends;
  std::vector<size_t> commas;
  size_t close = 0;
};

// Strings and comments are passed over whole.
size_t After(std::string_view text, size_t at) {
  return at + std::max<size_t>(QuotedLength(text.substr(at)), 1);
}

ListPlaces FindList(std::string_view text) {
  ListPlaces list;
  int depth = 0;
  for (size_t at = 0; at < text.size(); at = After(text, at)) {
    const char c = text[at];
    if (c == '}' || c == ']') --depth;
    if (depth == 2 && c == '{') list.starts.push_back(at);
    if (depth == 2 && c == '}') list.ends.push_back(at + 1);
    if (depth == 2 && c == ',') list.commas.push_back(at);
    if (depth == 1 && c == ']') list.close = at;
    if (c == '{' || c == '[') ++depth;
  }
  return list;
}

}  // namespace

std::string WithItem(std::string_view text, const Json& item) {
  const ListPlaces list = FindList(text);
  const std::string line_end = text.find("\r\n") == std::string_view::npos ? "\n" : "\r\n";
  std::string lines;
  for (const char c : "\n" + FormatJson(item))
    lines += c == '\n' ? line_end + "    " : std::string(1, c);
  lines.erase(lines.find_last_not_of(kSpace) + 1);
  // After any comment on the last item.
  std::string edited(text);
  edited.insert(text.find_last_not_of(kSpace, list.close - 1) + 1, lines);
  return list.ends.empty() ? edited : edited.insert(list.ends.back(), ",");
}

std::string WithoutItem(std::string_view text, size_t position) {
  const ListPlaces list = FindList(text);
  const bool last = position == list.commas.size();
  std::string edited(text);
  if (!last) edited.erase(list.commas[position], 1);
  // Its lines go too, if nothing else is on them.
  size_t start = list.starts[position];
  size_t end = list.ends[position];
  const size_t before = edited.find_last_not_of(" \t", start - 1);
  const size_t after = edited.find_first_not_of(" \t\r", end);
  if (edited[before] == '\n' && edited[after] == '\n') {
    start = before + 1;
    end = after + 1;
  }
  edited.erase(start, end - start);
  return last && position > 0 ? edited.erase(list.commas.back(), 1) : edited;
}

std::string WithNames(std::string_view text, size_t position, std::string_view key,
                      const Json& names) {
  size_t at = FindList(text).starts[position];
  const auto find = [&](std::string_view token) {
    while (at < text.size() && !text.substr(at).starts_with(token)) at = After(text, at);
    return at;
  };
  find(Cat("\"", key, "\""));
  const size_t open = find("[");
  return std::string(text).replace(open, find("]") + 1 - open, CompactJson(names));
}

}  // namespace tiebreak
