// Findings as files. The readers throw InputError.
#pragma once

#include <filesystem>

#include "base/json_fwd.h"
#include "platform/files.h"
#include "triage/finding.h"

namespace rayfuzz {

/// Returns the finding's entry in summary.json, which is also the start of finding.json.
Json finding_to_summary_json(const Finding& finding);
/// Returns finding.json, the cases and the trace.
Files serialize_finding(const Finding& finding);
Finding load_finding(const std::filesystem::path& directory);

Json signature_to_json(const Signature& signature);
Signature read_signature(const JsonNode& object);
Json rules_to_json(Rules rules);
Rule read_rule(const JsonNode& node);
Rules read_rules(const JsonNode& list);
Json pins_to_json(const Pins& pins);
Pins read_pins(const JsonNode& object);

}  // namespace rayfuzz
