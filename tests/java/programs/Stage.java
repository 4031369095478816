import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;

/** What the programs share. Each makes the file that -Dready names once it can be dumped. */
final class Stage {
    interface Action {
        void run() throws Exception;
    }

    private Stage() {}

    static Runnable unchecked(Action action) {
        return () -> {
            try {
                action.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        };
    }

    static Thread start(String name, Action action) {
        Thread thread = new Thread(unchecked(action), name);
        thread.start();
        return thread;
    }

    static void startMany(int count, String name, Action action) {
        for (int i = 1; i <= count; i++)
            start(name + "-" + i, action);
    }

    static void sleep(long milliseconds) {
        unchecked(() -> Thread.sleep(milliseconds)).run();
    }

    static void rest() {
        sleep(Long.MAX_VALUE);
    }

    /** Returns once as many threads have come as the latch counts. */
    static void meet(CountDownLatch latch) {
        latch.countDown();
        unchecked(latch::await).run();
    }

    static void ready() {
        unchecked(() -> Files.createFile(Path.of(System.getProperty("ready")))).run();
    }

    /** Is ready once that many threads are in the method, and no thread is about to move. */
    static void readyWhenStuck(int count, String method) {
        readyWhen(() -> threadsIn(method) >= count && isSettled());
    }

    static void readyWhen(BooleanSupplier condition) {
        start("stage", () -> {
            while (!condition.getAsBoolean())
                sleep(50);
            ready();
        });
    }

    static int threadsIn(String method) {
        int count = 0;
        for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
            for (StackTraceElement frame : stack) {
                if ((frame.getClassName() + "." + frame.getMethodName()).contains(method)) {
                    count++;
                    break;
                }
            }
        }
        return count;
    }

    static boolean isSettled() {
        var before = Thread.getAllStackTraces();
        before.remove(Thread.currentThread());
        sleep(200);
        var after = Thread.getAllStackTraces();
        for (var entry : before.entrySet()) {
            if (!Arrays.equals(entry.getValue(), after.get(entry.getKey())))
                return false;
        }
        return true;
    }
}
