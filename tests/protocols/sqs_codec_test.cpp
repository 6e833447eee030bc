#include "tests/protocols/dialogues.hpp"

namespace outboxlab::tests {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using enum drill::side;
using enum drill::failure::form;

class SqsCodec : public testing::Test {
 protected:
  drill::unit failed(drill::side from, const std::string& bytes, const drill::failure& how) {
    drill::unit sent = talk.say(from, bytes).at(0);
    EXPECT_TRUE(sent.carries.value().failures.contains(how.is));
    talk.decoder->fail(sent, how);
    return sent;
  }

  staged_dialogue staged{2};
  conversation& talk = staged.talk;
};

TEST_F(SqsCodec, FollowsBothFormatsAndTiesAReceiptToItsMessage) {
  play(talk, staged.played);
  EXPECT_THAT(talk.calls, ElementsAre("before sqs SendMessageBatch q: 3", "after sqs SendMessageBatch q: 3",
                                      "before sqs SendMessageBatch q: 3", "after sqs SendMessageBatch q: 3",
                                      "after sqs ReceiveMessage q: 2", "before sqs ChangeMessageVisibility q: 2",
                                      "after sqs ChangeMessageVisibility q: 2", "after sqs ReceiveMessage q: 3",
                                      "before sqs DeleteMessage q: 1", "after sqs DeleteMessage q: 1"));
  EXPECT_TRUE(talk.passed_all_unchanged());
}

TEST_F(SqsCodec, RefusesOneEntryOfABatchAndSendsTheOther) {
  const auto only_the_second = AllOf(Not(HasSubstr(first_token)), HasSubstr(second_token));
  EXPECT_THAT(failed(client, aws::batch_in_json(), {partial_batch, 1}).bytes, only_the_second);
  EXPECT_THAT(
      talk.say(server, aws::reply(R"({"Successful": [{"Id": "b"}]})")).at(0).bytes,
      HasSubstr(R"({"Failed":[{"Code":"InternalError","Id":"a","SenderFault":false}],"Successful":[{"Id":"b"}]})"));
  EXPECT_THAT(failed(client, aws::batch_in_form(), {partial_batch, 1}).bytes,
              AllOf(only_the_second, HasSubstr("Entry.1.Id=b")));
  EXPECT_THAT(talk.say(server, aws::reply("<SendMessageBatchResult><Ok/></SendMessageBatchResult>")).at(0).bytes,
              HasSubstr("<Ok/><BatchResultErrorEntry><Id>a</Id>"));
}

TEST_F(SqsCodec, DelaysOneMessageOfAStandardQueueOnly) {
  const drill::failure late{reordering, 2, std::chrono::minutes(1)};
  EXPECT_THAT(failed(client, aws::batch_in_json(), late).bytes, HasSubstr(R"({"DelaySeconds":60,"Id":"b")"));
  EXPECT_THAT(failed(client, aws::batch_in_form(), late).bytes, HasSubstr("Entry.2.DelaySeconds=60"));
  EXPECT_THAT(talk.say(client, aws::in_form("Action=SendMessage&QueueUrl=q.fifo&MessageBody=" + first_token))
                  .at(0)
                  .carries->failures,
              ElementsAre(error));
}

TEST_F(SqsCodec, PutsADeliveryBackAsACopyWithTheSameId) {
  std::vector<std::string> asked;
  staged.of_sqs.call = [&asked](const std::string& action, const std::string& /*queue*/, const nlohmann::json& given) {
    asked.push_back(action + " " + given.dump());
    return nlohmann::json{{"MessageId", "copy"}};
  };
  talk.say(client, aws::in_form("Action=ReceiveMessage"));
  EXPECT_THAT(failed(server, aws::messages_in_xml(), {reordering, 1, std::chrono::seconds(5)}).bytes,
              AllOf(Not(HasSubstr(first_token)), HasSubstr("<ReceiveMessageResult><Message><MessageId>two")));
  EXPECT_THAT(asked, ElementsAre(AllOf(HasSubstr(R"(SendMessage {"DelaySeconds":5)"), HasSubstr(first_token)),
                                 R"(DeleteMessage {"ReceiptHandle":"r+1"})"));
  talk.say(client, aws::in_form("Action=ReceiveMessage"));
  EXPECT_THAT(talk.say(server, aws::reply("<MessageId>copy</MessageId>")).at(0).bytes, HasSubstr("<MessageId>one<"));
}

}  // namespace
}  // namespace outboxlab::tests
