// sim/search must not include sim/kernel. This file is never compiled; a test runs the include check on it.
#include "sim/kernel/scheduler.hpp"
