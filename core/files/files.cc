#include "core/files/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace tiebreak {

std::string ReadFile(const Path& path, uintmax_t limit) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  RequireInput(!error, "cannot be read: ", error.message());
  RequireInput(size <= limit, "has ", size, " bytes; the limit is ", limit);
  std::string contents(size, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(contents.data(), std::ssize(contents));
  RequireInput(file.good(), "cannot be read: ", std::strerror(errno));
  return contents;
}

Path Followed(Path path) {
  constexpr int kMostLinks = 40;
  std::error_code ignored;
  for (int links = 0; std::filesystem::is_symlink(path, ignored); ++links) {
    RequireInput(links < kMostLinks, path.string(), ": its symbolic links form a loop");
    path = path.parent_path() / std::filesystem::read_symlink(path);
  }
  return path;
}

void WriteFile(const Path& path, std::string_view contents) {
  namespace fs = std::filesystem;
  const Path file = Followed(path);
  std::error_code error;
  const fs::file_status old = fs::status(file, error);
  const bool in_place =
      fs::exists(old) && (!fs::is_regular_file(old) || fs::hard_link_count(file) > 1);
  error.clear();
  if (file.has_parent_path()) fs::create_directories(file.parent_path(), error);
  RequireInput(!error, path.string(), ": cannot be written: ", error.message());
  const Path draft = file.parent_path() / Cat(".tiebreak-", getpid(), ".part");
  std::ofstream stream(in_place ? file : draft, std::ios::binary);
  stream << contents;
  stream.close();
  if (!stream) {
    error.assign(errno, std::generic_category());
  } else if (!in_place) {
    if (fs::exists(old)) fs::permissions(draft, old.permissions(), error);
    fs::rename(draft, file, error);
  }
  if (error) {
    unlink(draft.c_str());
    Throw<InputError>(path.string(), ": cannot be written: ", error.message());
  }
}

void RequireWritable(const Path& path) {
  std::error_code ignored;
  RequireInput(!std::filesystem::is_directory(path, ignored), path.string(), " is a folder");
  Path folder = std::filesystem::absolute(path).parent_path();
  while (!std::filesystem::exists(folder, ignored)) folder = folder.parent_path();
  // Permissions alone do not tell: root has them all, and some file systems take no file.
  std::string trial = folder / ".tiebreak-XXXXXX";
  const int file = mkstemp(trial.data());
  RequireInput(file != -1, "cannot write ", path.string(), ": ", folder.string(),
               " is not a writable folder");
  close(file);
  unlink(trial.c_str());
  for (const Path& part : path) {
    RequireInput(part.native().size() <= NAME_MAX, "cannot write ", path.string(),
                 ": the name is too long");
  }
}

void RequireNoInput(const Path& output, const std::vector<Path>& inputs) {
  std::error_code ignored;
  const auto resolved = [&](const Path& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
  };
  const Path place = resolved(output);
  for (const Path& input : inputs) {
    RequireInput(input.empty() || resolved(input) != place, "writing ", output.string(),
                 " would replace ", input.string(), ", which this command reads");
  }
}

FolderLock::FolderLock(const Path& folder) {
  const Path place = folder.empty() ? "." : folder;
  std::error_code ignored;
  std::filesystem::create_directories(place, ignored);
  descriptor_ = open(place.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  RequireInput(descriptor_ != -1, place.string(), ": cannot be written: ", std::strerror(errno));
  while (flock(descriptor_, LOCK_EX) == -1 && errno == EINTR) {
  }
}

FolderLock::~FolderLock() { close(descriptor_); }

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::temp_directory_path() / "tiebreak-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) Throw<InputError>(name, ": ", std::strerror(errno));
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace tiebreak
