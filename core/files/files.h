// Whole-file input and output. Failures are InputErrors.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace tiebreak {

using Path = std::filesystem::path;

inline bool NamesJson(const Path& path) {
  return path.extension() == ".json" || path.extension() == ".JSON";
}

// Refuses a file above `limit` bytes without reading it.
std::string ReadFile(const Path& path, uintmax_t limit);

// The file that `path` names once symbolic links are followed, whether or not it exists.
Path Followed(Path path);

// Creates the folder if need be. Links to the file and its permissions stay. Unless it has several
// hard links, it holds either its old contents or all of the new ones.
void WriteFile(const Path& path, std::string_view contents);

// Throws now if WriteFile would fail for want of a place, so that no long run is wasted.
void RequireWritable(const Path& path);

// Runs `read`, and puts `place` in front of any complaint that it makes.
template <class Reader>
auto Within(std::string_view place, const Reader& read) {
  try {
    return read();
  } catch (const std::runtime_error& error) {
    Throw<InputError>(place, ": ", error.what());
  }
}

// Throws if writing to `output` would replace one of the `inputs`.
void RequireNoInput(const Path& output, const std::vector<Path>& inputs);

// Keeps other runs of tiebreak from changing a folder's files meanwhile. Creates the folder.
class FolderLock {
 public:
  explicit FolderLock(const Path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_;
};

// A new folder that goes away, with its contents, when this does.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace tiebreak
