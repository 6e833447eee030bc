#pragma once

#include "scenarios/file/vocabulary.hpp"

/// The reports that all commands share: text, JSON, JUnit, pictures and the review.
namespace outboxlab::reports {
using namespace scenarios;
}  // namespace outboxlab::reports
