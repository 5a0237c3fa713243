// Does to a broker what its lines of input say, with Kafka's own Java client, and answers each with one line.
import java.io.*;
import java.nio.file.*;
import java.util.*;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

public class Driver {
  static String address;
  static Admin admin;
  static final Map<String, Producer<byte[], byte[]>> producers = new HashMap<>();

  /** A producer is named by its codec, or "tx" and anything for one that has transactions. */
  static Producer<byte[], byte[]> producer(String name) {
    return producers.computeIfAbsent(name, key -> {
      boolean transactional = name.startsWith("tx");
      Map<String, Object> settings = new HashMap<>(Map.of(
        "bootstrap.servers", address, "batch.size", 262144, "metadata.max.age.ms", 200, "enable.metrics.push", false,
        "compression.type", transactional ? "none" : name));
      if (transactional) settings.put("transactional.id", name);
      Producer<byte[], byte[]> made = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
      if (transactional) made.initTransactions();
      return made;
    });
  }

  static void run(String[] w) throws Exception {
    switch (w[0]) {
      case "create" -> admin.createTopics(List.of(new NewTopic(w[1], Integer.parseInt(w[2]), (short) 1))).all().get();
      case "grow" -> admin.createPartitions(Map.of(w[1], NewPartitions.increaseTo(Integer.parseInt(w[2])))).all().get();
      case "delete" -> admin.deleteTopics(List.of(w[1])).all().get();
      case "expire" -> admin.deleteRecords(Map.of(
        new TopicPartition(w[1], Integer.parseInt(w[2])), RecordsToDelete.beforeOffset(Long.parseLong(w[3])))).all().get();
      case "begin" -> producer(w[1]).beginTransaction();
      case "commit" -> producer(w[1]).commitTransaction();
      case "abort" -> producer(w[1]).abortTransaction();
      // send PRODUCER TOPIC PARTITION BASE64...: "-" stands for no value.
      case "send" -> {
        List<java.util.concurrent.Future<RecordMetadata>> sent = new ArrayList<>();
        for (int i = 4; i < w.length; i++) {
          byte[] value = w[i].equals("-") ? null : Base64.getDecoder().decode(w[i]);
          sent.add(producer(w[1]).send(new ProducerRecord<>(w[2], Integer.parseInt(w[3]), null, value)));
        }
        for (var each : sent) each.get();
      }
      // lines PRODUCER TOPIC PARTITIONS RATE FILE: a message for each line, at most RATE a second.
      case "lines" -> {
        long start = System.nanoTime(), count = 0;
        try (BufferedReader file = Files.newBufferedReader(Path.of(w[5]))) {
          for (String line; (line = file.readLine()) != null; count++) {
            while (count > (System.nanoTime() - start) / 1e9 * Double.parseDouble(w[4])) Thread.sleep(5);
            int partition = (int) (count / 500 % Integer.parseInt(w[3]));
            producer(w[1]).send(new ProducerRecord<>(w[2], partition, null, line.getBytes("UTF-8")));
          }
        }
        producer(w[1]).flush();
      }
      default -> throw new IllegalArgumentException(w[0]);
    }
  }

  public static void main(String[] args) throws Exception {
    address = args[0];
    admin = Admin.create(Map.of("bootstrap.servers", address));
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      try {
        run(line.split(" ", -1));
        System.out.println("ok");
      } catch (Exception error) {
        System.out.println(error.toString().replace('\n', ' '));
      }
    }
    System.exit(0);
  }
}
