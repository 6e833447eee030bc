import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.rocketmq.broker.BrokerController;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.TransactionListener;
import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.client.producer.selector.SelectMessageQueueByHash;
import org.apache.rocketmq.common.BrokerConfig;
import org.apache.rocketmq.common.MQVersion;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.namesrv.NamesrvConfig;
import org.apache.rocketmq.namesrv.NamesrvController;
import org.apache.rocketmq.remoting.netty.NettyClientConfig;
import org.apache.rocketmq.remoting.netty.NettyServerConfig;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.store.config.MessageStoreConfig;

/**
 * Runs a name server and a broker, sends through them, and prints what happens as "NAME=VALUE".
 * Only the timers are shortened. Its arguments are the ports of the two.
 */
public final class RocketMq implements TransactionListener {
  private static final List<String> HALVES =
      List.of("commit", "rollback", "lost", "unanswered", "twice", "overruled");

  /** By message: each check-back and each delivery. By listener: each attempt, and each effect. */
  private final Map<String, List<String>> seen = new ConcurrentHashMap<>();
  private final TransactionMQProducer producer = new TransactionMQProducer("service");
  private String nameServer;
  private BrokerController broker;

  private List<String> list(String name) {
    return seen.computeIfAbsent(name, absent -> new CopyOnWriteArrayList<>());
  }

  private static String text(Message message) {
    return new String(message.getBody(), StandardCharsets.UTF_8);
  }

  private static Message message(String topic, String text) {
    return new Message(topic, text.getBytes(StandardCharsets.UTF_8));
  }

  private static void print(String name, Object value) {
    System.out.println(name + "=" + value);
  }

  private static NettyServerConfig loopback(String port) {
    NettyServerConfig config = new NettyServerConfig();
    config.setBindAddress("127.0.0.1");
    config.setListenPort(Integer.parseInt(port));
    return config;
  }

  private void startServers(String[] ports) throws Exception {
    System.setProperty(RemotingCommand.REMOTING_VERSION_KEY, "" + MQVersion.CURRENT_VERSION);
    NamesrvController names = new NamesrvController(new NamesrvConfig(), loopback(ports[0]));
    names.initialize();
    names.start();
    nameServer = "127.0.0.1:" + ports[0];

    BrokerConfig config = new BrokerConfig();
    print("usual.check_every", config.getTransactionCheckInterval());
    print("usual.check_after", config.getTransactionTimeOut());
    print("usual.max_checks", config.getTransactionCheckMax());
    config.setNamesrvAddr(nameServer);
    config.setBrokerName("broker");
    config.setBrokerIP1("127.0.0.1");
    config.setBrokerIP2("127.0.0.1");
    config.setTransactionCheckInterval(1000);
    config.setTransactionTimeOut(1000);
    config.setTransactionCheckMax(4);
    config.setTransactionOpBatchInterval(100);
    MessageStoreConfig store = new MessageStoreConfig();
    print("usual.delays", store.getMessageDelayLevel());
    print("usual.flush", store.getFlushIntervalCommitLog());
    store.setMessageDelayLevel("1s ".repeat(18).trim());
    store.setMappedFileSizeCommitLog(1 << 24);
    store.setTimerWheelEnable(false);
    store.setHaListenPort(0);
    broker = new BrokerController(config, loopback(ports[1]), new NettyClientConfig(), store);
    broker.initialize();
    broker.start();
    // Its port for replicas cannot be bound to loopback.
    broker.getMessageStore().getHaService().shutdown();
  }

  private void makeTopic(String name, int queues) {
    broker.getTopicConfigManager().updateTopicConfig(new TopicConfig(name, queues, queues));
    broker.registerBrokerAll(true, false, true);
  }

  /** Notes the attempt. False if it fails: "poison" always does, and "1" the first time. */
  private boolean handle(String group, List<MessageExt> batch) {
    String text = text(batch.get(0));
    boolean fails = text.equals("poison") || text.equals("1") && !list(group).contains(text);
    list(group).add(text);
    if (!fails) {
      list(group + ".effects").add(text);
    }
    return !fails;
  }

  private void listen(String group, String topic, boolean orderly) throws MQClientException {
    DefaultMQPushConsumer consumer = new DefaultMQPushConsumer(group);
    consumer.setNamesrvAddr(nameServer);
    consumer.setPollNameServerInterval(500);
    consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    consumer.setConsumeThreadMin(1);
    consumer.setMaxReconsumeTimes(2);
    consumer.subscribe(topic, "*");
    if (orderly) {
      consumer.registerMessageListener((MessageListenerOrderly) (batch, context) ->
          handle(group, batch) ? ConsumeOrderlyStatus.SUCCESS
              : ConsumeOrderlyStatus.SUSPEND_CURRENT_QUEUE_A_MOMENT);
    } else {
      consumer.registerMessageListener((MessageListenerConcurrently) (batch, context) ->
          handle(group, batch) ? ConsumeConcurrentlyStatus.CONSUME_SUCCESS
              : ConsumeConcurrentlyStatus.RECONSUME_LATER);
    }
    consumer.start();
  }

  @Override
  public LocalTransactionState executeLocalTransaction(Message half, Object unused) {
    String name = text(half);
    // These two outlast their first check-back.
    while (List.of("twice", "overruled").contains(name) && list(name).isEmpty()) {
      Thread.yield();
    }
    return switch (name) {
      case "rollback" -> LocalTransactionState.ROLLBACK_MESSAGE;
      case "lost", "unanswered" -> LocalTransactionState.UNKNOW;
      default -> LocalTransactionState.COMMIT_MESSAGE;
    };
  }

  @Override
  public LocalTransactionState checkLocalTransaction(MessageExt half) {
    list(text(half)).add("check");
    return switch (text(half)) {
      case "unanswered" -> LocalTransactionState.UNKNOW;
      case "rollback", "overruled" -> LocalTransactionState.ROLLBACK_MESSAGE;
      default -> LocalTransactionState.COMMIT_MESSAGE;
    };
  }

  private void send() throws Exception {
    producer.setNamesrvAddr(nameServer);
    producer.setTransactionListener(this);
    producer.start();
    List<Integer> queues = new ArrayList<>();
    for (int order = 1; order <= 12; order++) {
      Message keyed = message("keyed", "any");
      queues.add(producer.send(keyed, new SelectMessageQueueByHash(), "order-" + order)
          .getMessageQueue().getQueueId());
    }
    print("queues", queues);
    for (String each : List.of("1", "2", "3")) {
      producer.send(message("ordered", each));
    }
    producer.send(message("failing", "poison"));
    for (String each : HALVES) {
      producer.sendMessageInTransaction(message("halves", each), null);
    }
  }

  private long stored(String topic) throws Exception {
    return broker.getMessageStore().getMaxOffsetInQueue(topic, 0);
  }

  private void run(String[] ports) throws Exception {
    startServers(ports);
    makeTopic("keyed", 4);
    List.of("halves", "ordered", "failing").forEach(topic -> makeTopic(topic, 1));
    listen("points", "halves", false);
    listen("concurrent", "ordered", false);
    listen("orderly", "ordered", true);
    listen("retries", "failing", false);
    send();
    while (stored("TRANS_CHECK_MAX_TIME_TOPIC") == 0 || stored("%DLQ%retries") == 0
        || list("concurrent.effects").size() < 3 || list("orderly.effects").size() < 3) {
      Thread.sleep(100);
    }
    // For whatever should not come.
    Thread.sleep(3000);
    for (String each : HALVES) {
      print(each + ".checks", list(each).size());
      print(each + ".copies", list("points").stream().filter(each::equals).count());
    }
    print("parked", stored("TRANS_CHECK_MAX_TIME_TOPIC"));
    print("poison.attempts", list("retries").size());
    print("dead_letters", stored("%DLQ%retries"));
    print("permission", broker.getTopicConfigManager().selectTopicConfig("%DLQ%retries").getPerm());
    print("concurrent", list("concurrent.effects"));
    print("orderly", list("orderly.effects"));
  }

  /** Halts, as neither servers nor clients would let it end. */
  public static void main(String[] ports) {
    try {
      new RocketMq().run(ports);
      Runtime.getRuntime().halt(0);
    } catch (Exception failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }
}
