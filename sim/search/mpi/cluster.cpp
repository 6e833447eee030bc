#include "sim/search/mpi/cluster.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>

#include "scenarios/file/input_error.hpp"

#ifdef OUTBOXLAB_HAS_MPI
#include <mpi.h>
#endif

namespace outboxlab::cli {
namespace {

/// Starting MPI takes a good part of a second, so it is started only under mpirun, srun or the like.
bool under_launcher() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets them
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"}, is_set);
}

}  // namespace

#ifdef OUTBOXLAB_HAS_MPI

cluster::cluster() : launched_(under_launcher()) {
  if (launched_) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
}

// Without MPI_Finalize, the launcher ends the other processes once this one has exited with its error.
cluster::~cluster() {
  if (launched_ && std::uncaught_exceptions() == 0) {
    MPI_Finalize();
  }
}

std::string cluster::broadcast(std::string text) const {
  if (launched_) {
    int length = static_cast<int>(text.size());
    MPI_Bcast(&length, 1, MPI_INT, 0, MPI_COMM_WORLD);
    text.resize(static_cast<std::size_t>(length));
    MPI_Bcast(text.data(), length, MPI_CHAR, 0, MPI_COMM_WORLD);
  }
  return text;
}

std::vector<std::string> cluster::gather(const std::string& text) const {
  if (!leads()) {
    MPI_Send(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    return {};
  }
  std::vector<std::string> texts;
  for (int sender = 1; sender < size_; ++sender) {
    MPI_Status status;
    int length = 0;
    MPI_Probe(sender, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_CHAR, &length);
    std::string& received = texts.emplace_back(static_cast<std::size_t>(length), '\0');
    MPI_Recv(received.data(), length, MPI_CHAR, sender, 0, MPI_COMM_WORLD, &status);
  }
  return texts;
}

#else

cluster::cluster() : launched_(under_launcher()) {
  if (launched_) {
    throw scenarios::input_error("mpirun",
                                 "this outboxlab was built without MPI; install libopenmpi-dev, and build it again");
  }
}

cluster::~cluster() = default;

std::string cluster::broadcast(std::string text) const { return text; }

std::vector<std::string> cluster::gather(const std::string& /*text*/) const { return {}; }

#endif

}  // namespace outboxlab::cli
