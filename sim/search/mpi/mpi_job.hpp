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
  /// Leaving by an exception ends every process, as the others would wait for ever.
  ~mpi_job();

  [[nodiscard]] std::size_t rank() const { return static_cast<std::size_t>(rank_); }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(size_); }
  [[nodiscard]] bool leads() const { return rank_ == 0; }

  /// Every process gets the leader's texts.
  [[nodiscard]] std::vector<std::string> broadcast(std::vector<std::string> texts) const;

  /// Every process gets the merged results of all. Points travel by name, and are looked up in `family`.
  [[nodiscard]] search_result merge(search_result own, const experiment& tried, std::string_view family) const;

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace outboxlab::sim
