import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.logging.Logger;

/** Threads that log to a pipe which nobody reads, or to a file that takes all they write. */
public class Logging {
    static final String LINE = "x".repeat(2000);

    static void repeat(Runnable statement) {
        Stage.startMany(4, "request", () -> {
            while (true)
                statement.run();
        });
    }

    public static void main(String[] arguments) throws Exception {
        // The pipe is a FIFO that the test holds open.
        PrintStream output = new PrintStream(new FileOutputStream(arguments[1]), true);
        System.setErr(output);
        switch (arguments[0]) {
            case "print" -> {
                repeat(() -> output.println(LINE));
                Stage.readyWhenStuck(4, "PrintStream.println");
            }
            case "logger" -> {
                repeat(() -> Logger.getGlobal().info(LINE));
                Stage.readyWhenStuck(4, "Handler.publish");
            }
            case "heavy" -> {
                repeat(() -> output.println(LINE));
                Stage.ready();
            }
            default -> throw new IllegalArgumentException(arguments[0]);
        }
        Stage.rest();
    }
}
