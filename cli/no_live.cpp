// Stubs that replace cli/live/ in a build without the client libraries for real servers.

#include "cli/commands.hpp"
#include "files/input/input_error.hpp"

namespace outboxlab::cli {
namespace {

constexpr const char* not_built =
    "this build cannot reach real servers; install libpq-dev, librabbitmq-dev, libpg-query-dev, libprotobuf-c-dev and "
    "libcpp-httplib-dev, "
    "and configure with -DOUTBOXLAB_LIVE=ON";

}  // namespace

exit_code run_live(const live_arguments& /*given*/) { throw files::input_error("live", not_built); }

exit_code drill(const drill_arguments& /*given*/) { throw files::input_error("drill", not_built); }

exit_code calibrate(const calibrate_arguments& /*given*/) { throw files::input_error("calibrate", not_built); }

}  // namespace outboxlab::cli
