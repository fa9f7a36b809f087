#include "platform/shared_memory.h"

#include "platform/windows/handle.h"

namespace rayfuzz {

SharedMemory::SharedMemory(std::size_t size) : size_(size), name_(make_unique_name("Local\\rayfuzz-")) {
    Handle mapping = adopt_handle(CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0,
                                                     static_cast<DWORD>(size), convert_to_utf16(name_).c_str()));
    data_ = MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, size);
    require_success(data_ != nullptr);
    handle_ = reinterpret_cast<std::intptr_t>(mapping.release());
}

SharedMemory::~SharedMemory() {
    UnmapViewOfFile(data_);
    CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

void* open_shared_memory(const std::string& name, std::size_t size) {
    const Handle mapping(OpenFileMappingW(FILE_MAP_WRITE, FALSE, convert_to_utf16(name).c_str()));
    return mapping ? MapViewOfFile(mapping.get(), FILE_MAP_WRITE, 0, 0, size) : nullptr;
}

}  // namespace rayfuzz
