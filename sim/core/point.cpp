#include "sim/core/point.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

namespace outboxlab::sim {
namespace {

struct point_registry {
  std::mutex guard;
  /// The key is the families and the name, because two families may use the same name with different wordings.
  std::map<std::pair<std::string_view, std::string>, point> points;
};

point_registry& registry() {
  static point_registry instance;
  return instance;
}

bool belongs_to(const point& place, std::string_view family) {
  const std::string spaced = " " + std::string(place.families) + " ";
  return place.families == any_family || spaced.find(" " + std::string(family) + " ") != std::string::npos;
}

auto listing_order(const point* place) {
  const bool is_call = place->where != point::place::step;
  const std::string_view name = place->name;
  return std::tuple(place->families == any_family, is_call, is_call ? name.substr(0, name.rfind('.')) : name,
                    place->where);
}

}  // namespace

const point* register_point(const point& declared) {
  const std::scoped_lock lock(registry().guard);
  // Copy member by member, because `declared.registered` has no value until this function returns.
  const point copy{declared.name, declared.wording, declared.families, declared.where, declared.can_duplicate,
                   declared.id,   nullptr};
  const auto [entry, fresh] = registry().points.try_emplace({declared.families, declared.name}, copy);
  if (fresh) {
    entry->second.registered = &entry->second;
  }
  return &entry->second;
}

std::vector<const point*> points_of(std::string_view family) {
  const std::scoped_lock lock(registry().guard);
  std::vector<const point*> found;
  for (const auto& [key, each] : registry().points) {
    if (belongs_to(each, family)) {
      found.push_back(&each);
    }
  }
  std::ranges::sort(found, {}, listing_order);
  return found;
}

}  // namespace outboxlab::sim
