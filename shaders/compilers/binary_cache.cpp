#include "shaders/compilers/binary_cache.h"

#include "platform/files.h"
#include "shaders/compilers/programs.h"

namespace rayfuzz::shaders {

// Keys that collide replace each other, which bounds the directory. A file is its key, a null character and the code.
std::filesystem::path BinaryCache::get_file_path(const std::string& key) const {
    constexpr std::size_t max_file_count = 251;
    return *directory_ / std::to_string(std::hash<std::string>()(key) % max_file_count);
}

void BinaryCache::insert_in_memory(const std::string& key, const Code& code) {
    constexpr std::size_t max_entry_count = 128;
    const auto binaries = binaries_.lock();
    if (binaries->size() == max_entry_count) binaries->clear();
    binaries->emplace(key, code);
}

std::optional<BinaryCache::Code> BinaryCache::find(const std::string& key) {
    if (const auto binaries = binaries_.lock(); binaries->contains(key)) return binaries->at(key);
    if (!directory_) return std::nullopt;
    try {
        const std::string contents = read_file(get_file_path(key));
        if (!contents.starts_with(key + '\0')) return std::nullopt;
        Code code = copy_to_words(std::string_view(contents).substr(key.size() + 1));
        insert_in_memory(key, code);
        return code;
    } catch (const std::filesystem::filesystem_error&) {
        return std::nullopt;
    }
}

void BinaryCache::insert(const std::string& key, const Code& code) {
    insert_in_memory(key, code);
    if (!directory_) return;
    try {
        write_file(get_file_path(key), key + '\0' + std::string(get_code_bytes(code)));
    } catch (const std::filesystem::filesystem_error&) {  // NOLINT(bugprone-empty-catch)
        // The next process compiles the source again.
    }
}

}  // namespace rayfuzz::shaders
