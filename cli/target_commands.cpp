// The commands that ask about targets.
#include <future>

#include <fmt/format.h>

#include "ambiguities/matrix_builder.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "fuzzers/properties.h"
#include "reports/ambiguity_report.h"
#include "reports/render.h"
#include "scene/io/case_io.h"
#include "targets/reference/faults.h"
#include "targets/registry.h"

namespace rayfuzz::cli {
namespace {

/// Prints the rows of `matrix` for the ambiguities that are open, or for the others.
void print_matrix_rows(const AmbiguityMatrix& matrix, bool is_open) {
    Table rows{{is_open ? "open question" : "settled question"}};
    for (const MatrixColumn& column : matrix.columns) rows[0].push_back(column.target_description.name);
    rows[0].emplace_back("ruling");
    for (const auto& [ambiguity, scene] : matrix.cases) {
        if (get_description(ambiguity).is_open() != is_open) continue;
        auto& row = rows.emplace_back(1, std::string(get_name(ambiguity)));
        for (const MatrixColumn& column : matrix.columns) {
            const MatrixCell& cell = column.cells[static_cast<std::size_t>(ambiguity)];
            row.push_back(format_cell(ambiguity, cell) + (cell.is_adapter_choice ? "*" : "") +
                          (cell.violates_ruling ? "!" : ""));
        }
        row.emplace_back(get_description(ambiguity).ruling);
    }
    print_table(rows);
    fmt::print("\n");
}

ExitStatus write_matrix(const AmbiguityMatrix& matrix, const Options& options) {
    print_matrix_rows(matrix, true);
    print_matrix_rows(matrix, false);
    fmt::print(
        "(reading): no result requires the other reading.  *: the choice of rayfuzz's adapter.\n"
        "!: violates the ruling.  -: does not apply.\n");
    for (const Discovery& discovery : matrix.discoveries) {
        fmt::print("\n{}\n", to_printable(discovery.title));
        Table behaviours;
        for (const Discovery::TargetBehaviour& behaviour : discovery.behaviours)
            behaviours.push_back({behaviour.target, behaviour.description});
        print_table(behaviours, "  ");
    }
    const std::filesystem::path directory =
        options.out.empty() ? get_output_directory(options) / "ambiguities" : options.out;
    write_files(directory, render_ambiguity_report(matrix));
    fmt::print("\nReport: {}\n", (directory / "index.html").string());
    return ExitStatus::nothing_new;
}

std::vector<std::string> describe_target(const TargetKind& kind) {
    if (kind.name == "exec") return {"exec:COMMAND", "available", std::string(kind.summary)};
    Worker worker({std::string(kind.name)});
    try {
        worker.require_working();
        return {worker.get_spec(), "available",
                fmt::format("{}, {}", worker.get_info().device, worker.get_info().driver)};
    } catch (const TargetError& error) {
        return {worker.get_spec(), "cannot run", error.what()};
    }
}

}  // namespace

ExitStatus run_properties_command(const Options& options) {
    const std::uint64_t seed = get_seed(options);
    ExitStatus status = ExitStatus::nothing_new;
    for (Worker& worker : start_workers(options)) {
        int checked = 0;
        for (const Relation relation : get_all_values<Relation>()) {
            fmt::print("{}, {}: ", to_printable(worker.get_spec()), replace_underscores(get_name(relation)));
            const PropertyResult result = is_relation_applicable(relation, worker.get_info().capabilities)
                                              ? check_relation(worker, relation, seed, options.cases)
                                              : PropertyResult{};
            checked += result.passed_count;
            if (result.violation.empty()) {
                fmt::print("{}\n", result.passed_count > 0 ? fmt::format("holds on {} cases", result.passed_count)
                                                           : "skipped, it does not apply");
                continue;
            }
            const std::filesystem::path directory =
                get_output_directory(options) / "properties" /
                fmt::format("{}-{}-{}", get_target_name(worker.get_spec()), get_name(relation), seed);
            write_directory(directory, {{"before.json", format_json(case_to_json(result.scene))},
                                        {"after.json", format_json(case_to_json(result.changed_scene))}});
            fmt::print("FAILS: {}. The two cases are in {}\n", to_printable(result.violation), directory.string());
            status = ExitStatus::violation;
        }
        if (checked == 0 && status == ExitStatus::nothing_new)
            throw TargetError(worker.get_spec() + " checked nothing");
    }
    fmt::print("Seed {}.\n", seed);
    return status;
}

ExitStatus run_ambiguities_command(const Options& options) {
    std::vector<Worker> workers = start_workers(options);
    return write_matrix(build_ambiguity_matrix(workers, {get_seed(options), options.time.value_or(Seconds(20)),
                                                         options.jobs, options.derive, options.hidden}),
                        options);
}

ExitStatus merge_ambiguity_matrices(const Options& options) {
    AmbiguityMatrix matrix;
    for (const std::filesystem::path& input : options.inputs)
        merge_matrix(matrix, load_matrix(input / "ambiguities.json"));
    return write_matrix(matrix, options);
}

ExitStatus run_targets_command(const Options& options) {
    Table rows;
    if (options.faults) {
        rows.push_back({"fault", "dimension", "conditions", "api"});
        for (const reference::Fault& fault : reference::get_planted_faults()) {
            rows.push_back({std::string(fault.name), std::to_string(fault.dimension),
                            std::to_string(fault.condition_count), std::string(get_name(fault.api))});
        }
    } else {
        std::vector<std::future<std::vector<std::string>>> descriptions;
        for (const TargetKind& kind : get_target_kinds())
            descriptions.push_back(std::async(std::launch::async, describe_target, kind));
        for (auto& description : descriptions) rows.push_back(description.get());
    }
    print_table(rows);
    return ExitStatus::nothing_new;
}

}  // namespace rayfuzz::cli
