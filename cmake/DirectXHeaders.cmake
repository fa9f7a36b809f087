# Finds DirectX-Headers and copies the values of its ray tracing enums into scene/d3d12_values.h.
# Only the D3D12 target includes d3d12.h itself, so nothing else pays for it or sees its macros.

find_path(DIRECTX_HEADERS_DIR directx/d3d12.h DOC "The directory that holds directx/d3d12.h")
if(NOT EXISTS "${DIRECTX_HEADERS_DIR}/directx/d3d12.h")
  message(FATAL_ERROR "Install DirectX-Headers (Debian: directx-headers-dev) or set DIRECTX_HEADERS_DIR.")
endif()

set(enumerator "D3D12_(RAY_FLAG|HIT_KIND|RAYTRACING_(INSTANCE|GEOMETRY|PIPELINE|ACCELERATION_STRUCTURE_BUILD)_FLAG)_[A-Z0-9_]+")
file(STRINGS "${DIRECTX_HEADERS_DIR}/directx/d3d12.h" values REGEX "^[ \t]*${enumerator}[ \t]*= 0x[0-9a-f]+")
list(TRANSFORM values REPLACE "^[ \t]*D3D12_([A-Z0-9_]+)[ \t]*= (0x[0-9a-f]+).*" "inline constexpr unsigned \\1 = \\2")
list(JOIN values ";\n" values)
file(CONFIGURE OUTPUT "${RAYFUZZ_GENERATED_DIR}/scene/d3d12_values.h" CONTENT
  "// Generated from d3d12.h.\n#pragma once\nnamespace rayfuzz::d3d12 {\n@values@;\n}\n" @ONLY)
