// Times Kylin's TrieDictionaryForest. Arguments: a file of sorted keys, a file of the same keys shuffled, and how many
// keys to look up. Prints one JSON object, with times in nanoseconds a key. Kylin builds from sorted keys only.
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import org.apache.kylin.dict.*;

public class KylinForest {
  /** Kylin's default size of one trie, in megabytes. */
  static final int TRIE_MEGABYTES = 500;

  static TrieDictionaryForest<String> forest;
  static String[] values;

  /** The best of at least two runs, and of as many as fit in half a second, so that the compiler has warmed up. */
  static double timePerKey(int keys, Runnable run) {
    long best = Long.MAX_VALUE;
    for (long runs = 0, total = 0; runs < 2 || total < 5e8; runs++) {
      long start = System.nanoTime();
      run.run();
      long time = System.nanoTime() - start;
      best = Math.min(best, time);
      total += time;
    }
    return (double) best / keys;
  }

  public static void main(String[] arguments) throws IOException {
    List<String> sorted = Files.readAllLines(Path.of(arguments[0]));
    List<String> shuffled = Files.readAllLines(Path.of(arguments[1]));
    int[] ids = new int[Integer.parseInt(arguments[2])];
    double fromSorted = timePerKey(sorted.size(), () -> {
      var builder = new TrieDictionaryForestBuilder<>(new StringBytesConverter(), 0, TRIE_MEGABYTES);
      for (String key : sorted) builder.addValue(key);
      forest = builder.build();
    });
    double idOf = timePerKey(ids.length, () -> Arrays.setAll(ids, i -> forest.getIdFromValue(shuffled.get(i))));
    values = new String[ids.length];
    double at = timePerKey(ids.length, () -> Arrays.setAll(values, i -> forest.getValueFromId(ids[i])));
    var written = new DataOutputStream(OutputStream.nullOutputStream());
    forest.write(written);
    long keyBytes = Arrays.stream(values).mapToLong(value -> value.getBytes(StandardCharsets.UTF_8).length).sum();
    System.out.printf(Locale.ROOT, "{\"bytes\":%d,\"fromSorted\":%f,\"idOf\":%f,\"at\":%f,\"answer\":[%d,%d,%d]}",
        written.size(), fromSorted, idOf, at, forest.getSize(), Arrays.stream(ids).distinct().count(), keyBytes);
  }
}
