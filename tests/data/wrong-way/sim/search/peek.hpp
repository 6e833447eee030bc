// Search must know nothing of the kernel. The build never compiles this file; a test has it checked.
#include "sim/kernel/scheduler.hpp"
