#include "tests/importers/mesh_test.h"

namespace rayfuzz::test {
namespace {

using ObjImport = MeshTest;

const std::string square_vertices = "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\n";

float get_signed_area(const Geometry& geometry) {
    float area = 0;
    for (const Triangle& triangle : geometry.triangles) {
        const auto& [a, b, c] = triangle.vertices;
        area += cross(b - a, c - a).z / 2;
    }
    return area;
}

TEST_F(ObjImport, ReadsTheSyntaxThatEditorsSave) {
    const ImportedMesh mesh = import_text("My Model.OBJ",
                                          "\xEF\xBB\xBFv 0 0 0 1 0 0 1\r\n# C:\\models\\\r\n  v\t+1.5 0 0 # x\r"
                                          "v -.5 2e0 \\\r\n1e-42\r\nvn 0 0 1\r\ng a b\r\n\tf -3//1 -2//1 3/7/1");
    const std::array<Vec3, 3> expected{{{0, 0, 0}, {1.5F, 0, 0}, {-0.5F, 2, 0}}};
    ASSERT_EQ(mesh.scene.get_primitive_count(), 1U);
    EXPECT_EQ(mesh.scene.blas[0].geometries[0].triangles[0].vertices, expected);
    EXPECT_EQ(mesh.scene.blas[0].geometries[0].flags, GeometryFlags(GeometryFlag::opaque));
    EXPECT_TRUE(mesh.warnings.empty());
}

TEST_F(ObjImport, TriangulatesConcavePolygonsWithTheirWinding) {
    const Case scene = import_text("a.obj", square_vertices + "v 1 1 0\nf 1 2 3 4\nf 1 2 3 5 4\nf 4 5 3 2 1\n").scene;
    EXPECT_EQ(scene.get_primitive_count(), 8U);
    EXPECT_EQ(get_signed_area(scene.blas[0].geometries[0]), 4 + 3 - 3);
    for (const Triangle& triangle : std::span(scene.blas[0].geometries[0].triangles).first(5))
        EXPECT_GT(get_signed_area({.triangles = {triangle}}), 0);
}

TEST_F(ObjImport, LeavesOutPointsAndLines) {
    const ImportedMesh mesh = import_text("a.obj", square_vertices + "p 1\nl 1 2\nf 1 2\nf 1 2 3\n");
    EXPECT_EQ(mesh.scene.get_primitive_count(), 1U);
    ASSERT_EQ(mesh.warnings.size(), 1U);
    EXPECT_TRUE(contains(mesh.warnings[0], "points and lines"));
}

TEST_F(ObjImport, MakesTranslucentMaterialsNonOpaque) {
    write_mesh_file("sub/my library.mtl",
                    "\xEF\xBB\xBFnewmtl solid\r\nd 1\r\nmap_Kd missing.png\r\nnewmtl clear\r\nTr 0.5\r\n"
                    "newmtl leaf\r\n\tmap_d missing.png\r\nnewmtl tinted glass\r\nd 0.25\r\n");
    std::string text = "mtllib sub\\my library.mtl\n" + square_vertices + "f 1 2 3\n";
    for (const char* name : {"tinted glass", "solid", "leaf", "unknown", "clear"})
        text += std::string("usemtl ") + name + "\nf 1 2 3\n";
    const Case scene = import_text("a.obj", text).scene;
    std::vector<bool> opacities;
    for (const Geometry& geometry : scene.blas.at(0).geometries)
        opacities.push_back(geometry.flags.has(GeometryFlag::opaque));
    EXPECT_EQ(opacities, (std::vector{true, false, true, false, true, false}));
}

TEST_F(ObjImport, WarnsOfAMissingMaterialLibrary) {
    const ImportedMesh mesh = import_text("a.obj", "mtllib gone.mtl\nusemtl red\n" + square_vertices + "f 1 2 3\n");
    EXPECT_EQ(mesh.scene.blas[0].geometries[0].flags, GeometryFlags(GeometryFlag::opaque));
    ASSERT_EQ(mesh.warnings.size(), 1U);
    EXPECT_TRUE(contains(mesh.warnings[0], "gone.mtl: cannot read"));
}

TEST_F(ObjImport, NamesTheCauseOfAnError) {
    for (const auto& [text, expected] : std::initializer_list<std::pair<std::string, std::string>>{
             {"", "a.obj: has no triangles"},
             {square_vertices + "l 1 2\n", "has no triangles"},
             {square_vertices + "f 1 2 9\n", "vertex 9, but there are 4"},
             {square_vertices + "f 0 1 2\n", "line 5: there is no vertex 0"},
             {square_vertices + "f 1 2 x\n", "line 5: expected a vertex index, found \"x\""},
             {"v 0 0\n", "line 1: expected a finite coordinate"},
             {"\r\nv 0,5 0 0\n", "line 2: expected a finite coordinate, found \"0,5\""},
             {"v nan 0 0\n", "found \"nan\""},
             {"v 1e39 0 0\n", "found \"1e39\""},
             {std::string("\xFF\xFEv\0 \0", 6), "not ASCII or UTF-8"},
             {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"}}) {
        EXPECT_TRUE(contains(get_import_error("a.obj", text), expected));
    }
    EXPECT_TRUE(contains(get_import_error("a.fbx", ""), "must end in .gltf, .glb or .obj"));
    EXPECT_TRUE(contains(get_input_error([] { import_mesh("missing.obj"); }), "missing.obj: cannot read"));
}

TEST_F(ObjImport, RefusesTooManyTrianglesAtTheFirstOnePastTheLimit) {
    std::string face = "f";
    for (int corner = 0; corner < 1002; ++corner) face += " 1";
    std::string text = square_vertices;
    for (int line = 0; line < 1002; ++line) text += face + '\n';
    EXPECT_TRUE(contains(get_import_error("a.obj", text), "line 1005: more than 1000000 triangles"));
}

}  // namespace
}  // namespace rayfuzz::test
