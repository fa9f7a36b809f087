#include "shaders/specialization/reproducer_log.h"

#include "base/names.h"
#include "shaders/ir/parser.h"
#include "shaders/ir/visit.h"
#include "shaders/specialization/specialize.h"

namespace rayfuzz::shaders {
namespace {

constexpr std::string_view log_declarations = R"(
struct LogEntry {
    uint stage, ray, instance, geometry, primitive;
    float t;
    uint hit_kind;
    float t_current;
    uint record, instance_id, ray_flags;
    float u, v, x, y, z;
};
coherent_buffer(1) LogEntry events[];
)";

// The barrier makes the entry visible to a later stage that reads the log.
constexpr std::string_view store_statements = R"(
uint slot = min(atomic_add(state[0], 1u), ${last_slot}u);
events[slot].stage = e.stage | ($accepted || $opaque ? e.answer : 0u) << 8u;
events[slot].ray = e.ray;
events[slot].instance = e.instance;
events[slot].geometry = e.geometry;
events[slot].primitive = e.primitive;
if ($t) events[slot].t = e.t;
events[slot].hit_kind = e.hit_kind | e.report << 16u;
if ($t_current) events[slot].t_current = e.t_current;
events[slot].record = e.record;
events[slot].instance_id = e.instance_id;
events[slot].ray_flags = e.ray_flags | ($payload ? e.payload : 0u) << 16u;
if ($attributes) {
    events[slot].u = e.attributes.x;
    events[slot].v = e.attributes.y;
}
events[slot].x = e.builtin.x;
events[slot].y = e.builtin.y;
events[slot].z = e.builtin.z;
memory_barrier();
)";

}  // namespace

void use_reproducer_log(Module& module, Fields fields) {
    Placeholders placeholders{{"last_slot", reproducer_log_capacity - 1}};
    for (const auto& [field, name] : get_name_table(Field())) placeholders.emplace(name, fields.has(field));
    std::erase_if(module.globals, [](const Global& global) { return global.name == "log_words"; });
    add_declarations(module, log_declarations);
    module.get_function("store_event").body = parse_block(store_statements, placeholders);
}

void remove_zero_stores(Module& module) {
    for (Function& function : module.functions) {
        rewrite_statements(function.body, [](const Statement& statement) {
            const bool is_zero_store =
                statement.kind == StatementKind::assign && uses_variable(statement.expressions[0], "events") &&
                statement.expressions[1].kind == ExpressionKind::literal && statement.expressions[1].bits == 0;
            return is_zero_store ? std::optional(Block()) : std::nullopt;
        });
    }
}

Fields get_all_logged_fields(const Case& scene, Api api) {
    Fields fields;
    for (const Ray& ray : scene.rays) {
        for (const auto& row : get_name_table(Stage()))
            fields |= get_logged_fields(ray, row.value, api, PrimitiveKind::triangle);
    }
    return fields;
}

}  // namespace rayfuzz::shaders
