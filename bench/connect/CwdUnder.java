import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.transforms.predicates.Predicate;

/** None of Connect's own predicates reads a value. This one finds the row's cwd without parsing the row. */
public class CwdUnder<R extends ConnectRecord<R>> implements Predicate<R> {
  private static final String CWD = "\"cwd\":";
  private String directory;

  /** In an exported row the first such member is the row's own. */
  static boolean isUnder(String row, String directory) {
    int start = row.indexOf(CWD) + CWD.length() + 1;
    return row.startsWith(directory, start) && "/\"".indexOf(row.charAt(start + directory.length())) >= 0;
  }

  @Override
  public boolean test(R record) {
    return isUnder((String) record.value(), directory);
  }

  @Override
  public void configure(Map<String, ?> settings) {
    directory = (String) settings.get("directory");
  }

  @Override
  public ConfigDef config() {
    return new ConfigDef().define("directory", ConfigDef.Type.STRING, ConfigDef.Importance.HIGH, "An absolute path");
  }

  @Override
  public void close() {}
}
