/** Healthy: a JVM with twenty sleeping threads. */
public class Idle {
    private static void rest() {
        try {
            Thread.sleep(3_600_000);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 20; i++) {
            new Thread(Idle::rest).start();
        }
        System.out.println("ready");
        rest();
    }
}
