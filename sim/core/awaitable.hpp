#pragma once

// Asio 1.81 uses std::exchange without including its header.
#include <utility>
// clang-format off
#include <boost/asio/awaitable.hpp>
#include <boost/asio/use_awaitable.hpp>
// clang-format on

namespace outboxlab::sim {

namespace asio = boost::asio;
using asio::awaitable;

/// A suspended coroutine. Calling it resumes the coroutine with `Value`; destroying it unwinds the coroutine.
template <class... Value>
using continuation = typename asio::async_result<asio::use_awaitable_t<>, void(Value...)>::handler_type;

/// Suspends the calling coroutine and hands its continuation to `keep`.
template <class... Value, class Keep>
auto suspend(Keep keep) {
  return asio::async_initiate<const asio::use_awaitable_t<>&, void(Value...)>(std::move(keep), asio::use_awaitable);
}

}  // namespace outboxlab::sim
