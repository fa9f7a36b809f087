// DirectX-Headers, and ownership of its objects.
#pragma once

#include <memory>
#include <string_view>

// clang-format off
#ifdef _WIN32
#include <unknwn.h>
#else
#include <wsl/winadapter.h>
#endif
#include <directx/d3d12.h>
#include <directx/d3d12sdklayers.h>
#ifndef _WIN32
#include <directx/dxcore.h>
#endif
#include <dxguids/dxguids.h>
// clang-format on

#include <fmt/format.h>

#include "targets/dxr/call_checker.h"
#include "targets/target.h"

#define RAYFUZZ_HAS_D3D12_MICROMAPS (D3D12_SDK_VERSION >= 616)

namespace rayfuzz::dxr {

struct Release {
    void operator()(IUnknown* object) const { RAYFUZZ_CALL_METHOD(*object, Release); }
};

template <class Interface>
using Com = std::unique_ptr<Interface, Release>;

/// Calls `create(iid, out)`, which wraps the API call `name`, and takes ownership of the result.
template <class Interface, class Create>
Com<Interface> create_object(const CallChecker& checker, const char* name, const Create& create) {
    void* object = nullptr;
    checker.call(name, [&] { return create(__uuidof(Interface), &object); });
    return Com<Interface>(static_cast<Interface*>(object));
}

/// Returns null if `object` lacks the interface.
template <class Interface>
Com<Interface> query_interface(IUnknown& object, const GUID& id = __uuidof(Interface)) {
    void* found = nullptr;
    const HRESULT result = RAYFUZZ_CALL_METHOD(object, QueryInterface, id, &found);
    return Com<Interface>(SUCCEEDED(result) ? static_cast<Interface*>(found) : nullptr);
}

}  // namespace rayfuzz::dxr
