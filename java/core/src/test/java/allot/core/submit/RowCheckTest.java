package allot.core.submit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import allot.core.InputException;
import allot.core.Place;
import allot.core.config.Line;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the tables, > stands for a tab. */
class RowCheckTest {
  private static final Place PLACE = new Place("rows", 7);

  private static String read(String variables, String row) throws InputException {
    QueueStatement queue = QueueStatement.parse(variables + " from rows", PLACE, () -> "");
    String text = row.replace('>', '\t');
    RowCheck.check(queue, new Line(text, PLACE), true, false);
    return String.join("/", queue.fields(text.strip()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      textBlock =
          """
          a,b,c @ x,1,2               @ x/1/2
          a,b,c @ x, 1, -v --to there @ x/1/-v --to there
          a,b,c @ x 1 p.txt,q.txt     @ x/1/p.txt,q.txt
          a,b,c @ x,,2                @ x//2
          a,b,c @ x,1,                @ x/1/
          a,b,c @ x>1>                @ x/1/
          a,b,c @ >x>>1>my file       @ x/1/my file
          a,b,c @ x,>1,>2             @ x/1/2
          a,b,c @ x>1>p,q,r           @ x/1/p,q,r
          a,b   @ >x 1                @ x/1
          a,b   @ x A=1;B=2           @ x/A=1;B=2
          a,b   @ x cd there; make    @ x/cd there; make
          a,b   @ x, p;q              @ x/p;q
          a,b   @ x "p q"             @ x/"p q"
          a,b   @ big --layers 64,32  @ big/--layers 64,32
          args  @ "-x 'p q'"          @ "-x 'p q'"
          a     @ my file, 1;2        @ my file, 1;2
          """)
  void htcondorsReadingStaysWhereItIsMeant(String variables, String row, String values)
      throws InputException {
    assertThat(read(variables, row)).isEqualTo(values);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      textBlock =
          """
          a,b,c @ my file.dat,10,20 @ a space
          a,b,c @ my file,-x,20     @ a space
          a,b   @ take - 1,20       @ a space
          a,b,c @ x, my file, 20    @ a space
          a,b,c @ my file>10>20     @ a space
          a,b,c @ my>file,10,20     @ a space
          a,b,c @ x>1,5>20          @ a comma
          a,b,c @ x>>20             @ an empty cell
          a,b,c @ >10>20            @ an empty cell
          a,b,c @ x>>20>            @ an empty cell
          a,b,c @ x;1;20            @ semicolons
          a,b,c @ x;1,5;2,5         @ semicolons
          a,b   @ my file;10        @ semicolons
          a,b,c @ x|1|2             @ bars
          a,b,c @ "p, q",1,2        @ quoted
          a,b,c @ x,1,"p, q"        @ quoted
          a     @ "p, q"            @ quoted
          a,b,c @ x,1,2,,           @ ends in empty cells
          a,b,c @ A,B,C             @ header
          a,b   @ x,1 #k\ufffdln    @ not UTF-8
          """)
  void aSpreadsheetsRowThatWouldBeMisreadIsRefused(String variables, String row, String cause) {
    assertThatThrownBy(() -> read(variables, row))
        .hasMessageStartingWith("rows, line 7: ")
        .hasMessageContaining(cause);
  }

  private static List<String> items(String rows) throws InputException {
    return QueueItems.texts(
        QueueStatement.parse("a,b from (", PLACE, () -> rows), new EmptyEnvironment());
  }

  @Test
  void aRowWithoutSeparatorsShowsThatItsListIsNoSpreadsheets() throws InputException {
    assertThat(items("two p.txt,q.txt\none p.txt")).hasSize(2);
    assertThatThrownBy(() -> items("two p.txt,q.txt\none,p.txt")).hasMessageContaining("a space");
  }

  @Test
  void emptyRowsAreSkippedAndThoseOutsideTheSliceAreNotJudged() throws InputException {
    QueueStatement queue =
        QueueStatement.parse("a,b from [1:] (", PLACE, () -> "my name,size\n,,\nx,1\n;;\n#N/A,2");

    assertThat(QueueItems.texts(queue, new EmptyEnvironment()))
        .isEqualTo(List.of("my name,size", "x,1", "#N/A,2"));
  }
}
