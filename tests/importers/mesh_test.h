#pragma once

#include "importers/import_mesh.h"
#include "platform/temporary_directory.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {

class MeshTest : public testing::Test {
protected:
    void write_mesh_file(const std::string& name, std::string_view contents) const {
        write_file(directory_.get_path() / name, contents);
    }

    ImportedMesh import_text(const std::string& name, std::string_view contents) const {
        write_mesh_file(name, contents);
        return import_mesh(directory_.get_path() / name);
    }

    std::string get_import_error(const std::string& name, std::string_view contents) const {
        return get_input_error([&] { import_text(name, contents); });
    }

private:
    TemporaryDirectory directory_{"rayfuzz mesh %41"};
};

}  // namespace rayfuzz::test
