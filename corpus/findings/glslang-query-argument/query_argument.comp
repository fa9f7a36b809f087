#version 460
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT scene;

void start(rayQueryEXT query) {
    rayQueryInitializeEXT(query, scene, 0u, 0xFFu, vec3(0.0), 0.0, vec3(0.0, 0.0, 1.0), 1.0);
}

void main() {
    rayQueryEXT queries[2];
    start(queries[1]);
}
