"""Loads a page in headless Chromium, and prints the value of an expression as JSON.

usage: browser.py PAGE EXPRESSION [SCREENSHOT HEIGHT]

The page forbids scripts, so the expression goes through the DevTools protocol, on a pipe.
"""

import base64
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe"]
WIDTH = 1000


class Browser:
    def __init__(self, profile):
        flags = FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh",
             shutil.which("chromium"), f"--user-data-dir={profile}", *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.received = b""
        self.session = {}

    def await_message(self, key, value):
        while True:
            while b"\0" not in self.received:
                self.received += self.process.stdout.read(1 << 16) or sys.exit("Chromium has gone")
            text, self.received = self.received.split(b"\0", 1)
            message = json.loads(text)
            if message.get("method") == "Page.javascriptDialogOpening":
                sys.exit("the page ran a script")
            if message.get(key) == value:
                return message

    def send(self, method, **params):
        message = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")

    def call(self, method, **params):
        self.send(method, **params)
        return self.await_message("id", 1)["result"]


def main(page, expression, screenshot=None, height=800):
    signal.alarm(180)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        target = browser.call("Target.createTarget", url="about:blank")
        browser.session = browser.call("Target.attachToTarget", flatten=True, **target)
        browser.call("Page.enable")
        browser.call("Emulation.setDeviceMetricsOverride", width=WIDTH, height=int(height),
                     deviceScaleFactor=1, mobile=False)
        browser.call("Page.navigate", url=Path(page).resolve().as_uri())
        while not browser.call("Runtime.evaluate", expression="location.protocol == 'file:' && "
                               "document.readyState == 'complete'")["result"].get("value"):
            pass
        answer = browser.call("Runtime.evaluate", expression=expression, returnByValue=True)
        if screenshot:
            image = browser.call("Page.captureScreenshot")["data"]
            Path(screenshot).write_bytes(base64.b64decode(image))
        browser.session = {}
        browser.send("Browser.close")
        browser.process.wait()
    if "exceptionDetails" in answer:
        sys.exit(answer["result"]["description"])
    print(json.dumps(answer["result"]["value"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
