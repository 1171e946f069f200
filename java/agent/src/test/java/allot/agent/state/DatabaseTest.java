package allot.agent.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabaseTest {
  @TempDir Path state;

  private Database open(int version) {
    return new Database(state.resolve("a ?b/db"), version, List.of("CREATE TABLE t (n UNIQUE)"));
  }

  private static void insert(Database database, int... numbers) throws IOException {
    database.transact(
        sql -> {
          for (int number : numbers) {
            sql.update("INSERT INTO t VALUES (?)", number);
          }
          return true;
        });
  }

  @Test
  void aFailedTransactionLeavesNothing() throws IOException {
    try (Database database = open(1)) {
      assertThat(database.exists()).isFalse();
      insert(database, 1);
      assertThatThrownBy(() -> insert(database, 2, 1)).isInstanceOf(IOException.class);
      insert(database, 3);
    }
    try (Database database = open(1)) {
      List<Integer> rows = database.transact(sql -> sql.query("SELECT n FROM t", r -> r.getInt(1)));
      assertThat(rows).containsExactly(1, 3);
    }
    assertThat(Files.getPosixFilePermissions(state.resolve("a ?b")))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
  }

  @Test
  void aDamagedFileIsNamedWithItsCure() throws IOException {
    Files.writeString(Files.createDirectory(state.resolve("a ?b")).resolve("db"), "x".repeat(4096));
    assertThatThrownBy(() -> insert(open(1), 1)).hasMessageContaining("is damaged; restore");
  }

  @Test
  void aLaterVersionIsRefused() throws IOException {
    try (Database later = open(2)) {
      insert(later, 1);
    }
    assertThatThrownBy(() -> insert(open(1), 2)).hasMessageContaining("has version 2");
  }
}
