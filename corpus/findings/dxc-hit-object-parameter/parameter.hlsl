struct Payload { uint count; };
RaytracingAccelerationStructure scene : register(t0);

void invoke(inout dx::HitObject object, inout Payload payload) {
    dx::HitObject::Invoke(object, payload);
}

[shader("raygeneration")]
void ray_generation() {
    Payload payload = {0};
    RayDesc ray = {float3(0, 0, 0), 0, float3(0, 0, 1), 1};
    dx::HitObject object = dx::HitObject::TraceRay(scene, 0, 0xFF, 0, 1, 0, ray, payload);
    invoke(object, payload);
    dx::HitObject::Invoke(object, payload);
}
