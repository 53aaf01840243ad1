import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;

/** Puts rows where Kafka Connect reads them, with Apache's own producer. Topics are named CODEC-PARTITION. */
public class Backlog {
  private static final int BATCH_BYTES = 1 << 20;
  private static final int LARGEST_BYTES = 64 << 20;

  /** BROKERS CODECS PARTITIONS creates the topics. With PRIVATE_DIRECTORY FILE... it fills them. */
  public static void main(String[] args) throws Exception {
    int partitions = Integer.parseInt(args[2]);
    for (String codec : args[1].split(",")) {
      if (args.length == 3) create(args[0], codec, partitions);
      else fill(args[0], codec, partitions, args[3], List.of(args).subList(4, args.length));
    }
  }

  private static void create(String brokers, String codec, int partitions) throws Exception {
    List<NewTopic> topics = new ArrayList<>();
    for (int at = 0; at < partitions; at++) {
      topics.add(new NewTopic(codec + "-" + at, 1, (short) 1).configs(Map.of("max.message.bytes", "" + LARGEST_BYTES)));
    }
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", brokers))) {
      admin.createTopics(topics).all().get();
    }
  }

  private static void fill(String brokers, String codec, int partitions, String privateDirectory, List<String> files)
      throws Exception {
    Map<String, Object> settings = Map.of(
        "bootstrap.servers", brokers,
        "compression.type", codec,
        "batch.size", BATCH_BYTES,
        "linger.ms", 1000,
        "max.request.size", LARGEST_BYTES,
        "buffer.memory", 2L * LARGEST_BYTES);
    List<Future<RecordMetadata>> sent = new ArrayList<>();
    long characters = 0;
    try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      for (String file : files) {
        // Equal shares, which keys would not give, so that no task is left to finish alone.
        for (String row : Files.readAllLines(Path.of(file), StandardCharsets.UTF_8)) {
          int partition = (int) (characters / BATCH_BYTES % partitions);
          characters += row.length();
          var record = new ProducerRecord<String, String>(codec + "-" + partition, row);
          if (CwdUnder.isUnder(row, privateDirectory)) record.headers().add("private", null);
          sent.add(producer.send(record));
        }
      }
    }
    for (Future<RecordMetadata> one : sent) one.get();
  }
}
