#!/bin/sh
# {{ title }}
%% if host_arguments_raw == ""
# The exit status is 1 if the compiler's bug reproduces, 0 if it does not, and 2 if a tool is missing.
%% else
# Builds ./repro. The exit status is 2 if that fails. CXX and CXXFLAGS select the C++ compiler and add options.
%% endif
cd "$(dirname "$0")" || exit 2
%% if length(tools) > 0
for tool in {{ join(tools, " ") }}; do
    command -v $tool > /dev/null || { echo "Cannot run: $tool is not on the PATH"; exit 2; }
done
%% endif
%% for command in commands
{{ command.text_raw }} || exit {% if host_arguments_raw == "" %}1{% else %}2{% endif %}
%% endfor
%% if host_arguments_raw != ""
%% if is_d3d12
# DIRECTX_HEADERS is the directory that holds directx/d3d12.h. On Windows, use instead:
#   cl /std:c++20 /EHsc repro.cpp d3d12.lib dxgi.lib
headers=${DIRECTX_HEADERS:-/usr/include}
# The linker looks for the D3D12 runtime where the loader does.
export LIBRARY_PATH="$LIBRARY_PATH:$LD_LIBRARY_PATH"
%% endif
"${CXX:-c++}" -std=c++20 $CXXFLAGS repro.cpp {{ host_arguments_raw }} -o repro || exit 2
%% endif
