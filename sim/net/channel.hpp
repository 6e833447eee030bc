#pragma once

#include <functional>

#include "sim/core/awaitable.hpp"
#include "sim/net/call.hpp"

namespace outboxlab::sim {

template <class Value>
class typed_call : public call {
 public:
  typed_call(const sim::link& link, const operation& what, message_id about, continuation<result<Value>>&& caller)
      : call(link, what, about), caller_(std::move(caller)) {}

  void answer(result<Value>&& value, message_id about, duration service_time) {
    if (const auto arrival = dispatch_reply(about, service_time)) {
      auto deliver = [self = boost::intrusive_ptr(this), value = std::move(value)]() mutable {
        if (self->accept_reply()) {
          self->resume(std::move(value));
        }
      };
      deliver_at(*arrival, make_task(&link().client, origin(), std::move(deliver)));
    }
  }

 private:
  void resume(result<Value>&& value) {
    if (!value && link().on_failure) {
      link().on_failure();
    }
    caller_(std::move(value));
  }
  void resume_with(failure why) final { resume(why); }
  void unwind() final { const auto unwound = std::move(caller_); }

  continuation<result<Value>> caller_;
};

/// The server's end of a call. The server may keep it and answer later.
template <class Value>
class reply {
 public:
  explicit reply(typed_call<Value>& to) : call_(&to) {}

  void send(result<Value> value, duration service_time = {}) const {
    call_->answer(std::move(value), call_->about(), service_time);
  }

  /// Sends a reply that is about a message. Use it when the request was about no message, as with a poll.
  void send_about(message_id about, result<Value> value, duration service_time = {}) const {
    call_->answer(std::move(value), about, service_time);
  }

  /// Suspends the caller's timeout, as for a long poll. If the server then crashes, it must call `start_deadline`.
  void park() const { call_->park(); }
  void start_deadline() const { call_->arm_deadline(); }

  [[nodiscard]] bool awaited() const { return call_->awaited(); }
  /// Whether the reply reached the client. A real server would learn that from the client's next request.
  [[nodiscard]] bool received() const { return call_->reply_received(); }
  [[nodiscard]] node& client() const { return call_->link().client; }

  friend bool operator==(const reply&, const reply&) = default;

 private:
  boost::intrusive_ptr<typed_call<Value>> call_;
};

/// A client's connection to one server. It must outlive its calls, so keep it outside the memory that a crash frees.
class channel {
 public:
  explicit channel(sim::link link) : link_(std::move(link)) {}

  [[nodiscard]] const sim::link& link() const { return link_; }

  /// Runs `serve(reply<Value>)` at the server, after the request has arrived and `service_time` has passed. `serve` may
  /// run twice, or after the caller has gone, so it must own what it captures.
  template <class Value, class Serve>
  awaitable<result<Value>> ask(const operation& what, message_id about, duration service_time, Serve serve) {
    struct served_call final : typed_call<Value> {
      served_call(const sim::link& link, const operation& what, message_id about, continuation<result<Value>>&& caller,
                  Serve&& how)
          : typed_call<Value>(link, what, about, std::move(caller)), body(std::move(how)) {}
      void serve() override { body(reply<Value>(*this)); }
      Serve body;
    };
    return suspend<result<Value>>([this, &what, about, service_time,
                                   serve = std::move(serve)](continuation<result<Value>> caller) mutable {
      const boost::intrusive_ptr<call> opened(new served_call(link_, what, about, std::move(caller), std::move(serve)));
      last_arrival_ = std::max(last_arrival_, opened->send(service_time));
    });
  }

  /// Runs `serve()` at the server, if the request gets there. There is no reply.
  void tell(const operation& what, message_id about, duration service_time, std::function<void()> serve);

  /// Closes the connection. `notice` runs at the server after all earlier requests, as soon as the network allows.
  void hang_up(std::function<void()> notice);

 private:
  void notify_at(instant time, std::function<void()> notice) const;

  sim::link link_;
  instant last_arrival_{};
};

}  // namespace outboxlab::sim
