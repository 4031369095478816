import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.reflect.Field;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Puts threads into known states, prints "ready", and exits when its input ends. */
public class Scenes {
    static final CountDownLatch NEVER = new CountDownLatch(1);

    interface Task {
        void run() throws Exception;
    }

    public static void main(String[] arguments) throws Exception {
        for (String scene : arguments) {
            Scenes.class.getDeclaredMethod(scene).invoke(null);
        }
        System.out.println("ready");
        System.in.read();
        Runtime.getRuntime().halt(0);
    }

    static Thread start(String name, Task task) {
        Thread thread = new Thread(() -> perform(task), name);
        thread.start();
        return thread;
    }

    static void perform(Task task) {
        try {
            task.run();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    static void until(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) {
            Thread.sleep(5);
        }
    }

    static void untilQueued(ReentrantLock lock, Thread thread) throws InterruptedException {
        while (!lock.hasQueuedThread(thread)) {
            Thread.sleep(5);
        }
        until(thread, Thread.State.WAITING);
    }

    static void meet(CountDownLatch both) throws InterruptedException {
        both.countDown();
        both.await();
    }

    static void idle() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(6);
        for (int i = 0; i < 6; i++) {
            pool.submit(() -> { }).get();
        }
        Object inbox = new Object();
        for (int i = 0; i < 6; i++) {
            until(start("listener-" + i, () -> {
                synchronized (inbox) {
                    inbox.wait();
                }
            }), Thread.State.WAITING);
        }
    }

    static void enterBoth(Object first, Object second, CountDownLatch both) throws Exception {
        synchronized (first) {
            meet(both);
            synchronized (second) {
                NEVER.await();
            }
        }
    }

    static void monitors() throws Exception {
        Object a = new Object();
        Object b = new Object();
        CountDownLatch both = new CountDownLatch(2);
        Thread left = start("left", () -> enterBoth(a, b, both));
        Thread right = start("right \"hand\"", () -> enterBoth(b, a, both));
        until(left, Thread.State.BLOCKED);
        until(right, Thread.State.BLOCKED);
    }

    static void lockBoth(Lock first, Lock second, CountDownLatch both) throws Exception {
        first.lock();
        meet(both);
        second.lock();
    }

    static void synchronizers() throws Exception {
        ReentrantLock a = new ReentrantLock();
        ReentrantLock b = new ReentrantLock();
        CountDownLatch both = new CountDownLatch(2);
        Thread north = start("north", () -> lockBoth(a, b, both));
        Thread south = start("south", () -> lockBoth(b, a, both));
        untilQueued(b, north);
        untilQueued(a, south);
    }

    /** The JVM does not report this cycle. */
    static void join() throws Exception {
        Object ledger = new Object();
        class Clerk extends Thread {
            @Override
            public void run() {
                synchronized (ledger) {
                    ledger.notify();
                }
            }
        }
        Thread clerk = new Clerk();
        clerk.setName("clerk");
        Thread manager = start("manager", () -> {
            synchronized (ledger) {
                clerk.start();
                clerk.join();
            }
        });
        until(clerk, Thread.State.BLOCKED);
        until(manager, Thread.State.WAITING);
    }

    /** One thread has been notified, and cannot get its monitor back. */
    static void queue() throws Exception {
        Object till = new StringBuilder();
        Thread notified = start("notified", () -> {
            synchronized (till) {
                till.wait();
            }
        });
        until(notified, Thread.State.WAITING);
        until(start("cashier", () -> {
            synchronized (till) {
                till.notify();
                Thread.sleep(Long.MAX_VALUE);
            }
        }), Thread.State.TIMED_WAITING);
        until(notified, Thread.State.BLOCKED);
        for (int i = 0; i < 5; i++) {
            until(start("customer-" + i, () -> {
                synchronized (till) {
                    till.notify();
                }
            }), Thread.State.BLOCKED);
        }
    }

    static void abandoned() throws Exception {
        ReentrantLock lock = new ReentrantLock();
        start("careless", lock::lock).join();
        untilQueued(lock, start("heir", lock::lock));
    }

    static void threadInfo() {
        for (ThreadInfo info : ManagementFactory.getThreadMXBean().dumpAllThreads(true, true)) {
            System.out.print(info);
        }
    }

    static void fault() throws Exception {
        Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        ((sun.misc.Unsafe) field.get(null)).putAddress(16, 0);
    }

    static void hoard() {
        long[][] kept = new long[1 << 16][];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = new long[1 << 16];
        }
    }
}
