import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Virtual threads that wait while pinned, and ones that let go. Runs on JDK 21 or later. */
public class Carriers {
    static final CountDownLatch NEVER = new CountDownLatch(1);
    static final CountDownLatch STARTED = new CountDownLatch(2);

    static void await() {
        STARTED.countDown();
        Stage.unchecked(NEVER::await).run();
    }

    // A static initialiser pins its thread on every JDK.
    static class First {
        static {
            await();
        }
    }

    static class Second {
        static {
            await();
        }
    }

    public static void main(String[] arguments) throws Exception {
        System.setProperty("jdk.virtualThreadScheduler.parallelism", "2");
        // By reflection, so that an older javac can compile it.
        var tasks = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor")
                .invoke(null);
        boolean pins = arguments[0].equals("pinned");
        tasks.execute(pins ? First::new : Carriers::await);
        tasks.execute(pins ? Second::new : Carriers::await);
        STARTED.await();
        Stage.readyWhen(Stage::isSettled);
        Stage.rest();
    }
}
