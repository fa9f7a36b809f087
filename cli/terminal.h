// Terminal output.
#pragma once

#include <filesystem>
#include <functional>

#include "base/json_fwd.h"
#include "campaign/run.h"

namespace rayfuzz::cli {

using Table = std::vector<std::vector<std::string>>;

/// Prints `rows` to stdout in aligned columns.
void print_table(const Table& rows, std::string_view indent = "");

void print_failure(const Failure& failure);
Json failure_to_json(const Failure& failure);

void print_summary(const Run& run, const std::filesystem::path& directory);

/// Returns a callback that redraws a progress line on a terminal, and otherwise logs a message each minute.
std::function<void(const Run&)> make_progress_display();

}  // namespace rayfuzz::cli
