import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;

/** Static initialisers that deadlock, and two that are only slow. */
public class ClassInit {
    static final CountDownLatch BOTH = new CountDownLatch(2);
    static final ReentrantLock LOCK = new ReentrantLock();

    static class Left {
        static {
            Stage.meet(BOTH);
            new Right();
        }
    }

    static class Right {
        static {
            Stage.meet(BOTH);
            new Left();
        }
    }

    static class Base {
        static {
            Stage.meet(BOTH);
            // No frame shows that the other thread has claimed Derived, only that it stays put.
            while (Stage.threadsIn("loadDerived") == 0 || !Stage.isSettled())
                Thread.yield();
            Stage.readyWhenStuck(1, "Base.<clinit>");
            new Derived();
        }
    }

    static class Derived extends Base {}

    static class Joiner {
        static {
            Thread helper = Stage.start("helper", () -> {});
            Stage.unchecked(helper::join).run();
        }
    }

    static class Locker {
        static {
            Stage.meet(BOTH);
            LOCK.lock();
        }
    }

    static class Slow {
        static {
            Stage.meet(BOTH);
            Stage.rest();
        }
    }

    static class Delegator {
        static {
            Stage.meet(BOTH);
            ExecutorService loader = Executors.newSingleThreadExecutor();
            Stage.unchecked(loader.submit(Stage::rest)::get).run();
        }
    }

    static void loadDerived() {
        new Derived();
    }

    static void race(Stage.Action first, Stage.Action second) {
        Stage.start("first", first);
        Stage.start("second", () -> {
            Stage.meet(BOTH);
            second.run();
        });
    }

    public static void main(String[] arguments) {
        switch (arguments[0]) {
            case "cycle" -> {
                Stage.start("first", Left::new);
                Stage.start("second", Right::new);
            }
            case "subclass" -> race(Base::new, ClassInit::loadDerived);
            case "join" -> Stage.start("first", Joiner::new);
            case "lock" -> Stage.start("second", () -> {
                LOCK.lock();
                Stage.start("first", Locker::new);
                Stage.meet(BOTH);
                new Locker();
            });
            case "slow" -> race(Slow::new, Slow::new);
            case "delegating" -> race(Delegator::new, Delegator::new);
            default -> throw new IllegalArgumentException(arguments[0]);
        }
        if (!arguments[0].equals("subclass"))
            Stage.readyWhenStuck(1, "<clinit>");
        Stage.rest();
    }
}
