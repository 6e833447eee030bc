#pragma once

#include <string>

// The first packet of each side, in which the two agree on what the connection can do.
namespace outboxlab::drill::mysql {

/// Turns off, in the server's greeting, what the codec cannot follow: TLS, compression, and the optional changes to the
/// form of commands and results. A client then does without these, as it would with an older server.
void restrict_greeting(std::string& packet);

struct client_wishes {
  bool wants_tls;
  /// Whether a result has no EOF packet after its columns, and an OK packet in place of the one after its rows.
  bool omits_eof;
};

/// Turns the same off in the client's answer, except TLS.
client_wishes restrict_login(std::string& packet);

}  // namespace outboxlab::drill::mysql
