#pragma once

#include "drill/config/drill_file.hpp"

namespace outboxlab::drill {

/// A drill file that runs just this plan, which breaks the claim, to be saved in `folder`.
std::string finding_text(const drill_file& from, const sim::plan& planned, const std::string& story,
                         const std::filesystem::path& folder, std::size_t claim);

}  // namespace outboxlab::drill
