// Three mistakes that the coroutine lint must find. This file is never built.

#include <coroutine>

struct pair {
  int first;
  int second;
};

struct step : std::suspend_never {
  static bool await_resume() { return true; }
};
step take(pair given);

struct job {
  struct promise_type {
    job get_return_object();
    std::suspend_never initial_suspend();
    std::suspend_never final_suspend() noexcept;
    void return_void();
    void unhandled_exception();
  };
};

job wrong(bool flag, pair named) {
  co_await take(pair{1, 2});
  flag = flag && co_await take(named);
  flag = flag ? co_await take(named) : false;
  co_await take(named);
}
