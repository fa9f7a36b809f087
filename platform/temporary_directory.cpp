#include "platform/temporary_directory.h"

#include "platform/files.h"

namespace rayfuzz {

TemporaryDirectory::TemporaryDirectory(std::string_view prefix)
    : path_(create_unique_directory(std::filesystem::temp_directory_path() / prefix)) {}

TemporaryDirectory::~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

}  // namespace rayfuzz
