#pragma once

#include "model/families/commit/participant.hpp"

namespace outboxlab::model::commit {

namespace points {
inline const sim::point after_votes{"coordinator.after-votes", "with every vote on {message} in, and no decision",
                                    "2pc 3pc xa"};
inline const sim::point after_decision{"coordinator.after-decision",
                                       "having logged the commit of {message}, and told nobody", "2pc 3pc xa"};
inline const sim::point between_prepares{"prepare.between-sends", "having asked only some to prepare {message}",
                                         "2pc 3pc xa"};
inline const sim::point between_precommits{"precommit.between-sends", "having told only some to pre-commit {message}",
                                           "3pc"};
inline const sim::point between_decisions{"decision.between-sends", "having told only some the outcome of {message}",
                                          "2pc 3pc xa"};
}  // namespace points

namespace operations {
using enum sim::operation::transport;
inline const sim::operation prepare{"prepare", "PREPARE of {message}", datagram, "2pc 3pc"};
inline const sim::operation precommit{"precommit", "PRE-COMMIT of {message}", datagram, "3pc"};
inline const sim::operation commit{"commit", "COMMIT of {message}", datagram, "2pc 3pc"};
inline const sim::operation abort{"abort", "ABORT of {message}", datagram, "2pc 3pc"};
inline const sim::operation inquiry{"inquiry", "question to the coordinator about {message}", datagram, "2pc 3pc"};
inline const sim::operation state{"state", "question to a participant about {message}", datagram, "3pc"};

inline const sim::operation xa_work{"xa.work", "work on a branch of {message}", stream, "xa"};
inline const sim::operation xa_prepare{"xa.prepare", "XA PREPARE of {message}", stream, "xa"};
inline const sim::operation xa_commit{"xa.commit", "XA COMMIT of {message}", stream, "xa"};
inline const sim::operation xa_rollback{"xa.rollback", "XA ROLLBACK of {message}", stream, "xa"};
inline const sim::operation xa_recover{"xa.recover", "XA RECOVER that lists {message}", stream, "xa"};
inline const sim::operation xa_forget{"xa.forget", "XA FORGET of {message}", stream, "xa"};
}  // namespace operations

/// A message that can be sent to a participant.
struct message {
  const sim::operation& travels_as;
  void (participant::*handler)(const sim::request&, const participant::reply&);
  /// The step that the sender passes after it sends the message to one participant, and before it sends to the next.
  const sim::point* between = nullptr;
  bool answered = true;
};

namespace messages {
inline const message prepare{operations::prepare, &participant::on_work_and_prepare, &points::between_prepares};
inline const message precommit{operations::precommit, &participant::on_precommit, &points::between_precommits};
inline const message commit{operations::commit, &participant::on_commit, &points::between_decisions};
inline const message one_way_commit{operations::commit, &participant::on_commit, &points::between_decisions, false};
inline const message abort{operations::abort, &participant::on_abort, &points::between_decisions, false};
inline const message state{operations::state, &participant::on_state_request};

/// One message that stands for XA START, the update and XA END.
inline const message xa_work{operations::xa_work, &participant::on_work};
inline const message xa_work_and_prepare{operations::xa_work, &participant::on_work_and_prepare,
                                         &points::between_prepares};
inline const message xa_prepare{operations::xa_prepare, &participant::on_prepare, &points::between_prepares};
inline const message xa_commit{operations::xa_commit, &participant::on_commit, &points::between_decisions};
inline const message xa_rollback{operations::xa_rollback, &participant::on_abort, &points::between_decisions};
inline const message xa_forget{operations::xa_forget, &participant::on_forget};
}  // namespace messages

}  // namespace outboxlab::model::commit
