import java.io.DataOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Reads each named bitmap, and writes its members and Java's own encoding of them beside it. */
public class RoundTrip {
  public static void main(String[] files) throws Exception {
    for (String file : files) {
      byte[] bytes = Files.readAllBytes(Path.of(file));
      RoaringBitmap bitmap = new RoaringBitmap();
      bitmap.deserialize(ByteBuffer.wrap(bytes));
      // Only the reader that works in place follows the offsets.
      RoaringBitmap inPlace = new ImmutableRoaringBitmap(ByteBuffer.wrap(bytes)).toRoaringBitmap();
      if (!bitmap.equals(inPlace)) throw new AssertionError(file + ": the two readers disagree");

      int[] members = bitmap.toArray();
      ByteBuffer listed = ByteBuffer.allocate(4 * members.length).order(ByteOrder.LITTLE_ENDIAN);
      listed.asIntBuffer().put(members);
      Files.write(Path.of(file + ".members"), listed.array());

      RoaringBitmap own = RoaringBitmap.bitmapOf(members);
      own.runOptimize();
      try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(Path.of(file + ".java")))) {
        own.serialize(out);
      }
    }
  }
}
