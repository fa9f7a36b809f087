#include "shaders/ir/intrinsics.h"

namespace rayfuzz::shaders {

NameTable<Storage> get_name_table(Storage) {
    using enum Storage;
    static constexpr NamedValue<Storage> rows[] = {
        {constant, "constant"},
        {specialization, "specialization"},
        {invocation, "invocation"},
        {shared, "shared"},
        {payload, "payload"},
        {incoming_payload, "incoming_payload"},
        {callable_data, "callable_data"},
        {incoming_callable_data, "incoming_callable_data"},
        {hit_attributes, "hit_attributes"},
        {object_attributes, "object_attributes"},
        {shader_record, "shader_record"},
        {launch_constants, "launch_constants"},
        {input_buffer, "input_buffer"},
        {output_buffer, "output_buffer"},
        {coherent_buffer, "coherent_buffer"},
    };
    return rows;
}

NameTable<ShaderFeature> get_name_table(ShaderFeature) {
    using enum ShaderFeature;
    static constexpr NamedValue<ShaderFeature> rows[] = {
        {ray_pipeline, "ray_pipeline"},
        {ray_query, "ray_query"},
        {geometry_index, "geometry_index"},
        {int16, "int16"},
        {int64, "int64"},
        {float16, "float16"},
        {float64, "float64"},
        {vertex_stores, "vertex_stores"},
        {fragment_stores, "fragment_stores"},
        {position_fetch, "position_fetch"},
        {micromaps, "micromaps"},
        {micromap_query_mode, "micromap_query_mode"},
        {hit_objects, "hit_objects"},
        {hit_objects_ext, "hit_objects_ext"},
    };
    return rows;
}

}  // namespace rayfuzz::shaders
