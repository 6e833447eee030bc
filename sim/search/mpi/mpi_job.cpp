#include "sim/search/mpi/mpi_job.hpp"

#include <array>
#include <cstdlib>
#include <numeric>

#ifdef OUTBOXLAB_HAS_MPI
#include <mpi.h>

#include "sim/search/mpi/serialisation.hpp"
#endif

namespace outboxlab::sim {

bool mpi_job::under_launcher() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets them
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"}, is_set);
}

#ifdef OUTBOXLAB_HAS_MPI

bool mpi_job::is_available() { return true; }

// Starting MPI takes a good part of a second, so it is started only under a launcher.
mpi_job::mpi_job() {
  if (under_launcher()) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
}

// After an exception, skip MPI_Finalize. The launcher then ends the other processes when this one exits with its error.
mpi_job::~mpi_job() {
  if (under_launcher() && std::uncaught_exceptions() == 0) {
    MPI_Finalize();
  }
}

std::vector<std::string> mpi_job::broadcast(std::vector<std::string> texts) const {
  if (size_ > 1) {
    std::string bytes = to_bytes(texts);
    int length = static_cast<int>(bytes.size());
    MPI_Bcast(&length, 1, MPI_INT, 0, MPI_COMM_WORLD);
    bytes.resize(static_cast<std::size_t>(length));
    MPI_Bcast(bytes.data(), length, MPI_CHAR, 0, MPI_COMM_WORLD);
    from_bytes(bytes, texts);
  }
  return texts;
}

search_result mpi_job::merge(search_result own, const experiment& tried, std::string_view family) const {
  if (size_ == 1) {
    return own;
  }
  const std::string bytes = to_bytes(own);
  const int length = static_cast<int>(bytes.size());
  std::vector<int> lengths(size());
  MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::vector<int> starts(size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string all(static_cast<std::size_t>(starts.back()) + static_cast<std::size_t>(lengths.back()), '\0');
  MPI_Allgatherv(bytes.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(), MPI_CHAR, MPI_COMM_WORLD);

  known_names names{points_of(family), tried.bounds.kinds};
  names.kinds.push_back(&faults::race);
  std::ranges::transform(tried.script.faults, std::back_inserter(names.kinds), &fault::kind);
  search_result merged{tally(tried), true};
  for (std::size_t sender = 0; sender < size(); ++sender) {
    search_result part{tally(tried), false};
    from_bytes(all.substr(static_cast<std::size_t>(starts[sender]), static_cast<std::size_t>(lengths[sender])), part,
               names);
    merged.found.merge(part.found);
    merged.complete = merged.complete && part.complete;
  }
  return merged;
}

#else

bool mpi_job::is_available() { return false; }
mpi_job::mpi_job() = default;
mpi_job::~mpi_job() = default;

std::vector<std::string> mpi_job::broadcast(std::vector<std::string> texts) const { return texts; }

search_result mpi_job::merge(search_result own, const experiment& /*tried*/, std::string_view /*family*/) const {
  return own;
}

#endif

}  // namespace outboxlab::sim
