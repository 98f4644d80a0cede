#include "cli/runs/local_paths.h"

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "cli/terminal.h"

namespace tiebreak {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSeparators = " \t\r\n\"'`()[]{}<>,;:=";

// How much of the start of `text` is the folders of a path.
size_t FoldersAt(std::string_view text) {
  const bool rooted = text.starts_with('/') && (!text.starts_with("//") || text.starts_with("///"));
  if (!rooted && !text.starts_with("~/") && !text.starts_with("../")) return 0;
  // Only the file system can tell that a space is part of a name.
  size_t known = 0;
  std::error_code ignored;
  for (size_t slash = text.find('/');
       slash < PATH_MAX && fs::is_directory(text.substr(0, slash + 1), ignored);
       slash = text.find('/', known)) {
    known = slash + 1;
  }
  const size_t last = text.substr(0, text.find_first_of(kSeparators, known)).rfind('/');
  return last == 0 ? 0 : last + 1;
}

// Whether the names of users and of their projects lie below it.
bool HoldsHomes(const Path& folder) {
  const char* const home = std::getenv("HOME");
  const Path homes = Path(home != nullptr ? home : "").parent_path();
  return folder == folder.root_path() || (homes / "").string().starts_with((folder / "").string());
}

}  // namespace

std::string WithoutFolders(std::string_view text) {
  std::string kept;
  while (!text.empty()) {
    text.remove_prefix(FoldersAt(text));
    const size_t word = std::min(text.find_first_of(kSeparators), text.size() - 1) + 1;
    kept += text.substr(0, word);
    text.remove_prefix(word);
  }
  return kept;
}

Path SeenFrom(const Path& folder, const Path& file) {
  const Path whole = fs::absolute(file).lexically_normal();
  Path start = fs::absolute(folder / ".").lexically_normal().parent_path();
  Path way = whole.lexically_relative(start);
  if (*way.begin() == "..") {  // The system follows links before it climbs.
    start = fs::weakly_canonical(start);
    way = (fs::weakly_canonical(whole.parent_path()) / whole.filename()).lexically_relative(start);
  }
  Path top = start;
  for (auto steps = std::ranges::count(way, Path("..")); steps > 0; --steps)
    top = top.parent_path();
  std::error_code ignored;
  const bool leaves = HoldsHomes(top) || (top != start && top == fs::temp_directory_path(ignored));
  if (!leaves || way == whole.filename()) return way;
  Complain(Cat("an export holds no local path, so it looks for ", whole.string(), " as ./",
               whole.filename().string()));
  return whole.filename();
}

}  // namespace tiebreak
