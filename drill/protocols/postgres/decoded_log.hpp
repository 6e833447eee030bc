#pragma once

#include "drill/protocols/parts.hpp"

namespace outboxlab::drill::postgres {

/// Removes the schema "public" from a table's name. Logged changes and reports use this form.
std::string short_name(std::string_view qualified);

/// Reads a line of PostgreSQL's output plugin test_decoding. Returns nothing if the line is not about a table.
std::optional<logged_change> change_in(std::string_view line);

}  // namespace outboxlab::drill::postgres
