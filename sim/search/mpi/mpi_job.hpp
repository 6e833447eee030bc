#pragma once

#include "sim/search/search.hpp"

namespace outboxlab::sim {

/// The processes that an MPI launcher has started together; without a launcher, this process alone.
class mpi_job {
 public:
  /// Whether mpirun, srun or the like has started this process.
  static bool under_launcher();
  /// False in a build without MPI, where each process is a job of its own.
  static bool is_available();

  mpi_job();
  mpi_job(const mpi_job&) = delete;
  mpi_job& operator=(const mpi_job&) = delete;
  /// If an exception destroys the job, every process is ended, because the others would wait for ever.
  ~mpi_job();

  [[nodiscard]] std::size_t rank() const { return static_cast<std::size_t>(rank_); }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(size_); }
  [[nodiscard]] bool leads() const { return rank_ == 0; }

  /// Sends the leader's texts to every process, and returns them.
  [[nodiscard]] std::vector<std::string> broadcast(std::vector<std::string> texts) const;

  /// Returns the merged results of all processes to every process. Points are sent by name, and found in `family`.
  [[nodiscard]] search_result merge(search_result own, const experiment& tried, std::string_view family) const;

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace outboxlab::sim
