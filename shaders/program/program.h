// A shader program is the IR of all shaders of a pipeline, and the shape of that pipeline.
#pragma once

#include "shaders/program/pipeline_shape.h"
#include "shaders/program/request.h"

namespace rayfuzz::shaders {

struct ShaderProgram {
    ShaderTarget target;
    ProgramRequest request;
    Module module;
    PipelineShape shape;
    /// The bits of each scalar of the struct `Record` after its field `index`, in declaration order, as in
    /// `Expression::bits`. Every shader record has the same values.
    std::vector<std::uint64_t> record_values;
    /// If true, the source has the value of each specialization constant as its default, and the host supplies none.
    bool has_specialization_defaults = false;
};

/// Returns the program of `request` before its transformations. The module is checked.
ShaderProgram make_base_program(const ProgramRequest& request, const ShaderTarget& target);

/// Removes the entry points that `program.shape` does not name.
void remove_unused_entry_points(ShaderProgram& program);

/// The values that a host needs and that follow from a program's IR.
struct ProgramInterface {
    ShaderFeatures features;                           ///< Those that the program uses.
    std::uint32_t payload_size = 0;                    ///< The maximum in bytes, with `extra_payload_size`.
    std::uint32_t attribute_size = 0;                  ///< The maximum in bytes.
    std::vector<std::uint32_t> record_words;           ///< The data of each record. Word 0 is to be the record's index.
    std::vector<std::uint32_t> specialization_values;  ///< Indexed by constant ID.
};

ProgramInterface get_program_interface(const ShaderProgram& program);

/// Returns the features that `entry_points` use. Hit objects are EXT where the target has that and no intrinsic needs
/// NV.
ShaderFeatures get_used_features(const ShaderProgram& program, const std::vector<const Function*>& entry_points);

/// Has the layout of the global `launch`.
struct LaunchConstants {
    std::uint32_t first_ray = 0, ray_count = 0, log_capacity = 0, constant_flags = 0, width = 0, height = 0;
};

}  // namespace rayfuzz::shaders
