// The third-party headers that most tests use. The build precompiles them.
#pragma once

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <nlohmann/json.hpp>

#include "cmake/libraries.hpp"
