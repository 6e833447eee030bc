#pragma once

#include "drill/config/drill_file.hpp"

namespace outboxlab::drill {

/// Returns the text of a drill file that runs only this plan, which breaks `claim`. The file must be saved in `folder`.
std::string finding_text(const drill_file& from, const sim::plan& planned, const std::string& story,
                         const std::filesystem::path& folder, std::size_t claim);

}  // namespace outboxlab::drill
