#include <boost/algorithm/hex.hpp>

#include "drill/protocols/http/call_names.hpp"
#include "tests/protocols/any_traffic.hpp"
#include "tests/support/property.hpp"

namespace outboxlab::tests {
namespace {

using testing::ElementsAre;
using testing::StartsWith;
using enum drill::side;

class HttpCodec : public testing::Test {
 protected:
  void say_slowly(drill::side from, const std::string& bytes) {
    std::ranges::for_each(bytes, [&](char each) { talk.say(from, {each}); });
  }

  conversation talk{http_codec};
};

TEST_F(HttpCodec, FollowsChunksAndSeveralRequestsOnOneConnection) {
  say_slowly(client, "POST /orders HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n" + first_token.substr(0, 4) +
                         "\r\n20\r\n" + first_token.substr(4) + "\r\n0\r\n\r\n");
  say_slowly(server, "HTTP/1.1 201 Created\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n");
  talk.say(client,
           "HEAD /v2/orders/" + second_token + "?full=1 HTTP/1.1\r\n\r\nGET /" + first_token + " HTTP/1.1\r\n\r\n");
  talk.say(server, "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n");
  EXPECT_THAT(talk.calls, ElementsAre("before POST http://shop/orders: 1", "after POST http://shop/orders: 1",
                                      "before HEAD http://shop/v2/orders/?: 2", "before GET http://shop/?: 1",
                                      "after HEAD http://shop/v2/orders/?: 2", "after GET http://shop/?: 1"));
  EXPECT_TRUE(talk.passed_all_unchanged());
}

TEST_F(HttpCodec, AnswersAFailedRequestItselfAndGoesOn) {
  const std::string request = "PUT /" + first_token + " HTTP/1.1\r\n\r\n";
  drill::unit failed = talk.say(client, request).at(0);
  talk.decoder->fail(failed, {});
  EXPECT_THAT(failed.bytes, StartsWith("HTTP/1.1 503 "));
  EXPECT_EQ(failed.goes, drill::unit::route::back);
  talk.say(client, "GET /" + second_token + " HTTP/1.1\r\n\r\n");
  EXPECT_EQ(talk.say(server, "HTTP/1.1 200 OK\r\n\r\n").at(0).carries->name, "GET http://shop/?");
}

TEST_F(HttpCodec, HoldsNothingOfAnEndlessResponseBack) {
  talk.say(client, "GET /events HTTP/1.1\r\n\r\n");
  talk.say(server, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n");
  std::string passed;
  std::ranges::for_each(talk.say(server, "3\r\nabc\r\n"), [&passed](const drill::unit& each) { passed += each.bytes; });
  EXPECT_THAT(passed, StartsWith("3\r\nabc"));
}

TEST_F(HttpCodec, InvitesABodyAndLooksIntoAGzippedOne) {
  const std::string body = boost::algorithm::unhex(std::string(
      "1f8b080000000000020333328200dd4420d035494a4ad2b5484e4ed63530343236313533b7b04c4c0200616a785d24000000"));
  const drill::units early =
      talk.say(client, "POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Encoding: gzip\r\nContent-Length: " +
                           std::to_string(body.size()) + "\r\n\r\n");
  EXPECT_THAT(early.at(0).bytes, StartsWith("HTTP/1.1 100 "));
  talk.say(client, body);
  talk.say(server, "HTTP/1.1 100 Continue\r\n\r\n");
  EXPECT_THAT(talk.calls, ElementsAre("before POST http://shop/: 2"));
}

TEST_F(HttpCodec, TakesAnyOtherProtocolAsPlainBytes) {
  talk.say(client, "*3\r\n$3\r\nSET\r\n$5\r\norder\r\n$36\r\n" + first_token + "\r\n");
  talk.say(server, "+OK\r\n");
  EXPECT_THAT(talk.calls, ElementsAre("before tcp://shop SET order: 1", "after tcp://shop SET order: 1"));
  EXPECT_TRUE(talk.passed_all_unchanged());
  EXPECT_EQ(drill::http::leading_words("AUTH opensesame\r\n"), "AUTH");
}

TEST_F(HttpCodec, PassesAnyTrafficUnchanged) {
  const property_result result = for_seeded(effort(300, 5000), [] {
    const auto script = *rc::gen::container<std::vector<std::uint8_t>>(
        rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint8_t>()));
    RC_ASSERT(passes_unchanged_as_http(std::string(script.begin(), script.end())));
  });
  EXPECT_TRUE(result.held) << result.message;
}

}  // namespace
}  // namespace outboxlab::tests
