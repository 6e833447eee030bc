#pragma once

#include "drill/config/drill_file.hpp"

namespace outboxlab::drill {

/// Runs the queries of a `same` or `none` invariant. Returns how the invariant is false, or nullopt if it holds. Throws
/// `input_error` if a query fails or is blocked by a lock.
std::optional<std::string> violation_of(const invariant& checked, const drill_file& file,
                                        const std::vector<observed_database*>& databases);

/// Some rows as short text, such as "(shop, 30), (buyer, 970) and 4 more".
std::string rows_text(const query_rows& rows);

}  // namespace outboxlab::drill
